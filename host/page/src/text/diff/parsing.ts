// Reads a diff. Models write diffs by hand, and often miscount the lines of a hunk. Libraries then either refuse the
// diff, or follow the count into the next file. So this goes by the lines themselves, and only checks the counts.

import { type File, type Hunk, indexed, linesOf, newFile, type Row } from './files';
import { nameInGitLine, nameInHeader, NO_FILE, unquoted } from './names';

export const OUTSIDE = 'Lines outside the diff';

const COUNTS = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const GIT_HEADER =
  /^(index|(?:new|deleted) file mode|(?:old|new) mode|(?:dis)?similarity index|(?:rename|copy) (?:from|to)) (.*)/s;
const KINDS: Record<string, Row['kind']> = { '+': 'add', '-': 'del', ' ': 'normal', '': 'normal' };
const SPECIAL_MODES: Record<string, string> = { 100755: 'executable', 120000: 'symbolic link', 160000: 'submodule' };

class Parser {
  readonly files: File[] = [];
  /** An approval covers these lines too, so they must not be hidden. */
  readonly outside: Row[] = [];
  private at = 0;

  constructor(private readonly lines: string[]) {
    while (this.at < lines.length) {
      if (this.line.startsWith('diff --git ') || this.isAtNames() || this.line.startsWith('@@ ')) this.readFile();
      else if (this.line === '') this.at++;
      else this.outside.push(this.take('normal'));
    }
  }

  private get line(): string {
    return this.lines[this.at] ?? '';
  }

  private take(kind: Row['kind'], text: string = this.line): Row {
    return { index: 0, kind, source: this.line, text, line: ++this.at };
  }

  /** Whether `---` and `+++` come next, or `+++` alone before a hunk. */
  private isAtNames(): boolean {
    const next = this.lines[this.at + 1] ?? '';
    return this.line.startsWith('--- ') ? next.startsWith('+++ ') : this.line.startsWith('+++ ') && COUNTS.test(next);
  }

  private readFile(): void {
    const file = newFile('');
    if (this.line.startsWith('diff --git ')) this.readGitHeader(file);
    if (this.isAtNames()) this.readNames(file);
    if (file.name === '') {
      file.name = 'Unnamed file';
      file.faults.push('No header says which file these changes are for.');
    }
    while (this.line.startsWith('@@')) this.readHunk(file);
    this.files.push(file);
  }

  private readGitHeader(file: File): void {
    file.name = nameInGitLine(this.line);
    const fields = new Map<string, string>();
    for (let field; this.at++, (field = GIT_HEADER.exec(this.line));) fields.set(field[1]!, unquoted(field[2]!));

    const special = (mode: string = ''): string[] => (SPECIAL_MODES[mode] ? [SPECIAL_MODES[mode]] : []);
    const [, oldBlob, newBlob, mode] = /^(\w+)\.\.(\w+) ?(\d*)/.exec(fields.get('index') ?? '') ?? [];
    if (oldBlob && newBlob) file.blobs = [oldBlob, newBlob];
    if (fields.has('new file mode')) file.remarks.push('new', ...special(fields.get('new file mode')));
    else if (fields.has('deleted file mode')) file.remarks.push('deleted');
    else if (mode !== '100755') file.remarks.push(...special(mode));
    if (fields.has('new mode')) file.remarks.push(`mode ${fields.get('old mode')} → ${fields.get('new mode')}`);
    file.name = fields.get('rename to') ?? fields.get('copy to') ?? file.name;
    file.oldName = fields.get('rename from');
    if (file.oldName) file.remarks.push(`was ${file.oldName}`);
    if (fields.has('copy from')) file.remarks.push(`copy of ${fields.get('copy from')}`);

    if (/^(Binary files .* differ|GIT binary patch)$/.test(this.line)) {
      file.remarks.push('binary, not shown');
      this.at++;
    }
  }

  private readNames(file: File): void {
    const from = this.line.startsWith('--- ') ? nameInHeader(this.lines[this.at++]!) : undefined;
    const to = nameInHeader(this.lines[this.at++]!);
    const name = to === NO_FILE ? (from ?? '') : to;
    if (file.name !== '' && file.name !== name) file.faults.push(`Its first header names another file, ${file.name}.`);
    const remark = from === NO_FILE ? 'new' : to === NO_FILE ? 'deleted' : undefined;
    if (remark && !file.remarks.includes(remark)) file.remarks.push(remark);
    if (!remark && from !== undefined && from !== to && !file.remarks.some((known) => known.endsWith(from))) {
      file.oldName = from;
      file.remarks.push(`was ${from}`);
    }
    file.name = name;
  }

  private readHunk(file: File): void {
    const heading = this.take('hunk');
    const counts = COUNTS.exec(heading.text);
    const [oldStart = 0, oldCount = 0, newStart = 0, newCount = 0] = (counts ?? []).slice(1).map((n) => Number(n ?? 1));
    const hunk: Hunk = { start: oldCount ? oldStart - 1 : oldStart, rows: [] };
    let [oldLines, newLines] = [0, 0];
    while (this.continuesHunk(counts !== null && oldLines >= oldCount && newLines >= newCount)) {
      const row = this.take(KINDS[this.line.charAt(0)]!, this.line.slice(1));
      if (counts && row.kind !== 'add') row.before = oldStart + oldLines++;
      if (counts && row.kind !== 'del') row.after = newStart + newLines++;
      row.lacksNewline = this.line.startsWith('\\ ');
      if (row.lacksNewline) this.at++;
      hunk.rows.push(row);
    }
    if (!counts) file.faults.push(`The hunk at line ${heading.line} of the diff has no line numbers.`);
    else if (oldLines !== oldCount || newLines !== newCount) {
      const [stated, found] = [`${oldCount} old and ${newCount} new lines`, `${oldLines} and ${newLines}`];
      file.faults.push(`The hunk at line ${heading.line} of the diff states ${stated}, but has ${found}.`);
    }
    file.hunks.push(hunk);
    for (const row of [heading, ...hunk.rows]) file.rows.push(row);
    while (this.line === '' && this.at < this.lines.length) this.at++;
  }

  private continuesHunk(isFull: boolean): boolean {
    if (this.at >= this.lines.length || !KINDS[this.line.charAt(0)]) return false;
    // `-- ` begins the signature of a patch that was sent by mail.
    if (isFull) return this.line !== '' && this.line !== '-- ' && !this.isAtNames();
    // A removed line may begin with `--` and an added one with `++`, but no hunk follows straight after those.
    return !(this.line.startsWith('--- ') && this.isAtNames() && this.lines[this.at + 2]?.startsWith('@@'));
  }
}

/** Returns the files of a diff, or `undefined` if the text is not a diff. */
export function asDiff(saved: string): File[] | undefined {
  // A diff saved on Windows ends every line with CRLF. In any other diff, a carriage return is part of the change.
  const text = /[^\r]\n/.test(saved) ? saved : saved.replaceAll('\r\n', '\n');
  const { files, outside } = new Parser(linesOf(text.replace(/^\ufeff/, '')));
  if (!files.some((file) => file.hunks.length || file.remarks.length)) return undefined;
  return indexed(outside.length ? [...files, newFile(OUTSIDE, outside)] : files);
}
