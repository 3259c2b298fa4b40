const MAX_COMPLETIONS = 8;

export interface Completion {
  /** The position of the `@` in the text. */
  start: number;
  names: string[];
}

/**
 * Offers names for a mention that ends at the caret and begins a word. Japanese is written without spaces, so an `@`
 * after a Japanese letter also counts as beginning a word.
 */
export function completionAt(text: string, caret: number, names: string[]): Completion | undefined {
  const typed = /(?<![\w.+@/-])[@＠]([\p{L}\p{N}_.-]*)$/u.exec(text.slice(0, caret));
  if (!typed || /^[\w-]/.test(text.slice(caret))) return undefined;
  const fits = (name: string): boolean => name.toLowerCase().startsWith(typed[1]!.toLowerCase());
  const fitting = [...names, 'all'].filter(fits).sort((a, b) => Number(b === typed[1]) - Number(a === typed[1]));
  return fitting.length ? { start: typed.index, names: fitting.slice(0, MAX_COMPLETIONS) } : undefined;
}

/**
 * Whether the key belongs to an input method's composition. Safari ends the composition before it reports the Enter
 * that confirms it, so there only the key code 229 reveals this.
 */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

/** The mentions in a text's prose, as they were typed, without repeats. A member's name may have any characters. */
export function mentionsIn(text: string, names: string[]): string[] {
  if (!/[@＠]/.test(text)) return [];
  const prose = text.replace(/(`+)[^`]+\1/g, ' ');
  const word = String.raw`[\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)*`;
  const member = names.length ? String.raw`(?:${anyOf(names)})(?![\w-]|\.\w)|` : '';
  return [...new Set(prose.match(new RegExp(`(?<![a-z0-9])[@＠](?:${member}${word})`, 'giu')))];
}

/** A pattern that matches any of the texts, and the longest of them if several fit. */
export function anyOf(texts: string[]): string {
  const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return texts
    .toSorted((a, b) => b.length - a.length)
    .map(escaped)
    .join('|');
}
