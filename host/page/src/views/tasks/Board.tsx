import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import type { Plan, PlannedTask, Task, TaskState } from '../../server/types';
import { useLive } from '../../state/loading';
import { beside, link, route } from '../../state/route';
import { useStore } from '../../state/store';
import { Age, Agent, Progress } from '../parts';
import { useRoom } from '../room';
import { Graph } from './Graph';
import { NewTask } from './NewTask';
import { TASKS_REFRESH_MS } from './record';
import { Commit } from './Steps';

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
const ENDED: TaskState[] = ['done', 'failed', 'cancelled'];
const BLOCKERS_NAMED = 5;
/** A column draws this many cards until more are asked for, so a large plan opens as quickly as a small one. */
const FIRST_CARDS = 20;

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
        {task.landed && task.state === 'done' && (
          <small>
            landed as <Commit id={task.landed} />
          </small>
        )}
        {task.lost && <small class="problem">lost from the team’s branch</small>}
        {task.notes && <small class="why">{task.notes[0]!.note}</small>}
        {blockedBy.length > 0 && task.state === 'blocked' && (
          <small>
            blocked by {blockedBy.slice(0, BLOCKERS_NAMED).join(', ')}
            {more > 0 && ` and ${more} more`}
          </small>
        )}
      </a>
    </li>
  );
}

/** The cards of a state that are too many for the plan to hold. */
function Unplanned({ state, planned }: { state: TaskState; planned: PlannedTask[] }): VNode {
  const [{ client }, { room }] = [useStore(), useRoom()];
  const loaded = useLive(room.name, async () => {
    const tasks: Task[] = [];
    for (let hasMore = true; hasMore;) {
      const query = { roomName: room.name, state, offset: tasks.length };
      const page = await client.tool<{ tasks: Task[]; hasMore: boolean }>('list_tasks', query);
      tasks.push(...page.tasks);
      hasMore = page.hasMore;
    }
    return ENDED.includes(state) ? tasks.reverse() : tasks;
  });
  const known = new Set(planned.map(({ task }) => task.id));
  return (
    <>
      {loaded.value
        ?.filter((task) => !known.has(task.id))
        .map((task) => (
          <Card key={task.id} planned={{ task, blockedBy: [] }} />
        ))}
      <Progress of={loaded} />
    </>
  );
}

function Column({ state, plan: { tasks, counts } }: { state: TaskState; plan: Plan }): VNode {
  const [showsAll, setShowsAll] = useState(false);
  const own = tasks.filter(({ task }) => task.state === state);
  if (ENDED.includes(state)) own.sort((a, b) => (b.changedAt ?? '').localeCompare(a.changedAt ?? ''));
  const count = counts[state] ?? 0;
  return (
    <section aria-label={state}>
      <h2 class="label">
        <span class={`state ${state}`}>{state}</span> {count}
      </h2>
      <ul>
        {(showsAll ? own : own.slice(0, FIRST_CARDS)).map((planned) => (
          <Card key={planned.task.id} planned={planned} />
        ))}
        {showsAll && count > own.length && <Unplanned state={state} planned={own} />}
      </ul>
      {!showsAll && count > FIRST_CARDS && (
        <button class="link" onClick={() => setShowsAll(true)}>
          Show all {count}
        </button>
      )}
    </section>
  );
}

export function Board(): VNode {
  const [{ client }, { room }] = [useStore(), useRoom()];
  const loaded = useLive(room.name, () => client.get<Plan>(`plan/${room.name}`), TASKS_REFRESH_MS);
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
