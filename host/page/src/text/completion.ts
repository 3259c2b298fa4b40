const MAX_COMPLETIONS = 8;

export interface Completion {
  /** Of the `@`. */
  start: number;
  names: string[];
}

/** Only for a mention that ends at the caret and begins a word. Japanese has no spaces, so any of its letters ends one. */
export function completionAt(text: string, caret: number, names: string[]): Completion | undefined {
  const typed = /(?<![\w.+@/-])[@＠]([\p{L}\p{N}_-]*)$/u.exec(text.slice(0, caret));
  if (!typed || /^[\w-]/.test(text.slice(caret))) return undefined;
  const fits = (name: string): boolean =>
    /^[\p{L}\p{N}_-]+$/u.test(name) && name.toLowerCase().startsWith(typed[1]!.toLowerCase());
  const fitting = [...names, 'all'].filter(fits).sort((a, b) => Number(b === typed[1]) - Number(a === typed[1]));
  return fitting.length ? { start: typed.index, names: fitting.slice(0, MAX_COMPLETIONS) } : undefined;
}

/** Safari ends a composition before the Enter that confirms it, and then tells only by this code. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}
