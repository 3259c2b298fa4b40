import type { VNode } from 'preact';

import { useAttempt } from '../state/loading';
import { go, link, route } from '../state/route';
import { useStore } from '../state/store';
import { RoomMarks } from './needs/RoomMarks';
import { Count, Form, Problem } from './parts';
import { SignOut } from './SignOut';

export function Sidebar({ onChoose }: { onChoose: () => void }): VNode {
  const [store, here, making] = [useStore(), route.value, useAttempt()];
  const make = ({ name }: Record<string, string>, form: HTMLFormElement): void =>
    making.run(async () => {
      const roomName = name!.trim();
      await store.client.tool('create_room', { roomName });
      form.reset();
      go({ room: roomName });
    });
  return (
    <nav id="rooms-panel" aria-label="Rooms">
      <p class="brand">
        <img src="icon.svg" alt="" width="22" height="22" /> agent-rooms
      </p>
      <a class="place" href={link({ view: 'needs' })} aria-current={here.view === 'needs' && 'page'} onClick={onChoose}>
        <span>Needs you</span>
        <Count of={store.needs.count.value} label="waiting" isUrgent />
      </a>
      <ul id="rooms">
        {store.rooms.value?.map((room) => (
          <li key={room.name}>
            <a
              class="place"
              href={link({ room: room.name })}
              aria-current={room.name === here.room && 'page'}
              onClick={onChoose}
            >
              <span># {room.name}</span>
              <Count
                of={store.outbox.of(room.name).filter(([, one]) => one.problem).length}
                label="not sent"
                isUrgent
              />
              <RoomMarks room={room} />
            </a>
          </li>
        ))}
      </ul>
      <Form onSubmit={make}>
        <input name="name" aria-label="New room" placeholder="+ New room" autocomplete="off" required />
        <Problem text={making.problem} />
      </Form>
      <p class="me">
        <span class={store.isOnline.value ? 'dot online' : 'dot'} />
        <b>{store.me.name}</b>
        <SignOut />
      </p>
    </nav>
  );
}
