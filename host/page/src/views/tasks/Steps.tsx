// What has happened to a task, one step to an entry.

import type { VNode } from 'preact';

import type { Step, StepKind, TaskRecord, Version } from '../../server/histories';
import { beside, link } from '../../state/route';
import { Markdown } from '../../text/Markdown';
import { printable } from '../../text/output';
import { Agent, Time } from '../parts';
import { Literal } from '../review/Literal';
import { atVersion } from './record';

const ROOM_ITSELF = 'agent-rooms';
const SHORT_COMMIT_CHARS = 7;
const VERBS: Record<StepKind, string> = {
  added: 'added it',
  'handed-in': 'handed in',
  approved: 'approved',
  rejected: 'rejected',
  returned: 'sent back',
  landed: 'landed',
  other: '',
};
export const WHY_NO_DIFF: Record<Version['diff'], string> = {
  kept: '',
  awaited: 'The merge queue attaches git’s diff once it has tried this commit.',
  absent: 'The room has no diff of this version.',
  pruned: 'Its diff has been pruned from the room.',
  erased: 'Its diff has been erased.',
};

export function Commit({ id }: { id: string }): VNode {
  return <code title={id}>{id.slice(0, SHORT_COMMIT_CHARS)}</code>;
}

/** The files of a version that deserve a closer look. */
export function Cautions({ version: { outsidePaths, changedTests } }: { version: Version }): VNode {
  const list = (title: string, paths: string[]): VNode | false =>
    paths.length > 0 && (
      <p class="caution">
        <b>{title}:</b> <Literal text={paths.join(', ')} />
      </p>
    );
  return (
    <>
      {list('Outside its paths', outsidePaths)}
      {list('Changes existing tests', changedTests)}
    </>
  );
}

function wordsFor({ kind, version, state, inPlaceOf, edited }: Step): string {
  const isExpected = kind === 'added' || (kind !== 'other' && state !== 'stuck' && state !== 'failed');
  const parts = [
    [VERBS[kind], version && `version ${version}`, inPlaceOf && `in place of ${inPlaceOf}`].filter(Boolean).join(' '),
    edited.length && `changed its ${edited.map((part) => (part === 'for' ? 'assignee' : part)).join(', ')}`,
    state && !isExpected && (state === 'working' ? 'took it' : `moved it to ${state}`),
  ];
  return parts.filter(Boolean).join(' and ') || 'wrote';
}

export function StepView({ step }: { step: Step }): VNode {
  const isByRoom = step.agentName === ROOM_ITSELF;
  return (
    <>
      <p class="byline">
        <span>
          {isByRoom ? (
            <b>{step.kind === 'other' && !step.state ? 'The room' : 'The queue'}</b>
          ) : (
            <Agent name={step.agentName} />
          )}{' '}
          <span class="deed">{wordsFor(step)}</span>
        </span>
        {step.at && <Time at={step.at} />}
      </p>
      {step.note &&
        (step.kind === 'returned' ? <pre tabIndex={0}>{printable(step.note)}</pre> : <Markdown text={step.note} />)}
      {step.hasAttachment && (
        <a class="attachment" href={link(beside({ attachment: String(step.seq) }))}>
          Attachment #{step.seq}
        </a>
      )}
    </>
  );
}

function VersionLinks({ id, version }: { id: string; version: Version }): VNode {
  return (
    <>
      <p class="buttons">
        <a href={link(beside(atVersion(id, version)))}>Version {version.number}</a>
        {version.commit && <Commit id={version.commit} />}
        {version.lastJudged && version.diff === 'kept' && (
          <a href={link(beside(atVersion(id, version, true)))}>Since the last review</a>
        )}
        <small>{WHY_NO_DIFF[version.diff]}</small>
      </p>
      <Cautions version={version} />
    </>
  );
}

export function Steps({ record: { task, steps, versions, earlierSteps } }: { record: TaskRecord }): VNode {
  const seqs = [...new Set([...steps, ...versions].map(({ seq }) => seq))].sort((a, b) => b - a);
  return (
    <section aria-label="History">
      <h3 class="label">History, newest first</h3>
      <ul class="steps">
        {seqs.map((seq) => {
          const step = steps.find((one) => one.seq === seq);
          const version = versions.find((one) => one.seq === seq);
          return (
            <li key={seq} class={step?.kind}>
              {step && <StepView step={step} />}
              {version && <VersionLinks id={task.id} version={version} />}
            </li>
          );
        })}
      </ul>
      {earlierSteps > 0 && <small>{earlierSteps} earlier steps are only in the room’s messages.</small>}
    </section>
  );
}
