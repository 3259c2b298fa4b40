// The buttons for what the rules let this person do to a task. A verdict is given only where its version is shown.

import type { VNode } from 'preact';

import type { Move, TaskRecord } from '../../server/histories';
import { useAttempt, useStored } from '../../state/loading';
import { link, route } from '../../state/route';
import { useStore } from '../../state/store';
import { Problem } from '../parts';
import { atVersion, loadRecord, makeMove, whatIsLost } from './record';

const BUTTONS: [Move, string, string?][] = [
  ['reopen', 'Reopen'],
  ['finish', 'Mark done'],
  ['cancel', 'Cancel task', 'Tasks that need it stay blocked. It can be reopened.'],
];

export function Moves({ roomName, record }: { roomName: string; record: TaskRecord }): VNode {
  const store = useStore();
  const attempt = useAttempt();
  const { task, versions, moves } = record;
  const last = versions.at(-1);
  const view = route.value.room === roomName && route.value.view !== 'needs' ? route.value.view : 'board';
  const choose = (move: Move, verb: string, consequence?: string): void => {
    const act = (): Promise<unknown> => makeMove(store, roomName, task.id, move, last);
    const loss = store.isMe(task.heldBy) && !record.isHandedIn ? '' : whatIsLost(record);
    const remains = task.landed && 'What it has landed stays on the team’s branch.';
    const detail = [loss, remains, consequence].filter(Boolean).join(' ');
    if (detail) store.question.value = { title: `${verb}: ${task.id}`, detail, verb, act };
    else attempt.run(act);
  };
  const awaitsVerdict = moves.includes('approve');
  return (
    <div class="buttons">
      {last && (
        <a
          class={awaitsVerdict ? 'primary' : 'button'}
          href={link({ view, room: roomName, ...atVersion(task.id, last) })}
        >
          {awaitsVerdict ? 'Review' : 'See'} version {last.number}
        </a>
      )}
      {BUTTONS.filter(([move]) => moves.includes(move)).map(([move, verb, consequence]) => (
        <button key={move} class="button" aria-busy={attempt.isBusy} onClick={() => choose(move, verb, consequence)}>
          {verb}
        </button>
      ))}
      {record.mayEdit && !route.value.editing && (
        <a class="button" href={link({ view, room: roomName, task: task.id, editing: 'yes' })}>
          Edit or reassign
        </a>
      )}
      <Problem text={attempt.problem} />
    </div>
  );
}

/** The same buttons, for a task that is named in a list. It is loaded once, so give it a new `key` when it changes. */
export function TaskActions({ roomName, id }: { roomName: string; id: string }): VNode {
  const store = useStore();
  const { value, problem, reload } = useStored(roomName, () => loadRecord(store, roomName, id));
  return value ? <Moves roomName={roomName} record={value} /> : <Problem text={problem} retry={reload} />;
}
