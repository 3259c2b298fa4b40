import { signal } from '@preact/signals';
import type { RootContent } from 'hast';
import type { ComponentChildren } from 'preact';

import type { lowlight } from './highlight';

/** Colouring takes more than linear time on some texts. */
const MAX_COLOURED_CHARS = 20_000;
/** They reorder what follows, so code could read as other than it runs. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

const highlighter = signal<typeof lowlight | undefined>(undefined);
let loading: Promise<unknown> | undefined;

function nodes(children: RootContent[]): ComponentChildren {
  return children.map((node) => {
    if (node.type !== 'element') return node.type === 'text' && node.value;
    return <span class={(node.properties.className as string[]).join(' ')}>{nodes(node.children)}</span>;
  });
}

/** Plain until the colours have loaded. `language` is a name or a file's extension. */
export function coloured(code: string, language: string | undefined): ComponentChildren {
  const text = code.replace(REORDERING, (mark) => `<U+${mark.charCodeAt(0).toString(16).toUpperCase()}>`);
  if (!language || text.length > MAX_COLOURED_CHARS) return text;
  loading ??= import('./highlight.js').then(({ lowlight }) => (highlighter.value = lowlight)).catch(() => {});
  return highlighter.value?.registered(language) ? nodes(highlighter.value.highlight(language, text).children) : text;
}
