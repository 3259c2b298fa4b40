import type { VNode } from 'preact';

import type { Plan, PlannedTask, TaskState } from '../../server/types';
import { useLive } from '../../state/loading';
import { beside, link, route } from '../../state/route';
import { useStore } from '../../state/store';
import { Age, Agent, Progress } from '../parts';
import { useRoom } from '../room';
import { Graph } from './Graph';
import { NewTask } from './NewTask';

/** The tasks are polled, because a task whose holder has gone becomes free without any event. */
export const PLAN_REFRESH_MS = 5000;
const COLUMNS: TaskState[] = [
  'blocked',
  'ready',
  'working',
  'checking',
  'review',
  'landing',
  'done',
  'stuck',
  'failed',
  'cancelled',
];
const ALWAYS_SHOWN: TaskState[] = ['blocked', 'ready', 'working', 'review', 'done'];
const BLOCKERS_NAMED = 5;

function Card({ planned: { task, blockedBy, changedAt } }: { planned: PlannedTask }): VNode {
  const more = blockedBy.length - BLOCKERS_NAMED;
  return (
    <li>
      <a class="card" href={link(beside({ task: task.id }))} aria-current={route.value.task === task.id}>
        <span class="byline">
          <b>{task.id}</b> <Age since={changedAt} />
        </span>
        <span class="text">{task.text}</span>
        {task.heldBy ? (
          <small>
            <Agent name={task.heldBy} />
          </small>
        ) : (
          task.for && (
            <small>
              for <Agent name={task.for} />
            </small>
          )
        )}
        {task.state === 'review' && task.reviewer && (
          <small>
            waits for <Agent name={task.reviewer} />
          </small>
        )}
        {(task.state === 'checking' || task.state === 'landing') && <small>in the merge queue</small>}
        {task.state === 'blocked' && (
          <small>
            blocked by {blockedBy.slice(0, BLOCKERS_NAMED).join(', ')}
            {more > 0 && ` and ${more} more`}
          </small>
        )}
      </a>
    </li>
  );
}

function Column({ state, plan: { tasks, counts } }: { state: TaskState; plan: Plan }): VNode {
  const own = tasks.filter(({ task }) => task.state === state);
  const count = counts[state] ?? 0;
  return (
    <section aria-label={state}>
      <h2 class="label">
        <span class={`state ${state}`}>{state}</span> {count}
      </h2>
      <ul>
        {own.map((planned) => (
          <Card key={planned.task.id} planned={planned} />
        ))}
      </ul>
      {count > own.length && <small>and {count - own.length} more</small>}
    </section>
  );
}

export function Board(): VNode {
  const [{ client }, { room }] = [useStore(), useRoom()];
  const loaded = useLive(room.name, () => client.get<Plan>(`plan/${room.name}`), PLAN_REFRESH_MS);
  const plan = loaded.value;
  return (
    <div class="scroller sheet board">
      <NewTask />
      <Progress of={loaded} />
      {plan && (
        <>
          <div class="columns">
            {COLUMNS.filter((state) => ALWAYS_SHOWN.includes(state) || plan.counts[state]).map((state) => (
              <Column key={state} state={state} plan={plan} />
            ))}
          </div>
          <Graph tasks={plan.tasks.map(({ task }) => task)} />
        </>
      )}
    </div>
  );
}
