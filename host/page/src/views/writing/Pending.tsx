import type { VNode } from 'preact';

import type { Room } from '../../server/types';
import { MOVED_NAME, ownWords } from '../../state/draft';
import type { Place } from '../../state/drafts';
import type { Outgoing } from '../../state/outbox';
import { quotesOf } from '../../state/quotes';
import { useStore } from '../../state/store';
import { Markdown } from '../../text/Markdown';
import { Agent } from '../parts';

interface Props {
  id: string;
  outgoing: Outgoing;
  /** The composer that Edit takes the message back into. */
  place?: Place & { room: Room };
}

/** A message that is not in the room yet. Its controls have a line of their own, so that no screen hides them. */
export function Pending({ id, outgoing, place }: Props): VNode {
  const { outbox, me } = useStore();
  const { draft, problem, isRefused, mayHaveArrived } = outgoing;
  const isSending = outbox.isSending(outgoing);
  const hasRoom = outbox.roomOf(outgoing) !== undefined;
  const trying = problem ? `Not sent yet. ${problem} Trying again…` : 'Sending…';
  const waiting = mayHaveArrived ? 'Not known to be sent.' : 'Not sent.';
  const stopped = !hasRoom ? 'Not sent. Its room was deleted.' : isRefused ? `Not sent. ${problem}` : waiting;
  const hasTrouble = !isSending || Boolean(problem);
  const quotes = quotesOf(draft).length;
  return (
    <article class={hasTrouble ? 'pending unsent' : 'pending'}>
      <Agent name={me.name} asAvatar />
      <div>
        <div class="byline">
          <Agent name={me.name} />
          {draft.replyTo && (
            <small>
              ↳ reply to {draft.replyToName} #{draft.replyTo}
            </small>
          )}
          {quotes > 0 && <small>with {quotes > 1 ? `${quotes} quotes` : 'a quote'}</small>}
        </div>
        <Markdown text={ownWords(draft)} />
        {(draft.moved || draft.attachmentName) && <span class="attachment">{draft.attachmentName ?? MOVED_NAME}</span>}
        <div class="buttons">
          <small role="status" class={hasTrouble ? 'problem' : undefined}>
            {isSending ? trying : stopped}
          </small>
          {!isSending && hasRoom && (
            <button class="link" onClick={() => outbox.resend(id)}>
              Send now
            </button>
          )}
          {place && (
            <button class="link" onClick={() => outbox.edit(id, place)}>
              Edit
            </button>
          )}
          <button class="link" onClick={() => outbox.discard(id)}>
            {isSending ? 'Cancel' : 'Discard'}
          </button>
        </div>
      </div>
    </article>
  );
}
