import { Fragment, type VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

import { useStore } from '../../state/store';
import { Problem, shortCount } from '../parts';
import { useRoom } from '../room';
import { Pending } from '../writing/Pending';
import { useReading } from './reading';
import { RoomMessage } from './RoomMessage';

export function Timeline(): VNode {
  const [store, { room }] = [useStore(), useRoom()];
  const reading = useReading();
  const { stretch, place, target, unreadAfter, unreadBelow, onScroll, toNewest, retry } = reading;
  const [shown, isBusy, problem] = [stretch.shown.value, stretch.isBusy.value, stretch.problem.value];
  const [messages, outgoing] = [shown?.messages ?? [], store.outbox.of(room.name)];
  const [focused, setFocused] = useState<number>();
  const tabStop = messages.some(({ seq }) => seq === focused) ? focused : messages.at(-1)?.seq;
  const firstUnread = messages.find(({ seq, agentName }) => seq > (unreadAfter ?? Infinity) && !store.isMe(agentName));
  const hasLine = firstUnread !== messages[0] || !shown?.hasOlder;
  const isMissing =
    target !== undefined &&
    shown &&
    !isBusy &&
    !problem &&
    isGone(target, messages, shown.hasOlder, shown.upTo >= room.lastSeq);

  const [openedAt] = useState(room.lastSeq);
  const newest = messages.at(-1);
  const isNews = newest?.seq === room.lastSeq && newest.seq > openedAt && !store.isMe(newest.agentName);

  const sentCount = useRef(outgoing.length);
  useEffect(() => {
    if (outgoing.length > sentCount.current) toNewest();
    sentCount.current = outgoing.length;
  }, [outgoing.length]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const next = step && messages[messages.findIndex(({ seq }) => seq === tabStop) + step];
    if (!next) return;
    event.preventDefault();
    place.article(next.seq)?.focus();
  };
  const onFocusIn = (event: FocusEvent): void =>
    setFocused(Number((event.target as HTMLElement).closest('article')?.dataset.seq));

  return (
    <div class="conversation">
      <Problem text={shown?.warning} />
      {isMissing && <Problem text={`Message #${target} is not in this room. It may have been cleared or pruned.`} />}
      {reading.hasUnreadAbove && (
        <p class="unread-above">
          <button onClick={reading.toFirstUnread}>First unread ↑</button>
          <button onClick={reading.markAllRead}>Mark all read</button>
        </p>
      )}
      <section
        id="timeline"
        class="scroller"
        aria-label="Messages"
        ref={(view) => void (place.view = view ?? undefined)}
        {...{ onScroll, onKeyDown, onFocusIn }}
      >
        <div>
          {!messages.length && !outgoing.length && !problem && (
            <p class="empty">{shown ? 'No messages yet.' : 'Loading…'}</p>
          )}
          {messages.map((message) => (
            <Fragment key={message.seq}>
              {message === firstUnread && hasLine && <p class="unread-line">New</p>}
              <RoomMessage message={message} isTarget={message.seq === target} isSkipped={message.seq !== tabStop} />
            </Fragment>
          ))}
          {outgoing.map(([key, one]) => (
            <Pending key={key} id={key} outgoing={one} place={{ room }} />
          ))}
        </div>
      </section>
      <Problem text={problem} retry={retry} />
      {shown && !place.isFollowing && (
        <button class="primary to-newest" onClick={toNewest}>
          {unreadBelow ? `${shortCount(unreadBelow)} new ↓` : 'Newest ↓'}
        </button>
      )}
      <p class="unseen" role="status">
        {isNews
          ? `${newest.agentName}: ${newest.message}`
          : !place.isFollowing && unreadBelow > 0 && `${shortCount(unreadBelow)} new`}
      </p>
    </div>
  );
}

/** Whether the message `seq` no longer exists: it falls within the range that is loaded, but is not there. */
function isGone(seq: number, messages: { seq: number }[], hasOlder: boolean, hasNewest: boolean): boolean {
  const isInRange = (!hasOlder || (messages[0]?.seq ?? 0) < seq) && (hasNewest || seq < (messages.at(-1)?.seq ?? 0));
  return isInRange && !messages.some((message) => message.seq === seq);
}
