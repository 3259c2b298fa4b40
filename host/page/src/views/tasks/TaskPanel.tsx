import type { VNode } from 'preact';

import type { Plan } from '../../server/types';
import { useLive } from '../../state/loading';
import { beside, link } from '../../state/route';
import { useStore } from '../../state/store';
import { Markdown } from '../../text/Markdown';
import { Age, Agent, Panel, Progress } from '../parts';
import { useRoom } from '../room';
import { PLAN_REFRESH_MS } from './Board';
import { TaskActions } from './TaskActions';

export function TaskPanel({ id }: { id: string }): VNode {
  const [{ client }, { room }] = [useStore(), useRoom()];
  const loaded = useLive(
    room.name,
    () => client.get<Plan>(`task/${room.name}?${new URLSearchParams({ id })}`),
    PLAN_REFRESH_MS,
  );
  const planned = loaded.value?.tasks[0];
  const person = (title: string, name?: string): VNode | false =>
    !!name && (
      <>
        <dt>{title}</dt>
        <dd>
          <Agent name={name} />
        </dd>
      </>
    );
  const codes = (title: string, values: (string | undefined)[] = []): VNode | false =>
    values.some(Boolean) && (
      <>
        <dt>{title}</dt>
        {values.map((value) => (
          <dd key={value}>
            <code>{value}</code>
          </dd>
        ))}
      </>
    );
  return (
    <Panel title={`Task ${id}`}>
      <div class="scroller sheet">
        <Progress of={loaded} />
        {planned && (
          <>
            <Markdown text={planned.task.text} />
            <dl>
              <dt>State</dt>
              <dd>
                <span class={`state ${planned.task.state}`}>{planned.task.state}</span>{' '}
                <Age since={planned.changedAt} />
              </dd>
              {person('Holder', planned.task.heldBy)}
              {person('For', planned.task.for)}
              {person('Reviewer', planned.task.reviewer)}
              {planned.task.needs && <dt>Needs</dt>}
              {planned.task.needs?.map((need) => (
                <dd key={need}>
                  <a href={link(beside({ task: need }))}>{need}</a>{' '}
                  <small>{planned.blockedBy.includes(need) ? 'not done' : 'done'}</small>
                </dd>
              ))}
              {codes('Paths', planned.task.paths)}
              {codes('Commit', [planned.task.commit])}
              {codes('Landed as', [planned.task.landed])}
              {codes('Changes outside its paths', planned.task.outsidePaths)}
              {codes('Changes to tests', planned.task.changedTests)}
            </dl>
            <TaskActions roomName={room.name} task={planned.task} attachmentSeq={planned.attachmentSeq} />
            {planned.task.notes && <h3 class="label">Notes</h3>}
            {planned.task.notes?.map(({ agentName, note, attachmentSeq }) => (
              <div class="card">
                <Agent name={agentName} />
                {note && <Markdown text={note} />}
                {attachmentSeq && (
                  <a class="attachment" href={link({ room: room.name, attachment: String(attachmentSeq) })}>
                    Attachment #{attachmentSeq}
                  </a>
                )}
              </div>
            ))}
          </>
        )}
      </div>
    </Panel>
  );
}
