// The panel of one task. It shows how the task stands and its history, or else one of its versions.

import type { ComponentChildren, VNode } from 'preact';

import type { TaskRecord } from '../../server/histories';
import { useLive } from '../../state/loading';
import { beside, link, route } from '../../state/route';
import { useStore } from '../../state/store';
import { Markdown } from '../../text/Markdown';
import { usage } from '../job/figures';
import { Age, Agent, Panel, Problem, Progress } from '../parts';
import { Literal } from '../review/Literal';
import { titleOf, VersionView } from '../review/VersionView';
import { useRoom } from '../room';
import { EditTask } from './EditTask';
import { loadRecord, TASKS_REFRESH_MS } from './record';
import { Commit, Steps, StepView } from './Steps';
import { Moves } from './TaskActions';
import { TaskComposer } from './TaskComposer';

function Fact({ title, children }: { title: string; children: ComponentChildren }): VNode | null {
  if (!children) return null;
  return (
    <>
      <dt>{title}</dt>
      <dd>{children}</dd>
    </>
  );
}

function Facts({ record: { task, changedAt, blockedBy } }: { record: TaskRecord }): VNode {
  return (
    <dl>
      <Fact title="State">
        <span class={`state ${task.state}`}>{task.state}</span> <Age since={changedAt} />{' '}
        {task.setbacks && <small>· setbacks: {task.setbacks}</small>}
      </Fact>
      <Fact title="Holder">{task.heldBy && <Agent name={task.heldBy} />}</Fact>
      <Fact title="For">{task.for && <Agent name={task.for} />}</Fact>
      <Fact title="Reviewer">{task.reviewer && <Agent name={task.reviewer} />}</Fact>
      <Fact title="Needs">
        {task.needs?.map((need) => (
          <div key={need}>
            <a href={link(beside({ task: need }))}>{need}</a>{' '}
            <small>{blockedBy.includes(need) ? 'not done' : 'done'}</small>
          </div>
        ))}
      </Fact>
      <Fact title="Paths">
        {task.paths?.map((path) => (
          <div key={path}>
            <code>
              <Literal text={path} />
            </code>
          </div>
        ))}
      </Fact>
      <Fact title="Commit">{task.commit && <Commit id={task.commit} />}</Fact>
      <Fact title="Landed as">{task.landed && <Commit id={task.landed} />}</Fact>
      <Fact title="Lost">
        {task.lost && (
          <>
            <Commit id={task.lost} /> <span class="problem">The team’s branch has lost it.</span>
          </>
        )}
      </Fact>
      <Fact title="Usage">{task.tokens && usage({ tokens: task.tokens, cost: task.cost })}</Fact>
    </dl>
  );
}

/** Why a task has failed or is stuck: the step that led there or, if that has no words, the last one that has. */
function Reason({ record: { task, steps } }: { record: TaskRecord }): VNode | null {
  if (task.state !== 'failed' && task.state !== 'stuck') return null;
  const last = steps.findLastIndex((step) => step.state === task.state);
  const step = steps.findLast((one, at) => one.note && (at <= last || last < 0)) ?? steps[last];
  return (
    <section class="reason" aria-label="Reason">
      {step ? <StepView step={step} /> : 'The room no longer has the reason.'}
    </section>
  );
}

function Details({ record }: { record: TaskRecord }): VNode {
  const { room } = useRoom();
  return (
    <>
      <div class="scroller sheet">
        {route.value.editing ? <EditTask record={record} /> : <Markdown text={record.task.text} />}
        <Facts record={record} />
        <Reason record={record} />
        <Moves roomName={room.name} record={record} />
        <Steps record={record} />
      </div>
      <TaskComposer record={record} />
    </>
  );
}

export function TaskPanel({ id }: { id: string }): VNode {
  const [store, { room }] = [useStore(), useRoom()];
  const loaded = useLive(room.name, () => loadRecord(store, room.name, id), TASKS_REFRESH_MS);
  const record = loaded.value;
  const wanted = route.value.version;
  const version = record?.versions.find(({ seq }) => String(seq) === wanted);
  return (
    <Panel title={version ? titleOf(record!, version) : `Task ${id}`}>
      <Progress of={loaded} />
      {record && wanted && !version && <Problem text="The room no longer has that version." />}
      {record &&
        (version ? <VersionView key={wanted} record={record} version={version} /> : <Details record={record} />)}
    </Panel>
  );
}
