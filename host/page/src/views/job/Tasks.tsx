// The job's tasks: what is stuck and why, what is under way, and what has landed.

import type { VNode } from 'preact';

import type { Job, TaskGroup, TaskReport } from '../../server/job';
import { beside, link, route } from '../../state/route';
import { printable } from '../../text/output';
import { Agent } from '../parts';
import { useRoom } from '../room';
import { usage } from './figures';

const SHORT_COMMIT_CHARS = 7;

export function Tasks({ job }: { job: Job }): VNode {
  const { stuck, underWay, done } = job;
  const isEmpty = stuck.count + underWay.count + done.count === 0;
  return (
    <>
      {isEmpty && <p class="empty">{job.phase === 'planning' ? 'The lead is planning.' : 'The job has no tasks.'}</p>}
      <Group title={job.phase === 'interrupted' ? 'Unfinished' : 'Stuck'} group={stuck} explains />
      <Group title="Under way" group={underWay} />
      <Group title={job.summary.landed === done.count ? 'Landed' : 'Done'} group={done} />
    </>
  );
}

function Group({ title, group, explains }: { title: string; group: TaskGroup; explains?: boolean }): VNode | null {
  const { room } = useRoom();
  const unlisted = group.count - group.tasks.length;
  if (!group.count) return null;
  return (
    <section class="part" aria-label={title}>
      <h2 class="label">
        {title} <span>{group.count}</span>
      </h2>
      <ul>
        {group.tasks.map((task) => (
          <Row key={task.id} task={task} explains={explains} />
        ))}
      </ul>
      {unlisted > 0 && (
        <a class="link" href={link({ room: room.name, view: 'board' })}>
          {unlisted} more on the board
        </a>
      )}
    </section>
  );
}

function Row({ task, explains }: { task: TaskReport; explains?: boolean }): VNode {
  const { id, subject, agent, approvedBy, rounds } = task;
  const facts = [usage(task), rounds > 1 && `${rounds} rounds`, approvedBy && `approved by ${approvedBy}`];
  return (
    <li>
      <a
        class="job-task"
        href={link(beside({ task: id }))}
        aria-current={route.value.task === id}
        title={facts.filter(Boolean).join(' · ')}
      >
        <Result task={task} />
        <span class="subject">
          <b>{id}</b> <bdi>{printable(subject)}</bdi>
        </span>
        <span class="remarks">
          {remarksOn(task).map((remark) => (
            <small key={remark}>{remark}</small>
          ))}
        </span>
        {agent && <Agent name={agent} />}
        {explains && <span class="reason">{explanation(task)}</span>}
      </a>
    </li>
  );
}

function Result({ task: { state, landed, lost, isUnchanged } }: { task: TaskReport }): VNode {
  if (landed) return <code class="state done">{landed.slice(0, SHORT_COMMIT_CHARS)}</code>;
  if (lost) return <span class="state failed">lost</span>;
  if (state === 'done') return <span class="state">{isUnchanged ? 'unchanged' : 'no merge'}</span>;
  return <span class={`state ${state}`}>{state}</span>;
}

/** What is worth a closer look before the work is taken. */
function remarksOn({ outsidePaths, changedTests, isFlaky }: TaskReport): string[] {
  const remarks = [changedTests.length && 'changes tests', outsidePaths.length && 'outside paths', isFlaky && 'flaky'];
  return remarks.filter((remark) => typeof remark === 'string');
}

function explanation({ state, reason, waitsFor, reviewer, note }: TaskReport): string {
  if (waitsFor.length) return `It waits for ${waitsFor.join(', ')}.`;
  if (state === 'review') return `It waits for ${reviewer}'s review.`;
  if (note === undefined) return reason ?? '';
  return state === 'failed' ? printable(note) : `${reason} Last note: ${printable(note)}`;
}
