import { signal } from '@preact/signals';
import type { RootContent } from 'hast';
import type { ComponentChildren } from 'preact';

import type { lowlight } from './highlight';

/** Longer code is left plain, because colouring takes more than linear time on some texts. */
const MAX_COLOURED_CHARS = 20_000;
/** These characters change the direction of text, so they could make code look different from what it does. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

const highlighter = signal<typeof lowlight | undefined>(undefined);
let loading: Promise<unknown> | undefined;

type Show = (text: string) => ComponentChildren;

function nodes(children: RootContent[], show: Show): ComponentChildren {
  return children.map((node) => {
    if (node.type !== 'element') return node.type === 'text' && show(node.value);
    return <span class={(node.properties.className as string[]).join(' ')}>{nodes(node.children, show)}</span>;
  });
}

/** Returns plain text until the highlighter has loaded. `language` is a language's name or a file's extension. */
export function highlighted(text: string, language: string | undefined, show: Show): ComponentChildren {
  if (!language || text.length > MAX_COLOURED_CHARS) return show(text);
  loading ??= import('./highlight.js').then(({ lowlight }) => (highlighter.value = lowlight)).catch(() => {});
  if (!highlighter.value?.registered(language)) return show(text);
  return nodes(highlighter.value.highlight(language, text).children, show);
}

/** Writes out the characters that would reorder a text. */
export function inOrder(text: string): string {
  return text.replace(REORDERING, (mark) => `<U+${mark.charCodeAt(0).toString(16).toUpperCase()}>`);
}

/** Colours a line of an attachment. */
export function coloured(code: string, language: string | undefined): ComponentChildren {
  return highlighted(inOrder(code), language, (part) => part);
}
