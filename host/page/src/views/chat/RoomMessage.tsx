import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';

import { useStore } from '../../state/store';
import { useRoom } from '../room';
import { MessageView, type Props } from './MessageView';

/** A message with its state in the room, such as whether it is pinned. It is redrawn only when that changes. */
export function RoomMessage({ message, isTarget, isSkipped }: Props): VNode {
  const [store, { pinned, requests }] = [useStore(), useRoom()];
  const isPinned = pinned?.some(({ seq }) => seq === message.seq);
  const request = message.expectsReply ? requests?.find(({ seq }) => seq === message.seq) : undefined;
  const props = {
    message,
    isTarget,
    isSkipped,
    isPinned,
    awaitsMe: request?.waitingFor?.some((name) => store.isMe(name)),
  };
  return useMemo(() => <MessageView {...props} />, Object.values(props));
}
