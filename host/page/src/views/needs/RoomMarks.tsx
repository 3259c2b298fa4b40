import type { VNode } from 'preact';

import type { Room } from '../../server/types';
import { useStore } from '../../state/store';
import { Count, shortCount } from '../parts';

/** Each kind of mark has a sign or a word of its own, so that it is not told by its colour alone. */
export function RoomMarks({ room }: { room: Room }): VNode {
  const { needs, seen } = useStore();
  const marks = [
    ['question', '?', needs.marked('question', room.name).length, 'to answer'],
    ['action', '!', needs.marked('action', room.name).length, 'to act on'],
    ['stuck', '', needs.marked('stuck', room.name).length + needs.moreStuck(room.name), 'stuck'],
    ['mention', '@', seen.unreadMentions(room).length, 'mentioning you'],
  ] as const;
  return (
    <small class="marks">
      {marks.map(
        ([kind, sign, length, label]) =>
          length > 0 && (
            <b key={kind} class={`count ${kind}`} title={`${shortCount(length)} ${label}`}>
              <span aria-hidden>{sign}</span>
              {shortCount(length)}
              <span class={sign && 'unseen'}> {label}</span>
            </b>
          ),
      )}
      <Count of={seen.unread(room).length} label="unread" />
    </small>
  );
}
