// The names of files in a diff's headers.

export const NO_FILE = '/dev/null';

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;

/** Git puts an unusual name in quotes, with C's escapes, and the bytes of its UTF-8 in octal. */
export function unquoted(name: string): string {
  if (!new RegExp(`^${QUOTED}$`).test(name)) return name;
  const unescape = (whole: string, octals?: string, letter: string = ''): string => {
    if (!octals) return ESCAPES[letter] ?? letter;
    const bytes = Uint8Array.from(octals.slice(1).split('\\'), (digits) => parseInt(digits, 8));
    try {
      return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
    } catch {
      return whole;
    }
  };
  return name.slice(1, -1).replace(/((?:\\[0-7]{3})+)|\\(.)/g, unescape);
}

/** The name after `---` or `+++`. A tab ends it, and may be followed by a date. */
export function nameInHeader(line: string): string {
  return unquoted(line.slice('--- '.length).split('\t')[0]!).replace(/^[ab]\//, '');
}

/** The name after `diff --git`, which has it twice. Those of a renamed file differ, and later lines give them. */
export function nameInGitLine(line: string): string {
  const both = line.slice('diff --git '.length);
  return unquoted(both.slice(Math.ceil(both.length / 2))).replace(/^b\//, '');
}
