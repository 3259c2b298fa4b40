// Cuts a text into the pieces that are formatted differently. It only cuts: the pieces' texts, joined, are always the
// whole text, with its backticks, brackets and bars. Agents write globs, paths and arithmetic far more often than they
// mean emphasis, so nothing else of Markdown is read. Each step takes linear time.

export type Block =
  | { kind: 'prose'; text: string }
  | { kind: 'table'; text: string }
  | { kind: 'fenced'; opening: string; code: string; closing: string; language?: string };

export interface Span {
  kind: 'plain' | 'code' | 'link';
  text: string;
}

const FENCE = /^[ \t]*(`{3,}|~{3,}(?!~))([^`]*)$/;
const TABLE_RULE = /^[ \t|:-]+\r?$/;
/** An address ends at anything but printable ASCII, because Japanese prose follows it without a space. */
const ADDRESS = /\b(?:https?:\/\/|mailto:)[\w[][!#-;=?-_a-~]*/gi;

function closes(line: string, fence: string): boolean {
  const mark = line.trim();
  return mark.length >= fence.length && mark === fence[0]!.repeat(mark.length);
}

function beginsTable(line: string, next: string = ''): boolean {
  return line.includes('|') && next.includes('|') && next.includes('-') && TABLE_RULE.test(next);
}

/** The line breaks before and after a table or a fenced block belong to the prose around it. */
export function blocksOf(text: string): Block[] {
  const lines = text.split('\n');
  const blocks: Block[] = [];
  let prose = '';
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const line = lines[start]!;
    const [, fence, info = ''] = FENCE.exec(line) ?? [];
    if (start > 0) prose += '\n';
    let block: Block;
    if (fence) {
      while (end < lines.length && !closes(lines[end]!, fence)) end++;
      const code = lines.slice(start + 1, end).map((one) => `\n${one}`);
      const closing = end < lines.length ? `\n${lines[end++]}` : '';
      block = { kind: 'fenced', opening: line, code: code.join(''), closing, language: /\S+/.exec(info)?.[0] };
    } else if (beginsTable(line, lines[end])) {
      while (lines[end]?.includes('|')) end++;
      block = { kind: 'table', text: lines.slice(start, end).join('\n') };
    } else {
      prose += line;
      continue;
    }
    blocks.push({ kind: 'prose', text: prose }, block);
    prose = '';
  }
  return [...blocks, { kind: 'prose', text: prose }];
}

/** The length of an address without the punctuation of the sentence, or the brackets, around it. */
function addressLength(text: string): number {
  let depth = 0;
  let end = 0;
  for (; end < text.length && depth >= 0; end++) {
    if ('(['.includes(text[end]!)) depth++;
    else if (')]'.includes(text[end]!)) depth--;
  }
  if (depth < 0) end--;
  while (".,:;!?'*".includes(text[end - 1]!)) end--;
  return end;
}

function withLinks(text: string): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (const found of text.matchAll(ADDRESS)) {
    const address = found[0].slice(0, addressLength(found[0]));
    spans.push({ kind: 'plain', text: text.slice(done, found.index) }, { kind: 'link', text: address });
    done = found.index + address.length;
  }
  return [...spans, { kind: 'plain', text: text.slice(done) }];
}

/** Code reaches from a run of backticks to the next run of that length in the same line. */
export function spansOf(text: string): Span[] {
  return text.split(/(?<=\n)/).flatMap((line) => {
    const parts = line.split(/(`+)/);
    const lastOf = new Map(parts.map((part, at) => [part, at]));
    const spans: Span[] = [];
    for (let at = 0; at < parts.length; at++) {
      const part = parts[at]!;
      if (part.startsWith('`') && lastOf.get(part)! > at) {
        const end = parts.indexOf(part, at + 1);
        spans.push({ kind: 'code', text: parts.slice(at, end + 1).join('') });
        at = end;
      } else withLinks(part).forEach((span) => spans.push(span));
    }
    return spans;
  });
}

/** The cells of a table's row. Each begins with the bar before it. */
export function cellsOf(row: string): string[] {
  return row.split(/(?<!\\)(?=\|)/);
}
