// A graph of the tasks that depend on each other. Each is drawn one column to the right of the tasks that it needs.

import type { VNode } from 'preact';

import type { Task } from '../../server/types';
import { beside, link } from '../../state/route';

const [WIDTH, HEIGHT, STEP_X, STEP_Y, MARGIN] = [132, 44, 180, 56, 4];
const MAX_NODES = 120;
const ID_CHARS = 15;

function layOut(tasks: Task[]): Map<string, { task: Task; x: number; y: number }> {
  const [byId, columns] = [new Map(tasks.map((task) => [task.id, task])), new Map<string, number>()];
  const column = (id: string): number => {
    if (!byId.has(id)) return -1;
    if (!columns.has(id)) columns.set(id, 1 + Math.max(-1, ...(byId.get(id)!.needs ?? []).map(column)));
    return columns.get(id)!;
  };
  const filled: number[] = [];
  const placed = tasks.map((task) => {
    const at = column(task.id);
    filled[at] = (filled[at] ?? 0) + 1;
    return [task.id, { task, x: MARGIN + at * STEP_X, y: MARGIN + (filled[at] - 1) * STEP_Y }] as const;
  });
  return new Map(placed);
}

export function Graph({ tasks }: { tasks: Task[] }): VNode | null {
  const needed = new Set(tasks.flatMap((task) => task.needs ?? []));
  const linked = tasks.filter((task) => task.needs || needed.has(task.id));
  const chosen =
    linked.length > MAX_NODES ? linked.filter((task) => task.state !== 'done').slice(0, MAX_NODES) : linked;
  const places = layOut(chosen);
  const nodes = [...places.values()];
  if (!nodes.length) return null;
  const edge = (need: string, x: number, y: number): VNode | undefined => {
    const from = places.get(need);
    if (!from) return undefined;
    const [startX, startY, endY, bend] = [from.x + WIDTH, from.y + HEIGHT / 2, y + HEIGHT / 2, (STEP_X - WIDTH) / 2];
    return (
      <path d={`M${startX} ${startY}C${startX + bend} ${startY} ${x - bend} ${endY} ${x} ${endY}m-6 -4l6 4l-6 4`} />
    );
  };
  return (
    <section aria-label="Dependencies">
      <h2 class="label">Dependencies{chosen !== linked && `, of the first ${chosen.length} that are not done`}</h2>
      <div class="graph">
        <svg
          width={Math.max(...nodes.map(({ x }) => x)) + WIDTH + MARGIN}
          height={Math.max(...nodes.map(({ y }) => y)) + HEIGHT + MARGIN}
        >
          {nodes.map(({ task, x, y }) => task.needs?.map((need) => edge(need, x, y)))}
          {nodes.map(({ task: { id, state, needs }, x, y }) => (
            <a key={id} class={`node ${state}`} href={link(beside({ task: id }))}>
              <title>{needs ? `${id}, which needs ${needs.join(', ')}` : id}</title>
              <rect x={x} y={y} width={WIDTH} height={HEIGHT} rx="8" />
              <text x={x + 10} y={y + 19}>
                {id.length > ID_CHARS ? `${id.slice(0, ID_CHARS - 1)}…` : id}
              </text>
              <text x={x + 10} y={y + 35} class="node-state">
                {state}
              </text>
            </a>
          ))}
        </svg>
      </div>
    </section>
  );
}
