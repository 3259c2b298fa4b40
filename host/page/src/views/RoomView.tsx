import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';

import type { Excerpt, Room, RoomState, User } from '../server/types';
import { useLive } from '../state/loading';
import { route } from '../state/route';
import { type Store, useStore } from '../state/store';
import { Thread } from './chat/Thread';
import { Timeline } from './chat/Timeline';
import { AgentPanel } from './job/AgentPanel';
import { Overview } from './job/Overview';
import { QueuePanel } from './job/QueuePanel';
import { Problem } from './parts';
import { Review } from './review/Review';
import { RoomContext, type Surroundings } from './room';
import { Board } from './tasks/Board';
import { TaskPanel } from './tasks/TaskPanel';
import { Team } from './Team';
import { Composer } from './writing/Composer';

/** The room's state is polled, because members go offline as time passes, and no event announces that. */
const REFRESH_MS = 2000;

async function surroundings({ client }: Store, roomName: string): Promise<Surroundings> {
  const [state, { users }, requests] = await Promise.all([
    client.get<RoomState>(`state/${roomName}`),
    client.tool<{ users: User[] }>('list_room_users', { roomName }),
    client.get<Excerpt[]>(`requests/${roomName}`),
  ]);
  // What a former member has handed in still holds its paths.
  const claims = users.flatMap((user) => user.claims ?? []);
  return { ...state, users: users.filter((user) => !user.hasLeft), claims, requests };
}

export function RoomView({ room, header }: { room: Room; header: VNode }): VNode {
  const [store, here, hasJoined] = [useStore(), route.value, useRef(false)];
  const loaded = useLive(room.name, () => surroundings(store, room.name), REFRESH_MS);
  const around = loaded.value;
  // A person joins a room by opening it, so that mentions find them even if they only watch.
  useEffect(() => {
    if (!around || hasJoined.current || !store.me.person) return;
    hasJoined.current = true;
    store.client
      .tool('enter_room', { agentName: store.me.name, roomName: room.name })
      .then(loaded.reload, () => (hasJoined.current = false));
  }, [around]);

  return (
    <RoomContext.Provider value={{ room, ...around }}>
      <main>
        {header}
        {around?.paused && (
          <p class="banner">
            <span>{around.paused}</span>
            <button class="button" onClick={() => store.report(store.control(room.name, { action: 'resume' }))}>
              Resume
            </button>
          </p>
        )}
        {room.warning ? (
          <Problem text={room.warning} />
        ) : here.view === 'job' ? (
          <Overview />
        ) : here.view === 'board' ? (
          <Board />
        ) : (
          [<Timeline key="timeline" />, <Composer key="composer" place={{ room }} />]
        )}
      </main>
      <Team loaded={loaded} />
      {here.search === undefined && <RoomPanel />}
    </RoomContext.Provider>
  );
}

function RoomPanel(): VNode | null {
  const { attachment, thread, task, agent } = route.value;
  if (attachment) return <Review key={attachment} seq={Number(attachment)} />;
  if (route.value.check) return <QueuePanel />;
  if (agent) return <AgentPanel key={agent} name={agent} />;
  if (thread) return <Thread key={thread} seq={Number(thread)} />;
  return task ? <TaskPanel key={task} id={task} /> : null;
}
