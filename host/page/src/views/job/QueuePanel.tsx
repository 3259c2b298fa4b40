// The queue in full: the check's output as it comes, why the queue has halted, and why tasks went back.

import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';

import type { OutputAnswer } from '../../server/queue';
import { useLive } from '../../state/loading';
import { useStore } from '../../state/store';
import { appended, printable } from '../../text/output';
import { Panel, Progress, Time } from '../parts';
import { useRoom } from '../room';
import { CheckLine, isChecking, useQueue } from './checks';
import { MishapLine, Status, Waiting } from './Queue';

const FOLLOW_MS = 400;
/** A reader who is this near to the end is following it. */
const NEAR_END_PX = 30;

export function QueuePanel(): VNode {
  const [store, { room }, loaded] = [useStore(), useRoom(), useQueue()];
  const [answer, queue] = [loaded.value, loaded.value?.queue];
  return (
    <Panel title="Queue" tools={queue && <Status queue={queue} />}>
      <div class="scroller sheet queue queue-sheet">
        <Progress of={loaded} />
        {answer && !queue && <p class="empty">No team has run in this room.</p>}
        {answer && queue && (
          <>
            {queue.needsPerson && <pre class="hindrance">{printable(queue.needsPerson)}</pre>}
            <p>
              {answer.check && <Time at={new Date(answer.check.beganMs).toISOString()} />} <CheckLine answer={answer} />
            </p>
            {answer.check && (
              <Output key={store.editions.of(room.name)} isLive={isChecking(answer)} beganMs={answer.check.beganMs} />
            )}
            <Waiting answer={answer} queue={queue} />
            {queue.mishaps.length > 0 && <h3 class="label">Went back lately</h3>}
            {queue.mishaps.map((mishap) => (
              <div key={mishap.id + mishap.at}>
                <MishapLine mishap={mishap} />
                {mishap.reason?.includes('\n') && (
                  <pre>{printable(appended('', mishap.reason.slice(mishap.reason.indexOf('\n')).trim()))}</pre>
                )}
              </div>
            ))}
          </>
        )}
      </div>
    </Panel>
  );
}

/** The output of one check, as far as it has been read. It has no text if it has been erased. */
interface Read {
  beganMs?: number;
  offset: number;
  text?: string;
}

function goOn(read: Read, { beganMs, output }: OutputAnswer): Read {
  if (!output) return { beganMs, offset: 0 };
  const follows = beganMs === read.beganMs && output.from === read.offset;
  const before = follows ? (read.text ?? '') : output.from > 0 ? '[The start is no longer kept]\n' : '';
  return { beganMs, offset: output.to, text: appended(before, output.text) };
}

function Output({ isLive, beganMs }: { isLive: boolean; beganMs: number }): VNode {
  const [{ client }, { room }] = [useStore(), useRoom()];
  const read = useRef<Read>({ offset: 0 });
  const load = async (): Promise<Read> => {
    const cursor = `began=${read.current.beganMs ?? 0}&offset=${read.current.offset}`;
    return (read.current = goOn(read.current, await client.get<OutputAnswer>(`check/${room.name}?${cursor}`)));
  };
  const loaded = useLive(room.name, load, isLive ? FOLLOW_MS : undefined);
  // A check's last words come with its end, and a quick check may never be seen running.
  useLayoutEffect(() => void loaded.reload(), [isLive, beganMs]);

  const text = loaded.value?.text;
  const shown = useMemo(() => text && printable(text), [text]);
  const [box, isFollowing] = [useRef<HTMLPreElement>(null), useRef(true)];
  useLayoutEffect(() => {
    if (isFollowing.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  const onScroll = (): void => {
    const { scrollHeight, scrollTop, clientHeight } = box.current!;
    isFollowing.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  };

  return (
    <>
      <Progress of={loaded} />
      {loaded.value && !text && (
        <p class="quiet">
          {text === undefined
            ? 'Its output is no longer kept, because something in the room has been erased since.'
            : `It has printed nothing${isLive ? ' yet' : ''}.`}
        </p>
      )}
      {text && (
        <pre class="output" ref={box} onScroll={onScroll} tabIndex={0} role="region" aria-label="Output of the check">
          {shown}
        </pre>
      )}
    </>
  );
}
