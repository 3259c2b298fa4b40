// One version of a task, to read and to judge. The address names the version, so a newer one never takes its place.

import type { VNode } from 'preact';

import type { TaskRecord, Version } from '../../server/histories';
import { useStored } from '../../state/loading';
import { beside, link, route } from '../../state/route';
import { useStore } from '../../state/store';
import { Agent, Progress, Time } from '../parts';
import { useRoom } from '../room';
import { atVersion } from '../tasks/record';
import { Cautions, Commit, StepView, WHY_NO_DIFF } from '../tasks/Steps';
import { placeOfNote, TaskComposer } from '../tasks/TaskComposer';
import { Reader } from './Reader';

export function titleOf({ task, versions }: TaskRecord, version: Version): string {
  return `Task ${task.id} · version ${version.number} of ${versions.at(-1)!.number}`;
}

interface Props {
  record: TaskRecord;
  version: Version;
}

function Heading({ record: { task, steps, moves, versions }, version }: Props): VNode {
  const store = useStore();
  const isOfNote = (step: (typeof steps)[0]): boolean => step.kind !== 'handed-in' || step.note !== undefined;
  const last = steps.findLast((step) => step.version === version.number && isOfNote(step));
  const standsIn = version === versions.at(-1) && moves.includes('approve') && !store.isMe(task.reviewer);
  return (
    <div class="version-heading">
      <p class="byline">
        <a href={link(beside({ task: task.id }))}>← {task.text.trim().split('\n')[0]}</a>
        <span class={`state ${task.state}`}>{task.state}</span>
        {version.agentName && <Agent name={version.agentName} />}
        {version.commit && <Commit id={version.commit} />}
        {version.at && <Time at={version.at} />}
        {standsIn && <small>Your verdict counts in place of {task.reviewer}’s.</small>}
      </p>
      <Cautions version={version} />
      {last && (
        <div class={last.kind} role="status">
          <StepView step={last} />
        </div>
      )}
    </div>
  );
}

function Diff({ record, version, earlier }: Props & { earlier?: Version }): VNode {
  const [{ client }, { room }] = [useStore(), useRoom()];
  const { id } = record.task;
  const since = route.value.since ? earlier : undefined;
  const loaded = useStored(room.name, () =>
    Promise.all([
      client.attachment(room.name, version.diffSeq!),
      since?.diff === 'kept' ? client.attachment(room.name, since.diffSeq!) : undefined,
    ]),
  );
  if (!loaded.value)
    return (
      <div class="files">
        <Progress of={loaded} />
      </div>
    );
  const [attachment, judged] = loaded.value;
  return (
    <Reader
      seq={version.diffSeq!}
      attachment={attachment}
      since={judged && { seq: since!.diffSeq!, attachment: judged }}
      place={placeOfNote(room, id)}
    >
      {earlier?.diff === 'kept' ? (
        <span class="tabs">
          <a href={link(beside(atVersion(id, version)))} aria-current={!since && 'page'}>
            Whole diff
          </a>
          <a href={link(beside(atVersion(id, version, true)))} aria-current={since && 'page'}>
            Since version {earlier.number}’s review
          </a>
        </span>
      ) : (
        earlier && (
          <small>
            It cannot be compared with version {earlier.number}. {WHY_NO_DIFF[earlier.diff]}
          </small>
        )
      )}
    </Reader>
  );
}

export function VersionView({ record, version }: Props): VNode {
  const newest = record.versions.at(-1)!;
  const earlier = record.versions.find(({ number }) => number === version.lastJudged);
  return (
    <>
      {newest !== version && (
        <p class="banner" role="alert">
          <span>
            Version {version.number} is outdated: version {newest.number} has been handed in.
          </span>
          <a class="button" href={link(beside(atVersion(record.task.id, newest)))}>
            Open version {newest.number}
          </a>
        </p>
      )}
      <Heading record={record} version={version} />
      {version.diff === 'kept' ? (
        <Diff key={`${version.diffSeq} ${route.value.since}`} record={record} version={version} earlier={earlier} />
      ) : (
        <div class="scroller empty">
          <p>{WHY_NO_DIFF[version.diff]}</p>
          {version.commit && <code>git show {version.commit}</code>}
        </div>
      )}
      <TaskComposer record={record} shown={version} />
    </>
  );
}
