import type { VNode } from 'preact';

import type { Page } from '../../server/types';
import { useStore } from '../../state/store';
import { Paged } from '../Paged';
import { Panel } from '../parts';
import { useRoom } from '../room';
import { Composer } from '../writing/Composer';
import { Pending } from '../writing/Pending';
import { ReplyPlace } from './MessageView';
import { RoomMessage } from './RoomMessage';

export function Thread({ seq }: { seq: number }): VNode {
  const [{ client, outbox }, { room }] = [useStore(), useRoom()];
  const place = { room, name: `Thread #${seq}` };
  const unsent = outbox.of(room.name).filter(([, { draft }]) => draft.origin?.name === place.name);
  const load = (previous?: Page): Promise<Page> =>
    client.tool('get_messages', { roomName: room.name, thread: seq, after: previous?.messages.at(-1)?.seq ?? 0 });
  return (
    <Panel title="Thread">
      <div class="scroller">
        <ReplyPlace.Provider value={place.name}>
          <Paged roomName={room.name} load={load}>
            {(message) => <RoomMessage key={message.seq} message={message} />}
          </Paged>
        </ReplyPlace.Provider>
        {unsent.map(([id, outgoing]) => (
          <Pending key={id} {...{ id, outgoing, place }} />
        ))}
      </div>
      <Composer place={place} replyTo={{ seq }} label="Reply in the thread" placeholder="Reply in the thread" />
    </Panel>
  );
}
