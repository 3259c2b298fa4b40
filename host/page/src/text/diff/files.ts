// An attachment as the page shows it: files, each with numbered rows.

export interface Row {
  /** The row's position, counted across all the files. */
  index: number;
  kind: 'add' | 'del' | 'normal' | 'hunk';
  /** The line exactly as it is in the attachment. */
  source: string;
  text: string;
  /** The number of that line in the attachment, if it is one of its lines. */
  line?: number;
  /** The numbers of the line in the old and in the new file. */
  before?: number;
  after?: number;
  /** Whether the line ends its file without a newline. */
  lacksNewline?: boolean;
}

export interface Hunk {
  /** How many lines of the old file come before it. */
  start: number;
  /** Without its heading. */
  rows: Row[];
}

export interface File {
  name: string;
  /** What else has happened to it, such as "new" or "mode 100644 → 100755". */
  remarks: string[];
  /** What is wrong with its part of the diff. */
  faults: string[];
  rows: Row[];
  hunks: Hunk[];
  oldName?: string;
  /** Git's ids of its old and its new content. */
  blobs?: [string, string];
}

export function newFile(name: string, rows: Row[] = []): File {
  return { name, remarks: [], faults: [], rows, hunks: [] };
}

/** Gives each row its `index`. */
export function indexed(files: File[]): File[] {
  files.flatMap((file) => file.rows).forEach((row, index) => (row.index = index));
  return files;
}

export function linesOf(text: string): string[] {
  return text.replace(/\n$/, '').split('\n');
}

export function asPlain(name: string, text: string): File[] {
  const row = (source: string, index: number): Row => {
    return { index, kind: 'normal', source, text: source, line: index + 1, after: index + 1 };
  };
  return [newFile(name, linesOf(text).map(row))];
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
