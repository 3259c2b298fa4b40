// The room's members, pins, requests and claims, with the controls for the person in charge.

import type { ComponentChildren, VNode } from 'preact';

import type { Excerpt, User } from '../server/types';
import type { Loaded } from '../state/loading';
import { atMessage, go, link } from '../state/route';
import { useStore } from '../state/store';
import { Agent, Progress, Time } from './parts';
import { type Surroundings, useRoom } from './room';

const MAX_LISTED = 200;

function Listing<T>({ title, items, children }: { title: string; items: T[]; children: (item: T) => VNode }): VNode {
  return (
    <>
      <h2>{title}</h2>
      <ul aria-label={title}>
        {items.slice(0, MAX_LISTED).map(children)}
        {items.length > MAX_LISTED && (
          <li>
            <small>and {items.length - MAX_LISTED} more</small>
          </li>
        )}
      </ul>
    </>
  );
}

function Brief({ of, children }: { of: Excerpt; children?: ComponentChildren }): VNode {
  return (
    <li>
      <a class="brief" href={link(atMessage(useRoom().room.name, of.seq))}>
        <span>{of.message}</span>
        <small>
          <Agent name={of.agentName} /> {children}
        </small>
      </a>
    </li>
  );
}

function Member({ user: { name, status, waiting, profile } }: { user: User }): VNode {
  const [store, { room }, state] = [useStore(), useRoom(), waiting ? 'waiting' : status];
  const remove = (): void => {
    const detail =
      'Its claims are freed, and so are the tasks that it is working on. What it has handed in stays in review or in ' +
      'the merge queue, and keeps its paths until it ends. Tasks that are for it, or that it is to review, wait until ' +
      'you name another. If it is running, its turn and its run end. It can join again.';
    store.question.value = {
      title: `Remove ${name}?`,
      detail,
      verb: 'Remove',
      act: () => store.control(room.name, { action: 'kick', name }),
    };
  };
  return (
    <li class="member">
      <span class={`dot ${state}`} />
      <span class="who">
        <Agent name={name} />
        {profile?.role && <small title={profile.role}>{profile.role}</small>}
      </span>
      <small>{state}</small>
      {store.me.admin && (
        <button class="quiet" aria-label={`Remove ${name}`} title="Remove" onClick={remove}>
          ✕
        </button>
      )}
    </li>
  );
}

function Controls(): VNode {
  const [store, { room, paused }] = [useStore(), useRoom()];
  const pause = (): void => {
    store.question.value = {
      title: `Pause ${room.name}?`,
      detail: 'Agents cannot send, claim or take tasks until you resume. They can still reply to you.',
      verb: 'Pause',
      field: 'What they are told (optional)',
      act: (note) => store.control(room.name, { action: 'pause', note: note || undefined }),
    };
  };
  const remove = (): void => {
    store.question.value = {
      title: `Delete ${room.name}?`,
      detail: `Its ${room.messageCount} messages, its tasks and its attachments are removed for everyone, for good.`,
      verb: 'Delete',
      act: () => store.control(room.name, { action: 'delete' }).then(() => go({ view: 'needs' })),
    };
  };
  return (
    <div class="buttons">
      {!paused && (
        <button class="button" onClick={pause}>
          Pause room
        </button>
      )}
      {store.me.admin && (
        <button class="button" onClick={remove}>
          Delete room
        </button>
      )}
    </div>
  );
}

export function Team({ loaded }: { loaded: Loaded<Surroundings> }): VNode {
  const around = loaded.value;
  const users = around?.users.toSorted((a, b) => Number(b.status === 'online') - Number(a.status === 'online')) ?? [];
  return (
    <aside id="team-panel" aria-label="Team">
      <Progress of={loaded} />
      {around && (
        <>
          <Listing title="Members" items={users}>
            {(user) => <Member key={user.name} user={user} />}
          </Listing>
          <Listing title="Pinned" items={around.pinned}>
            {(pin) => <Brief key={pin.seq} of={pin} />}
          </Listing>
          <Listing title="Open requests" items={around.requests}>
            {(request) => (
              <Brief key={request.seq} of={request}>
                waits for {request.waitingFor?.join(', ') || 'anyone'}
              </Brief>
            )}
          </Listing>
          <Listing title="Claims" items={around.claims}>
            {({ key, heldBy, expiresAt, note }) => (
              <li key={`${heldBy} ${key}`} class="brief">
                <code>{key}</code>
                <small>
                  <Agent name={heldBy} /> until <Time at={expiresAt} />
                  {note && ` · ${note}`}
                </small>
              </li>
            )}
          </Listing>
        </>
      )}
      <Controls />
    </aside>
  );
}
