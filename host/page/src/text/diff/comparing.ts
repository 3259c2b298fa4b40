// What has changed from one version of a task to another, given only the diff of each.
//
// Together the two diffs show every line of the old file that either changes. So those parts of the file can be
// rebuilt as each version leaves them, and compared.

import { asPlain, type File, indexed, newFile, type Row } from './files';
import { asDiff, OUTSIDE } from './parsing';
import { agree, common, isOld, moveOnto, place, type Placed } from './placing';

const CONTEXT_LINES = 3;
const SIGNS = { add: '+', del: '-', normal: ' ', hunk: '' };

/** A line of the file as one version leaves it. */
interface Line extends Placed {
  row: Row;
  number?: number;
}

/** Unbroken lines of the file, in each version. */
type Stretch = [earlier: Line[], later: Line[]];

/** Applies a diff to the old lines that it shows and that the `other` diff shows. */
function apply(own: Placed[], other: Placed[], knowsNumbers: boolean): Line[] {
  const shown = new Set(own.filter(isOld).map((line) => line.at));
  const untouched = new Set(other.filter((line) => isOld(line) && !shown.has(line.at)));
  const lines: Line[] = [];
  let shift = 0;
  for (const line of [...own, ...untouched].sort((a, b) => a.at - b.at)) {
    const { row } = line;
    if (!row) continue;
    if (untouched.has(line)) lines.push({ ...line, row, number: knowsNumbers ? line.at + shift : undefined });
    else if (row.kind !== 'del') lines.push({ ...line, row, number: row.after });
    if (!untouched.has(line)) shift += Number(row.kind === 'add') - Number(row.kind === 'del');
  }
  return lines;
}

/** Cuts the file wherever neither diff shows its lines. */
function stretchesOf(earlier: Placed[], later: Placed[], knowsNumbers: boolean): Stretch[] {
  const stretches: Stretch[] = [];
  const stretchAt = new Map<number, Stretch>();
  let last = -Infinity;
  for (const at of [...earlier, ...later].map((line) => line.at).sort((a, b) => a - b)) {
    if (at > Math.floor(last) + 1) stretches.push([[], []]);
    stretchAt.set(at, stretches.at(-1)!);
    last = at;
  }
  for (const line of apply(earlier, later, knowsNumbers)) stretchAt.get(line.at)![0].push(line);
  for (const line of apply(later, earlier, knowsNumbers)) stretchAt.get(line.at)![1].push(line);
  return stretches;
}

function rowOf(kind: Row['kind'], { row }: Line, before?: number, after?: number): Row {
  return {
    index: 0,
    kind,
    source: SIGNS[kind] + row.text,
    text: row.text,
    lacksNewline: row.lacksNewline,
    before,
    after,
  };
}

function compareStretch([earlier, later]: Stretch): Row[] {
  // What the team's branch has added, and the task has kept, is no change on whichever side of the task's lines it is.
  const teams = new Set(later.filter((line) => line.isTeams).map((line) => line.at));
  const olds = earlier.filter((line) => !teams.has(line.at));
  const partners = new Map(
    common(
      later.filter((line) => !line.isTeams),
      olds,
    ),
  );
  const kept = new Set(partners.values());
  const rows: Row[] = [];
  let next = 0;
  const takeRemoved = (): void => {
    for (let old; (old = olds[next]) && !kept.has(old); next++) rows.push(rowOf('del', old, old.number));
  };
  takeRemoved();
  for (const line of later) {
    const before = partners.has(line) ? olds[next++]!.number : undefined;
    rows.push(rowOf(partners.has(line) || line.isTeams ? 'normal' : 'add', line, before, line.number));
    takeRemoved();
  }
  return rows;
}

/** Keeps the changes with a few lines around them, and puts a heading over each run. */
function aroundChanges(rows: Row[]): Row[] {
  const isShown = rows.map((_, at) =>
    rows.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some((row) => row.kind !== 'normal'),
  );
  return rows.flatMap((row, at): Row[] => {
    if (!isShown[at]) return [];
    return isShown[at - 1] ? [row] : [{ index: 0, kind: 'hunk', source: '@@', text: '⋯' }, row];
  });
}

function compareFile(earlier: File | undefined, later: File | undefined): File[] {
  const [oldLines, newLines] = [place(earlier), place(later)];
  const isSame = (side: 0 | 1): boolean | undefined => {
    const [one, other] = [earlier?.blobs?.[side], later?.blobs?.[side]];
    // Git shortens ids less as a repository grows.
    return one && other ? one.startsWith(other) || other.startsWith(one) : undefined;
  };
  const hasSameStart = isSame(0) ?? agree(oldLines, newLines);
  const { moved, unmatched } = hasSameStart ? { moved: oldLines, unmatched: [] } : moveOnto(oldLines, newLines);
  const stretches = [
    ...stretchesOf(moved, newLines, hasSameStart),
    ...unmatched.flatMap((hunk) => stretchesOf(hunk, [], false)),
  ];
  const rows = isSame(1) ? [] : stretches.flatMap((stretch) => aroundChanges(compareStretch(stretch)));

  const file = newFile((later ?? earlier)!.name, rows);
  const [before, now] = [earlier?.remarks ?? [], later?.remarks ?? []];
  if (!later) file.remarks.push(before.includes('new') ? 'no longer added' : 'no longer changed');
  else {
    file.remarks.push(...now.filter((remark) => !before.includes(remark)));
    file.remarks.push(...before.filter((remark) => !now.includes(remark)).map((remark) => `no longer: ${remark}`));
    if (earlier && earlier.name !== later.name) file.remarks.push(`was ${earlier.name} when it was reviewed`);
    if (!later.hunks.length && isSame(1) === false) file.remarks.push('its content has changed');
  }
  if (!rows.length && !file.remarks.length) return [];
  if (!hasSameStart) file.remarks.push("without what has come from the team's branch");
  return [file];
}

/** Lets text that is no diff be compared, as if it were a new file. */
function asAddition(file: File): File {
  return { ...file, hunks: [{ start: 0, rows: file.rows.map((row) => ({ ...row, kind: 'add' })) }] };
}

/** The files by their names in the old tree. `undefined` unless the text is a sound diff. */
function byOldName(text: string): Map<string, File> | undefined {
  const files = asDiff(text);
  if (!files || files.some((file) => file.faults.length)) return undefined;
  const named = new Map<string, File>();
  for (const file of files) {
    let key = file.oldName ?? file.name;
    // Git shows a file that has become a link as two files of one name.
    while (named.has(key)) key += '\0';
    named.set(key, file.name === OUTSIDE ? asAddition(file) : file);
  }
  return named;
}

export function changesBetween(earlierText: string, laterText: string): File[] {
  const [earlier, later] = [byOldName(earlierText), byOldName(laterText)];
  if (earlier && later) {
    const names = new Set([...later.keys(), ...earlier.keys()]);
    return indexed([...names].flatMap((name) => compareFile(earlier.get(name), later.get(name))));
  }
  const whole = (text: string): File => asAddition(asPlain('The two texts, since one is no sound diff', text)[0]!);
  return indexed(compareFile(whole(earlierText), whole(laterText)));
}
