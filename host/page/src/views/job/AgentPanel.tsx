import type { VNode } from 'preact';

import type { RunningAgent } from '../../server/job';
import { useStore } from '../../state/store';
import { Panel, Progress } from '../parts';
import { useRoom } from '../room';
import { Doing, Latest, limitsOf } from './Agents';
import { Bar, usage } from './figures';
import { Journal } from './Journal';
import { useOverview } from './loading';

export function AgentPanel({ name }: { name: string }): VNode {
  const [store, { room }, loaded] = [useStore(), useRoom(), useOverview()];
  const agent = loaded.value?.agents.find((one) => one.name === name);
  const stop = (): void => {
    store.question.value = {
      title: `Stop ${name}?`,
      detail:
        'Its turn ends and its work is saved. The task that it works on is freed, with no setback, and the other ' +
        'agents go on. It stays stopped until its run or its team is started again.',
      verb: 'Stop',
      act: () => store.control(room.name, { action: 'stop', name }),
    };
  };
  const canBeStopped = agent && agent.state !== 'stopped' && !agent.stoppedBy && (store.me.person || store.me.admin);
  const tools = canBeStopped && (
    <button class="button" onClick={stop}>
      Stop agent
    </button>
  );
  return (
    <Panel title={`Agent ${name}`} tools={tools}>
      <div class="agent-facts">
        <Progress of={loaded} />
        {agent ? <Facts agent={agent} /> : loaded.value && <p class="quiet">It is not of this room's team.</p>}
      </div>
      <Journal key={store.editions.of(room.name)} agent={name} />
    </Panel>
  );
}

function Facts({ agent }: { agent: RunningAgent }): VNode {
  const { jobBudget, tokens } = agent;
  return (
    <>
      <p>
        <Doing agent={agent} />
      </p>
      {agent.waitsFor && <Latest agent={agent} />}
      <p class="quiet">
        {jobBudget && `${usage(jobBudget)} for this job. `}
        {jobBudget?.tokens !== tokens && `${usage(agent)} in this room.`}
      </p>
      {limitsOf(agent).map(({ name, whose, used, limit, words }) => (
        <p key={name + whose} class="quiet">
          <Bar used={used} limit={limit} /> {name}: {words(used)} of {whose} {words(limit!)}
        </p>
      ))}
    </>
  );
}
