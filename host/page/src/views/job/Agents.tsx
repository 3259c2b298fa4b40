// What each agent is doing or waits for, and what it has used.

import type { VNode } from 'preact';

import type { RunningAgent } from '../../server/job';
import { beside, link, route } from '../../state/route';
import { printable } from '../../text/output';
import { Agent } from '../parts';
import { duration } from './axis';
import { Bar, type Figure, figuresOf, usage } from './figures';

export function Agents({ agents }: { agents: RunningAgent[] }): VNode | null {
  if (!agents.length) return null;
  return (
    <section class="part" aria-label="Agents">
      <h2 class="label">Agents</h2>
      <ul>
        {agents.map((agent) => (
          <li key={agent.name}>
            <Row agent={agent} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Row({ agent }: { agent: RunningAgent }): VNode {
  const limit = nearestLimit(agent);
  return (
    <a class="job-agent" href={link(beside({ agent: agent.name }))} aria-current={route.value.agent === agent.name}>
      <span class="doing">
        <span class="dot" data-state={agent.waitsFor ? 'waiting' : agent.state} /> <Agent name={agent.name} />{' '}
        <Doing agent={agent} />
      </span>
      <small class="used">{usage(agent.jobBudget ?? agent)}</small>
      <Latest agent={agent} />
      {limit && (
        <small class="used">
          {Math.floor(shareOf(limit) * 100)}% of {limit.whose} budget <Bar used={limit.used} limit={limit.limit} />
        </small>
      )}
    </a>
  );
}

export function Doing({ agent: { state, task, seconds, stoppedBy } }: { agent: RunningAgent }): VNode {
  if (state === 'stopped') return <small>{stoppedBy ? `stopped by ${stoppedBy}` : 'stopped'}</small>;
  if (stoppedBy) return <small>is being stopped by {stoppedBy}</small>;
  return (
    <>
      {task ?? state} <small>for {duration(seconds * 1000)}</small>
    </>
  );
}

export function Latest({ agent: { waitsFor, lastAction } }: { agent: RunningAgent }): VNode {
  const words = printable(waitsFor ?? lastAction ?? '');
  return (
    <bdi class={waitsFor ? 'latest waits' : 'latest'} title={words}>
      {words}
    </bdi>
  );
}

/** The job's time passes for all agents alike, so it is no share of one. */
export function limitsOf({ ownBudget, jobBudget }: RunningAgent): (Figure & { whose: string })[] {
  const own = ownBudget ? figuresOf(ownBudget) : [];
  const ofJob = jobBudget ? figuresOf({ ...jobBudget, maxSeconds: undefined }) : [];
  return [
    ...own.map((figure) => ({ ...figure, whose: 'its own' })),
    ...ofJob.map((figure) => ({ ...figure, whose: "the job's" })),
  ].filter(({ limit }) => limit !== undefined);
}

const shareOf = ({ used, limit }: Figure): number => used / limit!;

function nearestLimit(agent: RunningAgent): (Figure & { whose: string }) | undefined {
  return limitsOf(agent).sort((one, other) => shareOf(other) - shareOf(one))[0];
}
