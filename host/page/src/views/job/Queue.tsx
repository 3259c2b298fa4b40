// The merge queue's part of the Job tab. Long texts are in its panel.

import type { VNode } from 'preact';

import type { Mishap, QueueAnswer, QueueState } from '../../server/queue';
import { beside, link } from '../../state/route';
import { printable } from '../../text/output';
import { Problem, Time } from '../parts';
import { CheckLine, isChecking, TaskLink, useQueue } from './checks';

const MISHAPS_SHOWN = 2;
const WAITING_SHOWN = 6;

export function Queue(): VNode | null {
  const loaded = useQueue();
  const answer = loaded.value;
  if (!answer?.queue) return <Problem text={loaded.problem} retry={loaded.reload} />;
  const { queue } = answer;
  return (
    <section class="part queue" aria-label="Queue">
      <div class="queue-head">
        <h2 class="label">Queue</h2>
        <Status queue={queue} />
        <a class="link" href={link(beside({ check: 'last' }))}>
          Output and details
        </a>
      </div>
      <Problem text={loaded.problem} retry={loaded.reload} />
      {queue.needsPerson && <p class="hindrance">{printable(queue.needsPerson.split('\n')[0]!)}</p>}
      <p>
        <CheckLine answer={answer} />
      </p>
      <Waiting answer={answer} queue={queue} most={WAITING_SHOWN} />
      <ul aria-label="Went back lately">
        {queue.mishaps.slice(0, MISHAPS_SHOWN).map((mishap) => (
          <li key={mishap.id + mishap.at} class="mishap">
            <MishapLine mishap={mishap} />
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Status({ queue }: { queue: QueueState }): VNode {
  const isHeldUp = queue.isPaused || Boolean(queue.needsPerson);
  const running = queue.isHalted ? 'Halted' : queue.isPaused ? 'Paused' : isHeldUp ? 'Waits for you' : 'Running';
  return (
    <span class="queue-status">
      <span class={!queue.isAlive ? 'dot' : isHeldUp ? 'dot waiting' : 'dot online'} />
      {queue.isAlive ? running : 'Not running'}
    </span>
  );
}

export function Waiting({
  answer,
  queue,
  most,
}: {
  answer: QueueAnswer;
  queue: QueueState;
  most?: number;
}): VNode | null {
  const beingChecked = isChecking(answer) ? answer.check!.tasks : [];
  const others = queue.waiting.filter(({ id }) => !beingChecked.includes(id));
  const shown = others.slice(0, most);
  const more = queue.waitingCount - queue.waiting.length + others.length - shown.length;
  if (!shown.length) return null;
  return (
    <p class="next">
      {queue.isAlive ? 'In line: ' : 'In line for the next team run: '}
      {shown.map(({ id, isToLand }, at) => [
        at ? ', ' : '',
        <TaskLink key={id} id={id} />,
        !isToLand && <small> (for review)</small>,
      ])}
      {more > 0 && ` and ${more} more`}
    </p>
  );
}

export function MishapLine({ mishap: { id, at, reason } }: { mishap: Mishap }): VNode {
  return (
    <>
      <Time at={at} /> <TaskLink id={id} />{' '}
      {reason === undefined
        ? 'passed only at the second try: the check is flaky.'
        : ['went back: ', printable(reason.split('\n')[0]!)]}
    </>
  );
}
