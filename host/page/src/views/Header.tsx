import type { VNode } from 'preact';

import type { Room } from '../server/types';
import { beside, link, route } from '../state/route';
import { useStore } from '../state/store';
import { Count } from './parts';

/** The side panel that is open, if any. On a narrow screen these panels slide in, one at a time. */
export type Drawer = 'rooms-panel' | 'team-panel' | undefined;

interface Props {
  room?: Room;
  drawer: Drawer;
  setDrawer: (drawer: Drawer) => void;
}

export function Header({ room, drawer, setDrawer }: Props): VNode {
  const [store, { view }] = [useStore(), route.value];
  const unread =
    store.rooms.value?.reduce((sum, one) => sum + (one.name === room?.name ? 0 : store.seen.unread(one).length), 0) ??
    0;
  const needs = store.needs.count.value;
  const opens = (id: Drawer): object => ({
    'aria-controls': id,
    'aria-expanded': drawer === id,
    onClick: () => setDrawer(drawer === id ? undefined : id),
  });
  return (
    <div class="bar">
      <button class="drawer" {...opens('rooms-panel')}>
        Rooms {needs ? <Count of={needs} label="need you" isUrgent /> : <Count of={unread} label="unread" />}
      </button>
      <div class="title">
        <h1>{room ? `# ${room.name}` : view === 'needs' ? 'Needs you' : 'agent-rooms'}</h1>
        <p>{room?.description}</p>
      </div>
      <div class="tabs">
        {room && (
          <a href={link({ room: room.name, view: 'job' })} aria-current={view === 'job' && 'page'}>
            Job
          </a>
        )}
        {room && (
          <a href={link({ room: room.name })} aria-current={!view && 'page'}>
            Chat
          </a>
        )}
        {room && (
          <a href={link({ room: room.name, view: 'board' })} aria-current={view === 'board' && 'page'}>
            Board
          </a>
        )}
        <a href={link(beside({ search: '' }))}>Search</a>
        {room && (
          <button class="team-drawer" {...opens('team-panel')}>
            Team
          </button>
        )}
      </div>
    </div>
  );
}
