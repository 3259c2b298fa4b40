// The timeline's axis. A time at which no team was at the job takes a fixed, small width, however long it was.

import type { Sitting } from '../../server/queue';

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * SECOND, count * MINUTE]),
  ...[1, 2, 3, 6, 12, 24, 48, 168, 720].map((count) => count * HOUR),
].sort((one, other) => one - other);
// Widths and places are in percent.
const BREAK_WIDTH = 2;
const ALL_BREAKS_WIDTH = 20;
const TICK_WIDTH = 13;

export interface Axis {
  place: (ms: number) => number;
  breaks: (Sitting & { left: number; width: number })[];
  ticks: { left: number; label: string }[];
}

export function axisOf(sittings: Sitting[]): Axis {
  const totalMs = Math.max(
    1,
    sittings.reduce((sum, { fromMs, toMs }) => sum + toMs - fromMs, 0),
  );
  const width = Math.min(BREAK_WIDTH, ALL_BREAKS_WIDTH / sittings.length);
  const perMs = (100 - width * (sittings.length - 1)) / totalMs;
  const share = (ms: number, { fromMs, toMs }: Sitting): number => Math.max(0, Math.min(ms, toMs) - fromMs) * perMs;
  const place = (ms: number): number =>
    sittings.reduce((left, sitting, at) => left + share(ms, sitting) + (at && ms >= sitting.fromMs ? width : 0), 0);
  const breaks = sittings.slice(1).map(({ fromMs }, at) => {
    return { fromMs: sittings[at]!.toMs, toMs: fromMs, left: place(fromMs) - width, width };
  });

  const step = STEPS.find((ms) => ms * perMs >= TICK_WIDTH) ?? totalMs;
  const ticks: Axis['ticks'] = [];
  let day = new Date().toDateString();
  for (const ms of sittings.flatMap((sitting) => [sitting.fromMs, ...roundTimes(sitting, step)])) {
    const [left, date] = [place(ms), new Date(ms)];
    if (left - (ticks.at(-1)?.left ?? -100) < TICK_WIDTH - 1 || left > 100 - TICK_WIDTH + 2) continue;
    const time = date.toLocaleTimeString([], { timeStyle: step < MINUTE ? 'medium' : 'short' });
    const newDay = date.toDateString() === day ? '' : date.toLocaleDateString([], { day: 'numeric', month: 'short' });
    ticks.push({ left, label: `${newDay} ${time}`.trim() });
    day = date.toDateString();
  }
  return { place, breaks, ticks };
}

/** The times in a sitting at which the reader's clock shows a multiple of `step`. */
function roundTimes({ fromMs, toMs }: Sitting, step: number): number[] {
  const offset = new Date(fromMs).getTimezoneOffset() * MINUTE;
  const first = Math.ceil((fromMs - offset) / step) * step + offset;
  return Array.from({ length: Math.max(0, Math.ceil((toMs - first) / step)) }, (_, at) => first + at * step);
}

export function duration(ms: number): string {
  const [unit, name] = ms < MINUTE ? [SECOND, 's'] : ms < HOUR ? [MINUTE, 'min'] : ms < DAY ? [HOUR, 'h'] : [DAY, 'd'];
  const whole = `${Math.max(0, Math.floor(ms / unit))} ${name}`;
  const [finer, finerName] = unit === MINUTE ? [SECOND, 's'] : [MINUTE, 'min'];
  const rest = unit === MINUTE || unit === HOUR ? Math.floor((ms % unit) / finer) : 0;
  return rest ? `${whole} ${rest} ${finerName}` : whole;
}
