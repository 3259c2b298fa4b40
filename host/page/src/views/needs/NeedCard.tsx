// One thing that calls for the person's attention, with the ways to move it on.

import type { VNode } from 'preact';

import type { BoardItem } from '../../server/types';
import type { Need } from '../../state/needs';
import { atMessage, link, type Route } from '../../state/route';
import { useStore } from '../../state/store';
import { Age, Agent } from '../parts';
import { TaskActions } from '../tasks/TaskActions';
import { Question } from './Question';

export const KINDS: Record<BoardItem['kind'], { name: string; advice?: string }> = {
  request: { name: 'Question' },
  task: { name: 'Task' },
  pause: { name: 'Pause' },
  ring: { name: 'Deadlock', advice: 'To end it, withdraw one of the requests, or remove one of the members.' },
  wait: { name: 'Claim', advice: 'It goes on when the holder lets go. You can ask the holder to, or remove it.' },
  refusal: { name: 'Refused', advice: 'The page grants no permission.' },
  failure: { name: 'Stopped', advice: 'Mend the cause, and start its run again.' },
  queue: { name: 'Merge queue' },
  damage: { name: 'Damage', advice: 'Run agent-rooms doctor where the room is stored.' },
};

function placeOf({ roomName, id, seq }: Need): Route {
  if (id !== undefined) return { room: roomName, view: 'board', task: id };
  return seq === undefined ? { room: roomName } : atMessage(roomName, seq);
}

function Moves({ need }: { need: Need }): VNode | null {
  const store = useStore();
  const { kind, roomName, id, seq, agentName, state, changedAt } = need;
  const way = (label: string, to: Route): VNode => (
    <a class="button" href={link(to)}>
      {label}
    </a>
  );
  switch (kind) {
    case 'task':
      return <TaskActions key={`${state} ${changedAt}`} roomName={roomName} id={id!} />;
    case 'pause':
      return (
        <button class="button" onClick={() => store.report(store.control(roomName, { action: 'resume' }))}>
          Resume
        </button>
      );
    case 'refusal':
    case 'failure':
      return way('See its turns', { room: roomName, view: 'job', agent: agentName });
    case 'queue':
      return way('See why', atMessage(roomName, seq!));
    case 'ring':
    case 'wait':
      return way('Open the chat', placeOf(need));
    default:
      return null;
  }
}

export function NeedCard({ need, namesRoom }: { need: Need; namesRoom: boolean }): VNode {
  const store = useStore();
  const { kind, mark, roomName, id, seq, agentName, text, note } = need;
  const { name, advice } = KINDS[kind];
  const subject = [namesRoom && roomName, id ?? (seq && `#${seq}`)].filter(Boolean).join(' ');
  const withdraw = (): void =>
    store.report(store.act('send_message', roomName, { message: 'Withdrawn.', replyTo: seq, verdict: 'withdraw' }));
  return (
    <li class="card need" data-mark={mark}>
      <div class="byline">
        <small class="mark">{name}</small>
        {subject && <a href={link(placeOf(need))}>{subject}</a>}
        {agentName && <Agent name={agentName} />}
        <Age since={need.changedAt} />
        <span class="actions">
          {(kind === 'request' || (kind === 'ring' && seq !== undefined)) && (
            <button class="link" title="Closes the request for everyone" onClick={withdraw}>
              Withdraw
            </button>
          )}
          <button class="link" title="Hides it in this browser" onClick={() => store.needs.dismiss(need, true)}>
            Dismiss
          </button>
        </span>
      </div>
      {kind === 'request' ? <Question need={need} /> : <p class="text">{text}</p>}
      {note && <p class="why">{note}</p>}
      {advice && <small>{advice}</small>}
      <Moves need={need} />
    </li>
  );
}
