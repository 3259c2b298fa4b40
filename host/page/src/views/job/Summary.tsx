// The head of the Job tab: the job, how it stands, what it has cost, and how to take its work.

import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';

import type { Job } from '../../server/job';
import { printable } from '../../text/output';
import { figuresOf, Meter } from './figures';

function standing({ phase, summary }: Job): { words: string; tone: string } {
  if (phase === 'planning') return { words: 'Planning', tone: 'accent' };
  if (phase === 'running') return { words: 'Running', tone: 'accent' };
  if (phase === 'interrupted') return { words: 'Interrupted', tone: 'warm' };
  const words = summary.isSuccess ? 'Ended well' : 'Ended unfinished';
  return { words: phase === 'resting' ? `${words}, waits for more` : words, tone: summary.isSuccess ? 'good' : 'bad' };
}

export function Summary({ job, branch }: { job: Job; branch: string }): VNode {
  const { tasks, landed, problems } = job.summary;
  const { words, tone } = standing(job);
  const [isWhole, setIsWhole] = useState(false);
  return (
    <section class="summary" aria-label="Job">
      <div class="job-title">
        <h2>
          <button aria-expanded={isWhole} onClick={() => setIsWhole(!isWhole)}>
            <span>{job.text === undefined ? `Job ${job.number}` : printable(job.text)}</span>
          </button>
        </h2>
        <b class="badge" data-tone={tone} role="status">
          {words}
        </b>
      </div>
      <div class="meters">
        <Meter figure={{ name: 'Landed', used: landed, limit: tasks, words: String }} tone="good" />
        {figuresOf(job.budget).map((figure) => (
          <Meter key={figure.name} figure={figure} />
        ))}
        {landed > 0 && <Taking command={`git merge ${branch}`} />}
      </div>
      {problems.length > 0 && (
        <p class="job-problems" data-tone={tone}>
          {problems.join(' ')}
        </p>
      )}
    </section>
  );
}

function Taking({ command }: { command: string }): VNode {
  const code = useRef<HTMLElement>(null);
  const [isCopied, setIsCopied] = useState(false);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(command);
      setIsCopied(true);
    } catch {
      // A page that is not served securely has no clipboard.
      getSelection()?.selectAllChildren(code.current!);
    }
  };
  return (
    <div class="meter taking">
      <span class="label">To take what has landed</span>
      <p>
        <code ref={code}>{command}</code>
        <button class="link" onClick={copy} onBlur={() => setIsCopied(false)}>
          {isCopied ? 'Copied' : 'Copy'}
        </button>
      </p>
    </div>
  );
}
