// Parses an attachment that is a diff into files, each with numbered rows.

import parseDiff from 'parse-diff';

export interface Row {
  /** The row's position, counted across all the files of the diff. */
  index: number;
  kind: 'add' | 'del' | 'normal' | 'hunk';
  /** The line exactly as it is in the attachment. */
  source: string;
  text: string;
  before?: number;
  after?: number;
}

export interface File {
  name: string;
  remark?: string;
  added: number;
  removed: number;
  rows: Row[];
}

/** Matches the header lines of a file in a diff. They get no rows, because the file's heading replaces them. */
const HEADER =
  /^(\ufeff?diff |\ufeff--- |index |--- |\+\+\+ |(new|deleted) file mode |(old|new) mode |similarity index |rename (from|to) |$)/;

function linesOf(text: string): string[] {
  return text.replace(/\n$/, '').split('\n');
}

export function asPlain(name: string, text: string): File[] {
  const rows = linesOf(text).map((line, index): Row => ({
    index,
    kind: 'normal',
    source: line,
    text: line,
    after: index + 1,
  }));
  return [{ name, added: 0, removed: 0, rows }];
}

function rowsOf({ content, changes }: parseDiff.Chunk): Omit<Row, 'index'>[] {
  const row = (change: parseDiff.Change): Omit<Row, 'index'> => {
    const source = change.content;
    if (source.startsWith('\\')) return { kind: 'hunk', source, text: source };
    const line = { kind: change.type, source, text: source.slice(1) };
    if (change.type === 'normal') return { ...line, before: change.ln1, after: change.ln2 };
    return change.type === 'add' ? { ...line, after: change.ln } : { ...line, before: change.ln };
  };
  return [{ kind: 'hunk', source: content, text: content }, ...changes.map(row)];
}

function remarkOn(file: parseDiff.File): string | undefined {
  if (file.from === '/dev/null') return 'new';
  if (file.to === '/dev/null') return 'deleted';
  const renamed = file.from !== file.to && `was ${file.from}`;
  const mode = file.oldMode !== file.newMode && `mode ${file.oldMode} → ${file.newMode}`;
  return [renamed, mode].filter(Boolean).join(', ');
}

/** The lines of the text that no row shows. An approval covers these lines too, so they must not be hidden. */
function leftOut(text: string, files: File[]): string[] {
  const shown = files.flatMap((file) => file.rows);
  let next = 0;
  return linesOf(text).filter((line) => {
    const isShown = line === shown[next]?.source;
    if (isShown) next++;
    return !isShown && !HEADER.test(line);
  });
}

/** Returns the files of a diff, or `undefined` if the text is not a diff. */
export function asDiff(saved: string): File[] | undefined {
  // A diff saved on Windows ends every line with CRLF. In any other diff, a carriage return is part of the change.
  const text = /[^\r]\n/.test(saved) ? saved : saved.replaceAll('\r\n', '\n');
  let index = 0;
  let parsed: parseDiff.File[];
  try {
    parsed = parseDiff(text.replace(/^\ufeff/, ''));
  } catch {
    return undefined;
  }
  if (!parsed.some((file) => file.chunks.length || remarkOn(file))) return undefined;
  const numbered = (rows: Omit<Row, 'index'>[]): Row[] => rows.map((row) => ({ ...row, index: index++ }));
  const files = parsed.map((file): File => {
    const name = (file.to === '/dev/null' ? file.from : file.to) ?? 'unnamed';
    return {
      name,
      remark: remarkOn(file),
      added: file.additions,
      removed: file.deletions,
      rows: numbered(file.chunks.flatMap(rowsOf)),
    };
  });
  const rest = numbered(leftOut(text, files).map((line) => ({ kind: 'normal', source: line, text: line })));
  return rest.length ? [...files, { name: 'Lines outside the diff', added: 0, removed: 0, rows: rest }] : files;
}

/** Markdown that quotes the rows from one index to another, under their files' names. */
export function quote(files: File[], from: number, to: number): string {
  const quoted = files.flatMap(({ name, rows }) => {
    const chosen = rows.filter(({ index }) => from <= index && index <= to);
    const numbers = chosen.flatMap((row) => row.after ?? []);
    const [first, last] = numbers.length ? [numbers[0], numbers.at(-1)] : [chosen[0]?.before, chosen.at(-1)?.before];
    const code = chosen.map((row) => row.source.replace(/\r$/, '')).join('\n');
    const fence = '`'.repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
    const place = first === undefined ? '' : `:${first}${last === first ? '' : `-${last}`}`;
    const language = rows.some((row) => row.kind === 'hunk') ? 'diff' : '';
    return chosen.length ? `\`${name}${place}\`\n${fence}${language}\n${code}\n${fence}\n` : [];
  });
  return quoted.join('');
}
