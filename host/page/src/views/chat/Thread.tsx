import type { VNode } from 'preact';

import type { Page } from '../../server/types';
import { useStore } from '../../state/store';
import { Paged } from '../Paged';
import { Panel } from '../parts';
import { useRoom } from '../room';
import { RoomMessage } from './RoomMessage';

export function Thread({ seq }: { seq: number }): VNode {
  const [{ client }, { room }] = [useStore(), useRoom()];
  const load = (previous?: Page): Promise<Page> =>
    client.tool('get_messages', { roomName: room.name, thread: seq, after: previous?.messages.at(-1)?.seq ?? 0 });
  return (
    <Panel title="Thread">
      <div class="scroller">
        <Paged roomName={room.name} load={load}>
          {(message) => <RoomMessage key={message.seq} message={message} />}
        </Paged>
      </div>
    </Panel>
  );
}
