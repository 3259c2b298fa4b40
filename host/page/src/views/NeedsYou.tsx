import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { useStored } from '../state/loading';
import type { Need } from '../state/needs';
import { atMessage, link, type Route } from '../state/route';
import { useStore } from '../state/store';
import { Markdown } from '../text/Markdown';
import { Age, Agent, Form, Problem } from './parts';
import { TaskActions } from './tasks/TaskActions';

function placeOf({ roomName, id, seq }: Need): Route {
  if (id !== undefined) return { room: roomName, view: 'board', task: id };
  return seq === undefined ? { room: roomName } : atMessage(roomName, seq);
}

function Answer({ need: { roomName, seq, agentName } }: { need: Need }): VNode | null {
  const [store, [hasAnswered, setHasAnswered]] = [useStore(), useState(false)];
  const room = store.room(roomName);
  if (!room) return null;
  const [key, sent] = store.outbox.of(roomName).findLast(([, one]) => one.draft.replyTo === seq) ?? [];
  const reply = (fields: Record<string, string>): void => {
    if (key) store.outbox.discard(key);
    store.outbox.send(room, { message: fields.message!, replyTo: seq, replyToName: agentName });
    setHasAnswered(true);
  };
  if (sent ? !sent.isRefused : hasAnswered)
    return (
      <p role="status">
        <small>{sent ? `Sending… ${sent.problem ?? ''}` : 'Answered.'}</small>
      </p>
    );
  return (
    <Form class="fields" onSubmit={reply}>
      <input
        name="message"
        aria-label={`Answer to ${agentName}`}
        placeholder="Answer"
        autocomplete="off"
        defaultValue={sent?.draft.message}
        required
      />
      <button class="primary">Reply</button>
      <Problem text={sent?.problem} />
    </Form>
  );
}

/** Shows a question in full. The board has only the start of its text, so this loads the whole message. */
function Question({ need: { roomName, seq, text } }: { need: Need }): VNode {
  const { client } = useStore();
  const whole = useStored(roomName, () => client.message(roomName, seq!)).value;
  return <Markdown text={whole?.message ?? text} mentions={whole?.mentions} />;
}

function Item({ need }: { need: Need }): VNode {
  const store = useStore();
  const { kind, roomName, id, seq, agentName, text, state, attachmentSeq, isStuck } = need;
  const withdraw = (): void =>
    store.report(store.act('send_message', roomName, { message: 'Withdrawn.', replyTo: seq, verdict: 'withdraw' }));
  return (
    <li class="card need">
      <div class="byline">
        <a href={link(placeOf(need))}>
          {roomName} {id ?? (seq && `#${seq}`)}
        </a>
        {agentName && <Agent name={agentName} />}
        <Age since={need.changedAt} />
        <span class="actions">
          {kind === 'request' && (
            <button class="link" title="Closes the request for everyone" onClick={withdraw}>
              Withdraw
            </button>
          )}
          <button class="link" title="Hides it in this browser" onClick={() => store.needs.dismiss(need, true)}>
            Dismiss
          </button>
        </span>
      </div>
      {kind === 'request' && !isStuck ? <Question need={need} /> : <p class="text">{text}</p>}
      {kind === 'request' && !isStuck && <Answer need={need} />}
      {kind === 'pause' && (
        <button class="button" onClick={() => store.report(store.control(roomName, { action: 'resume' }))}>
          Resume
        </button>
      )}
      {id !== undefined && state && (
        <TaskActions
          roomName={roomName}
          task={{ id, state, reviewer: need.waitingFor?.[0], for: need.waitingFor?.[0] }}
          attachmentSeq={attachmentSeq}
        />
      )}
    </li>
  );
}

export function NeedsYou(): VNode {
  const { needs } = useStore();
  const [permission, setPermission] = useState(globalThis.Notification?.permission);
  const [open, hidden] = [needs.open.value, needs.hidden.value];
  const group = (title: string, items: Need[] = []): VNode | false =>
    items.length > 0 && (
      <section aria-label={title}>
        <h2 class="label">{title}</h2>
        <ul>
          {items.map((need) => (
            <Item key={need.key} need={need} />
          ))}
        </ul>
      </section>
    );
  return (
    <div class="scroller sheet">
      {!open?.length && <p class="empty">{open ? 'Nothing needs you.' : 'Loading…'}</p>}
      {group(
        'Waiting for you',
        open?.filter((need) => !need.isStuck),
      )}
      {group(
        'Stuck',
        open?.filter((need) => need.isStuck),
      )}
      <div class="buttons">
        {permission === 'default' && (
          <button class="button" onClick={() => Notification.requestPermission().then(setPermission)}>
            Notify me
          </button>
        )}
        {hidden.length > 0 && (
          <button class="button" onClick={() => hidden.forEach((need) => needs.dismiss(need, false))}>
            Show {hidden.length} dismissed
          </button>
        )}
      </div>
    </div>
  );
}
