// The job's timeline: a lane for each agent and one for the queue. It is one stop for Tab, and arrows move within it.

import type { VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';

import type { JobTimeline, Lane, Span, SpanKind } from '../../server/queue';
import { useLive } from '../../state/loading';
import { beside, link, route } from '../../state/route';
import { useStore } from '../../state/store';
import { Agent, Problem } from '../parts';
import { useRoom } from '../room';
import { type Axis, axisOf, duration } from './axis';
import { TaskLink } from './checks';

/** A turn begins and ends without a line in the room, so no event tells of it. */
const REFRESH_MS = 2000;
/** A span needs this much of its lane, in percent, for its task's name. In a narrow lane it needs more. */
const [NAMED_WIDTH, ALWAYS_NAMED_WIDTH] = [3, 10];
/** In a narrow lane, a time that stands further right would be cut off. */
const LAST_NARROW_TICK = 72;
const NAMES: Record<SpanKind, string> = {
  work: 'work',
  review: 'review',
  waiting: 'waiting',
  paused: 'paused',
  check: 'check',
  landing: 'landing',
  'sent-back': 'sent back',
  failure: 'failed',
};
const SIGNS: Partial<Record<SpanKind, string>> = { 'sent-back': '↩\ufe0e', failure: '✕' };
const CLOCK = new Intl.DateTimeFormat([], { timeStyle: 'medium' });

/** A span or a mark. Its key stays the same while it grows. */
interface Entry {
  key: string;
  row: number;
  lane: Lane;
  span: Span;
}

export function Lanes(): VNode | null {
  const [{ client }, { room }] = [useStore(), useRoom()];
  const loaded = useLive(room.name, () => client.get<JobTimeline | null>(`timeline/${room.name}`), REFRESH_MS);
  if (!loaded.value?.sittings.length) return <Problem text={loaded.problem} retry={loaded.reload} />;
  return <Chart timeline={loaded.value} />;
}

function Chart({ timeline }: { timeline: JobTimeline }): VNode {
  const axis = useMemo(() => axisOf(timeline.sittings), [timeline]);
  const rows = useMemo(() => timeline.lanes.map(entriesOf), [timeline]);
  const [chosenKey, choose] = useState<string>();
  const chart = useRef<HTMLDivElement>(null);
  const all = rows.flat();
  const chosen = all.find(({ key }) => key === chosenKey);
  const tabStop = chosen ?? all[0];

  const neighbour = (by: number): Entry | undefined => (chosen ? all[all.indexOf(chosen) + by] : all[0]);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!chosen || event.altKey || event.metaKey) return;
    const own = rows[chosen.row]!;
    const moves: Record<string, () => Entry | undefined> = {
      ArrowLeft: () => own[own.indexOf(chosen) - 1],
      ArrowRight: () => own[own.indexOf(chosen) + 1],
      ArrowUp: () => nearest(rows.slice(0, chosen.row).findLast(hasAny), chosen),
      ArrowDown: () => nearest(rows.slice(chosen.row + 1).find(hasAny), chosen),
      Home: () => own[0],
      End: () => own.at(-1),
    };
    if (!moves[event.key]) return;
    event.preventDefault();
    const target = moves[event.key]!();
    if (target) chart.current!.querySelectorAll<HTMLElement>('.span')[all.indexOf(target)]!.focus();
  };

  return (
    <section class="part lanes" aria-label="Timeline">
      <div class="lanes-head">
        <h2 class="label">Timeline</h2>
        <Legend kinds={new Set(all.map(({ span }) => span.kind))} hasBreaks={axis.breaks.length > 0} />
      </div>
      <div class="chart" ref={chart} onKeyDown={onKeyDown}>
        {timeline.lanes.map((lane, row) => (
          <div key={nameOf(lane)} class="lane" role="group" aria-label={nameOf(lane)}>
            <span class="lane-name">{lane.agentName ? <Agent name={lane.agentName} /> : 'Queue'}</span>
            <div class="track">
              {axis.breaks.map(({ left, width, fromMs, toMs }) => (
                <i key={toMs} class="break" style={box(left, width)} title={`No team for ${duration(toMs - fromMs)}`} />
              ))}
              {rows[row]!.map((entry) => (
                <Bar
                  key={entry.key}
                  entry={entry}
                  axis={axis}
                  isTabStop={entry === tabStop}
                  isChosen={entry === chosen}
                  choose={choose}
                />
              ))}
            </div>
          </div>
        ))}
        <div class="ticks">
          {axis.ticks.map(({ left, label }, at) => (
            <time
              key={left}
              class={at % 3 || left > LAST_NARROW_TICK ? 'if-wide' : undefined}
              style={{ left: `${left}%` }}
            >
              {label}
            </time>
          ))}
        </div>
      </div>
      <div class="caption">
        <p>
          {chosen ? (
            [words(chosen, false), chosen.span.task && [' · ', <TaskLink key="task" id={chosen.span.task} />]]
          ) : (
            <span class="quiet">{timeline.isRunning ? 'Live, up to now.' : 'No team is at this job now.'}</span>
          )}
          {timeline.lanesLeftOut > 0 && <span class="quiet"> {timeline.lanesLeftOut} more agents are not shown.</span>}
        </p>
        {/* A finger cannot hit a narrow span. */}
        <button aria-label="Previous span" onClick={() => choose(neighbour(-1)?.key ?? chosenKey)}>
          ‹
        </button>
        <button aria-label="Next span" onClick={() => choose(neighbour(1)?.key ?? chosenKey)}>
          ›
        </button>
      </div>
    </section>
  );
}

function Bar(props: {
  entry: Entry;
  axis: Axis;
  isTabStop: boolean;
  isChosen: boolean;
  choose: (key: string) => void;
}): VNode {
  const { kind, task, fromMs, toMs } = props.entry.span;
  const agent = props.entry.lane.agentName;
  const left = props.axis.place(fromMs);
  const width = props.axis.place(toMs) - left;
  const choose = (): void => props.choose(props.entry.key);
  return (
    <a
      class={`span ${SIGNS[kind] ? 'sign' : 'stretch'} is-${kind}${props.isChosen ? ' chosen' : ''}`}
      style={SIGNS[kind] ? { left: `${left + width / 2}%` } : box(left, width)}
      href={link(beside(task ? { task } : agent ? { agent } : { check: 'last' }))}
      aria-label={words(props.entry, true)}
      aria-current={task !== undefined && task === route.value.task}
      tabIndex={props.isTabStop ? 0 : -1}
      onFocus={choose}
      onMouseEnter={choose}
    >
      {SIGNS[kind] ??
        (width >= NAMED_WIDTH && <span class={width < ALWAYS_NAMED_WIDTH ? 'if-wide' : undefined}>{task}</span>)}
    </a>
  );
}

function Legend({ kinds, hasBreaks }: { kinds: Set<SpanKind>; hasBreaks: boolean }): VNode {
  return (
    <ul class="legend" aria-hidden>
      {(Object.keys(NAMES) as SpanKind[])
        .filter((kind) => kinds.has(kind))
        .map((kind) => (
          <li key={kind}>
            <i class={`${SIGNS[kind] ? 'sign' : 'stretch'} is-${kind}`}>{SIGNS[kind]}</i> {NAMES[kind]}
          </li>
        ))}
      {hasBreaks && (
        <li>
          <i class="break" /> no team
        </li>
      )}
    </ul>
  );
}

const box = (left: number, width: number): Record<string, string> => ({ left: `${left}%`, width: `${width}%` });
const hasAny = (entries: Entry[]): boolean => entries.length > 0;
const nameOf = (lane: Lane): string => lane.agentName ?? 'The queue';

function entriesOf(lane: Lane, row: number): Entry[] {
  const spans = [...lane.spans, ...lane.marks].sort((one, other) => one.fromMs - other.fromMs);
  return spans.map((span) => ({ key: [nameOf(lane), span.kind, span.fromMs, span.task].join(' '), row, lane, span }));
}

function nearest(entries: Entry[] | undefined, to: Entry): Entry | undefined {
  const distance = ({ span }: Entry): number => Math.abs(span.fromMs - to.span.fromMs);
  return entries?.reduce((best, entry) => (distance(entry) < distance(best) ? entry : best));
}

function words({ lane, span }: Entry, namesTask: boolean): string {
  const { kind, task, count, fromMs, toMs } = span;
  const what = `${NAMES[kind]}${namesTask && task ? ` ${task}` : ''}${count > 1 ? ` and ${count - 1} more` : ''}`;
  const length = SIGNS[kind] ? '' : `, for ${duration(toMs - fromMs)}`;
  return `${nameOf(lane)}: ${what}, at ${CLOCK.format(fromMs)}${length}`;
}
