// The Job tab: all that a person who comes back to a team wants to know, on one screen.

import type { VNode } from 'preact';

import { Progress } from '../parts';
import { Agents } from './Agents';
import { Lanes } from './Lanes';
import { useOverview } from './loading';
import { Needs } from './Needs';
import { Queue } from './Queue';
import { Summary } from './Summary';
import { Tasks } from './Tasks';

export function Overview(): VNode {
  const loaded = useOverview();
  const overview = loaded.value;
  const job = overview?.job;
  return (
    <div class="scroller job">
      <Progress of={loaded} />
      {job && <Summary job={job} branch={overview.branch} />}
      {overview && !job && (
        <p class="quiet no-job">
          This room has had no job. To give a team one: <code>agent-rooms team run JOB</code>
        </p>
      )}
      {/* These stay in place while the overview loads, so that their own requests are made at the same time. */}
      <div class="job-columns" hidden={!overview}>
        {job && (
          <div class="job-tasks">
            <Tasks job={job} />
          </div>
        )}
        <div class="job-team">
          <Needs />
          <Agents agents={overview?.agents ?? []} />
          <Queue />
        </div>
      </div>
      <div hidden={!overview}>
        <Lanes />
      </div>
    </div>
  );
}
