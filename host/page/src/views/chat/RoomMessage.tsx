import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';

import type { Message } from '../../server/types';
import { useStore } from '../../state/store';
import { useRoom } from '../room';
import { MessageView, type Props } from './MessageView';

/** What a message means for the reader, and the words that say so. A request has a tag only while it is open. */
function useMark({ seq, expectsReply }: Message): Pick<Props, 'mark' | 'tag'> {
  const [{ needs, seen }, { room, requests }] = [useStore(), useRoom()];
  if (!expectsReply) return seen.isMention(room, seq) ? { mark: 'mention', tag: 'to you' } : {};
  const need = needs.ofRequest(room.name, seq);
  const request = need ?? requests?.find((open) => open.seq === seq);
  if (!request) return {};
  const awaited = request.waitingFor?.join(', ');
  if (need?.mark === 'question') return { mark: 'question', tag: awaited ? 'waits for you' : 'asks anyone' };
  if (need?.mark === 'stuck') return { mark: 'stuck', tag: `stuck, waits for ${awaited}` };
  return { tag: `waits for ${awaited || 'anyone'}` };
}

/** A message with its state in the room, such as whether it is pinned. It is redrawn only when that changes. */
export function RoomMessage({ message, isTarget, isSkipped }: Props): VNode {
  const isPinned = useRoom().pinned?.some(({ seq }) => seq === message.seq);
  const { mark, tag } = useMark(message);
  const props = { message, isTarget, isSkipped, isPinned, mark, tag };
  return useMemo(() => <MessageView {...props} />, Object.values(props));
}
