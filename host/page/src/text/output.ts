// Shows what a command has printed. The server has removed the escape sequences.

import { inOrder } from './code';

/** The page keeps this much of the end. */
const MAX_CHARS = 200_000;
const CONTROLS = /[^\P{Cc}\n\t]/gu;

/** Adds more output. As in a terminal, what follows a carriage return replaces its line, so a progress bar stays one. */
export function appended(text: string, more: string): string {
  const lineStart = text.lastIndexOf('\n') + 1;
  const lines = (text.slice(lineStart) + more).split('\n').map((line) => {
    const last = line.split('\r').findLast(Boolean) ?? '';
    return line.endsWith('\r') ? `${last}\r` : last;
  });
  return (text.slice(0, lineStart) + lines.join('\n')).slice(-MAX_CHARS);
}

export function printable(text: string): string {
  return inOrder(text.replace(CONTROLS, ''));
}
