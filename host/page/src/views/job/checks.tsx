// What the queue's part of the Job tab and its panel share.

import type { VNode } from 'preact';

import type { QueueAnswer } from '../../server/queue';
import { type Loaded, useLive } from '../../state/loading';
import { beside, link } from '../../state/route';
import { useStore } from '../../state/store';
import { useRoom } from '../room';
import { duration } from './axis';

/** A check begins and ends without a line in the room, so no event tells of it. */
const REFRESH_MS = 1000;

export function useQueue(): Loaded<QueueAnswer> {
  const [{ client }, { room }] = [useStore(), useRoom()];
  return useLive(room.name, () => client.get<QueueAnswer>(`queue/${room.name}`), REFRESH_MS);
}

export function isChecking({ queue, check }: QueueAnswer): boolean {
  return Boolean(queue?.isAlive && check && !check.outcome);
}

export function TaskLink({ id }: { id: string }): VNode {
  return <a href={link(beside({ task: id }))}>{id}</a>;
}

/** One sentence about the check that is running, or else about the last one. */
export function CheckLine({ answer }: { answer: QueueAnswer }): VNode {
  const { check, isHere, nowMs } = answer;
  if (!check) {
    const words = isHere
      ? 'No check has run yet.'
      : 'What is being checked, and its output, is only on the team’s machine.';
    return <span class="quiet">{words}</span>;
  }
  const subject = check.tasks.length
    ? check.tasks.map((id, at) => [at ? ', ' : '', <TaskLink key={id} id={id} />])
    : 'the branch alone';
  if (isChecking(answer)) {
    return (
      <span>
        {check.stage === 'setup' ? 'Setting up for' : 'Checking'} {subject}, {check.isSecondTry ? 'second' : 'first'}{' '}
        try, for {duration(nowMs - check.beganMs)}
      </span>
    );
  }
  const outcome = check.outcome ?? 'interrupted';
  return (
    <span>
      Last check: {subject}{' '}
      <b class={outcome}>
        {outcome === 'interrupted' ? 'was cut short' : outcome}
        {outcome === 'failed' && check.stage === 'setup' && ' in its set-up'}
      </b>
      {check.isSecondTry && ' at the second try'}
      {check.endedMs && `, after ${duration(check.endedMs - check.beganMs)}`}
    </span>
  );
}
