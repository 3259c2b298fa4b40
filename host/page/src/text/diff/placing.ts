// Puts the lines of two diffs of one file at their places in a single old file, so that the diffs can be compared.
//
// If the team's branch has changed the file between them, they are against different old files. The earlier diff is
// then moved onto the old file of the later one, by the lines that both show.

import { diffArrays } from 'diff';

import type { File, Hunk, Row } from './files';

export interface Placed {
  /** The number of a line in the old file. An added line has that of the line before it, plus a half. */
  at: number;
  /** The two ends of the file have no row. They help to match hunks that have no line in common. */
  row?: Row;
  key: string;
  hunk: number;
  /** Whether the team's branch has added the line since the earlier diff. */
  isTeams?: boolean;
}

/** Git shows this many lines after a change, unless the file ends. */
const CONTEXT_LINES = 3;
/** Two hunks are about the same place if they share this many lines with words in them, or an end of the file. */
const LINES_THAT_MATCH = 2;
/** Lists that differ in more lines than this would take seconds to compare. They count as wholly different. */
const MAX_EDITS = 4000;

export const isOld = (line: Placed): boolean => line.row?.kind !== 'add';

/** The pairs of lines that are the same in both lists, in order. */
export function common(one: Placed[], other: Placed[]): [Placed, Placed][] {
  const keysOf = (lines: Placed[]): string[] => lines.map((line) => line.key);
  // A line that only one list has cannot match. Leaving those out keeps a rewritten file quick to compare.
  const [inOne, inOther] = [new Set(keysOf(one)), new Set(keysOf(other))];
  const left = one.filter((line) => inOther.has(line.key));
  const right = other.filter((line) => inOne.has(line.key));
  const pairs: [Placed, Placed][] = [];
  let [l, r] = [0, 0];
  for (const { added, removed, count } of diffArrays(keysOf(left), keysOf(right), { maxEditLength: MAX_EDITS }) ?? []) {
    for (let n = 0; n < count && !added && !removed; n++) pairs.push([left[l + n]!, right[r + n]!]);
    if (!added) l += count;
    if (!removed) r += count;
  }
  return pairs;
}

function placeHunk({ start, rows }: Hunk, hunk: number, isGits: boolean): Placed[] {
  let last = start;
  const lines = rows.map((row): Placed => {
    const key = row.lacksNewline ? row.text : `${row.text}\n`;
    return { at: row.kind === 'add' ? last + 0.5 : ++last, row, key, hunk };
  });
  const endsFile = isGits && rows.slice(-CONTEXT_LINES).some((row) => row.kind !== 'normal');
  if (start === 0) lines.unshift({ at: 0, key: '\nstart', hunk });
  if (endsFile) lines.push({ at: last + 1, key: '\nend', hunk });
  return lines;
}

export function place(file: File | undefined): Placed[] {
  return file?.hunks.flatMap((hunk, number) => placeHunk(hunk, number, file.blobs !== undefined)) ?? [];
}

/** Whether both diffs can be against the same old file. */
export function agree(earlier: Placed[], later: Placed[]): boolean {
  const keys = new Map(later.filter(isOld).map((line) => [line.at, line.key]));
  return earlier.filter(isOld).every((line) => (keys.get(line.at) ?? line.key) === line.key);
}

function byHunk(lines: Placed[]): Placed[][] {
  const hunks: Placed[][] = [];
  for (const line of lines) (hunks[line.hunk] ??= []).push(line);
  return hunks;
}

/** For each old line of the earlier diff that the later one shows too, that line. */
function match(earlier: Placed[], later: Placed[]): Map<Placed, Placed> {
  const pairs = common(earlier.filter(isOld), later.filter(isOld));
  const hunksOf = ([one, other]: [Placed, Placed]): string => `${one.hunk} ${other.hunk}`;
  const weights = new Map<string, number>();
  for (const pair of pairs) {
    const weight = pair[0].row ? Number(/[\p{L}\p{N}]/u.test(pair[0].key)) : LINES_THAT_MATCH;
    weights.set(hunksOf(pair), (weights.get(hunksOf(pair)) ?? 0) + weight);
  }
  return new Map(pairs.filter((pair) => weights.get(hunksOf(pair))! >= LINES_THAT_MATCH));
}

/** Moves one hunk by its matched lines, and drops those that the team's branch has removed. */
function moveHunk(lines: Placed[], matches: Map<Placed, Placed>, shown: Map<number, Placed>): Placed[] {
  const matched = lines.filter((line) => matches.has(line));
  const moved: Placed[] = [];
  let passed = 0;
  let shift = matches.get(matched[0]!)!.at - matched[0]!.at;
  for (const line of lines) {
    const [previous, next] = [matches.get(matched[passed - 1]!), matches.get(matched[passed]!)];
    const isWithinHunk = previous !== undefined && previous.hunk === next?.hunk;
    if (next && line === matched[passed]) {
      for (let at = (previous?.at ?? 0) + 1; isWithinHunk && at < next.at; at++) shown.get(at)!.isTeams = true;
      shift = next.at - line.at;
      passed++;
      moved.push({ ...line, at: next.at });
    } else if (!isOld(line)) {
      moved.push({ ...line, at: isWithinHunk ? previous.at + 0.5 : line.at + shift });
    } else if (!isWithinHunk && !shown.has(line.at + shift)) {
      moved.push({ ...line, at: line.at + shift });
    }
  }
  return moved;
}

/** Gives the earlier diff's lines at their new places, and its hunks of which the later diff shows nothing. */
export function moveOnto(earlier: Placed[], later: Placed[]): { moved: Placed[]; unmatched: Placed[][] } {
  const matches = match(earlier, later);
  const shown = new Map(later.filter(isOld).map((line) => [line.at, line]));
  const hunks = byHunk(earlier);
  const isMatched = (hunk: Placed[]): boolean => hunk.some((line) => matches.has(line));
  return {
    moved: hunks.filter(isMatched).flatMap((hunk) => moveHunk(hunk, matches, shown)),
    unmatched: hunks.filter((hunk) => !isMatched(hunk)),
  };
}
