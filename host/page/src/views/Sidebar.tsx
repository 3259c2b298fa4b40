import type { VNode } from 'preact';

import { homeOf, link, route } from '../state/route';
import { useStore } from '../state/store';
import { RoomMarks } from './needs/RoomMarks';
import { Count } from './parts';
import { SignOut } from './SignOut';
import { DraftList } from './writing/DraftList';
import { NewRoom } from './writing/NewRoom';

export function Sidebar({ onChoose }: { onChoose: () => void }): VNode {
  const [store, here] = [useStore(), route.value];
  return (
    <nav id="rooms-panel" aria-label="Rooms">
      <p class="brand">
        <img src="icon.svg" alt="" width="22" height="22" /> agent-rooms
      </p>
      <a class="place" href={link({ view: 'needs' })} aria-current={here.view === 'needs' && 'page'} onClick={onChoose}>
        <span>Needs you</span>
        <Count of={store.needs.count.value} label="waiting" isUrgent />
      </a>
      <DraftList />
      <ul id="rooms">
        {store.rooms.value?.map((room) => (
          <li key={room.name}>
            <a
              class="place"
              href={link(homeOf(room))}
              aria-current={room.name === here.room && 'page'}
              onClick={onChoose}
            >
              <span># {room.name}</span>
              <Count
                of={store.outbox.of(room.name).filter(([, one]) => one.problem || !store.outbox.isSending(one)).length}
                label="not sent"
                isUrgent
              />
              <RoomMarks room={room} />
            </a>
          </li>
        ))}
      </ul>
      <NewRoom />
      <p class="me">
        <span class={store.isOnline.value ? 'dot online' : 'dot'} />
        <b>{store.me.name}</b>
        <SignOut />
      </p>
    </nav>
  );
}
