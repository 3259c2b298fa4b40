import { createContext, type VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';

import type { Judged, Message } from '../../server/types';
import { useStored } from '../../state/loading';
import { atMessage, beside, link } from '../../state/route';
import { useStore } from '../../state/store';
import { Markdown } from '../../text/Markdown';
import { Agent, Time } from '../parts';

export interface Props {
  message: Message;
  isPinned?: boolean;
  mark?: 'question' | 'stuck' | 'mention';
  tag?: string;
  /** Whether this is the message that the URL names. */
  isTarget?: boolean;
  /**
   * Whether Tab skips this message. Tab reaches only one message of a timeline, and the arrow keys lead to the rest.
   */
  isSkipped?: boolean;
}

/** The name of the place whose composer takes replies to the messages within. By default that is the chat. */
export const ReplyPlace = createContext<string | undefined>(undefined);

export function shortSha(sha256: string): string {
  return sha256.slice(0, 10);
}

function Judgement({ message: { roomName, seq, verdict }, tabIndex }: { message: Message; tabIndex?: number }): VNode {
  const { client } = useStore();
  const judged = useStored(roomName, () => client.get<Judged | null>(`judged/${roomName}/${seq}`)).value;
  const did = verdict === 'approve' ? 'Approved' : 'Rejected';
  if (!judged) return <span class={`verdict ${verdict}`}>{did}</span>;
  return (
    <a class={`verdict ${verdict}`} href={link(beside({ attachment: String(judged.seq) }))} tabIndex={tabIndex}>
      {did} #{judged.seq}, version {shortSha(judged.sha256)}
    </a>
  );
}

export function MessageView({ message: one, isPinned, mark, tag, isTarget, isSkipped }: Props): VNode {
  const [store, tabIndex] = [useStore(), isSkipped ? -1 : 0];
  const { seq, roomName, agentName, replyTo, attachment, verdict } = one;
  const thread = link(beside({ thread: String(seq) }));
  const name = useContext(ReplyPlace);
  // A touch screen cannot hover, so there a button opens the rarer actions, and never under the finger.
  const [hasMore, setHasMore] = useState(false);
  const reply = (): void =>
    store.drafts.compose({ room: store.room(roomName), name }, { replyTo: seq, replyToName: agentName });
  const pin = (): void => store.report(store.control(roomName, { action: isPinned ? 'unpin' : 'pin', seq }));
  const redact = (): void => {
    const detail =
      'Its text and attachment are erased from the room for good. What agents have already read stays with them.';
    store.question.value = {
      title: `Redact #${seq}?`,
      detail,
      verb: 'Redact',
      act: () => store.control(roomName, { action: 'redact', seq }),
    };
  };
  const extras = (
    <>
      {' '}
      {replyTo === undefined && (
        <a class="link" href={thread} tabIndex={tabIndex}>
          Thread
        </a>
      )}
      <button class="link" tabIndex={tabIndex} onClick={pin}>
        {isPinned ? 'Unpin' : 'Pin'}
      </button>
      {store.me.admin && (
        <button class="link" tabIndex={tabIndex} onClick={redact}>
          Redact
        </button>
      )}
    </>
  );
  return (
    <article
      class={isTarget ? 'target' : undefined}
      data-mark={mark}
      data-seq={seq}
      tabIndex={tabIndex}
      aria-label={`${agentName}, message ${seq}`}
    >
      <Agent name={agentName} asAvatar />
      <div>
        <div class="byline">
          <Agent name={agentName} />
          {one.person && <small class="tag">person</small>}
          <a class="quiet" href={link(atMessage(roomName, seq))} tabIndex={tabIndex}>
            <Time at={one.timestamp} /> <small>#{seq}</small>
          </a>
          {tag && <small class="mark">{tag}</small>}
          {isPinned && <small class="tag">pinned</small>}
          {replyTo !== undefined && (
            <a class="link" href={thread} tabIndex={tabIndex}>
              ↳ {verdict === 'withdraw' ? 'withdraws' : 'reply to'} #{replyTo}
            </a>
          )}
          <span class="actions">
            <span class="extra">{extras}</span>
            <button
              class="link opens-more"
              aria-label="More"
              aria-expanded={hasMore}
              tabIndex={tabIndex}
              onClick={() => setHasMore(!hasMore)}
            >
              ⋯
            </button>
            <button class="link" tabIndex={tabIndex} onClick={reply}>
              Reply
            </button>
          </span>
        </div>
        {hasMore && <div class="buttons more-actions">{extras}</div>}
        <Markdown text={one.message} mentions={one.mentions} tabIndex={tabIndex} />
        {verdict && verdict !== 'withdraw' && <Judgement message={one} tabIndex={tabIndex} />}
        {attachment && (
          <a class="attachment" href={link(beside({ attachment: String(seq) }))} tabIndex={tabIndex}>
            {attachment.name} <small>· {attachment.lines} lines</small>
          </a>
        )}
        {one.metadata !== undefined && (
          <details>
            <summary tabIndex={tabIndex}>Metadata</summary>
            <pre>{JSON.stringify(one.metadata, null, 2)}</pre>
          </details>
        )}
      </div>
    </article>
  );
}
