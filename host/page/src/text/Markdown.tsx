// Shows what somebody wrote. Every character is a text node's, in order, and no other text is added. So formatting can
// never change what is read or copied, and HTML is shown as it was typed.

import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';

import { highlighted } from './code';
import { anyOf } from './completion';
import { type Block, blocksOf, cellsOf, spansOf } from './pieces';

interface Props {
  text: string;
  /** The names to highlight where they follow an `@`. */
  mentions?: string[];
  tabIndex?: number;
}

/** Characters that have no shape, or that reorder the text around them. A line's end is not among them. */
// eslint-disable-next-line no-control-regex -- Finding control characters is the purpose of this pattern.
const UNSEEN = /([\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]|\r(?!\n|$))/;
/** A longer cell does not widen its column. */
const MAX_COLUMN_CHARS = 60;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;

export function marking(text: string, parts: string[]): ComponentChildren {
  if (!parts.length) return revealed(text);
  return text
    .split(new RegExp(`(${anyOf(parts)})`, 'iu'))
    .map((part, at) => (at % 2 ? <mark>{part}</mark> : revealed(part)));
}

/** The style sheet draws the code of each unseen character, so that the code is no part of the text. */
function revealed(text: string): ComponentChildren {
  return text.split(UNSEEN).map((part, at) => {
    if (at % 2 === 0) return part;
    return (
      <span class="control" data-code={`U+${part.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`}>
        {part}
      </span>
    );
  });
}

/** Lines the columns up by the cells' widths alone. A real table would be copied with tabs in place of its bars. */
function aligned(table: string, show: (cell: string) => ComponentChildren): ComponentChildren {
  const rows = table.split('\n').map(cellsOf);
  const widths: number[] = [];
  for (const cells of rows) {
    cells.forEach((cell, at) => {
      const width = Math.min(MAX_COLUMN_CHARS, [...cell.replace(WIDE, '..')].length);
      widths[at] = Math.max(widths[at] ?? 0, width);
    });
  }
  return rows.map((cells, row) => [
    row > 0 && '\n',
    cells.map((cell, at) => <span style={{ minWidth: `${widths[at]}ch` }}>{show(cell)}</span>),
  ]);
}

export function Markdown({ text, mentions = [], tabIndex }: Props): VNode {
  const blocks = useMemo(() => blocksOf(text), [text]);
  const marked = mentions.flatMap((name) => [`@${name}`, `＠${name}`]);
  const prose = (part: string): ComponentChildren =>
    spansOf(part).map(({ kind, text }) => {
      if (kind === 'plain') return marking(text, marked);
      if (kind === 'code') return <code>{revealed(text)}</code>;
      return (
        <a href={text} target="_blank" rel="noopener noreferrer" tabIndex={tabIndex}>
          {text}
        </a>
      );
    });
  const show = (block: Block): ComponentChildren => {
    if (block.kind === 'prose') return prose(block.text);
    if (block.kind === 'table') {
      return (
        <span class="table" tabIndex={tabIndex ?? 0}>
          {aligned(block.text, prose)}
        </span>
      );
    }
    return (
      <code class="fenced" tabIndex={tabIndex ?? 0}>
        <span class="fence">{revealed(block.opening)}</span>
        {highlighted(block.code, block.language, revealed)}
        <span class="fence">{revealed(block.closing)}</span>
      </code>
    );
  };
  return <div class="text">{blocks.map(show)}</div>;
}

/** A browser changes some white space as it copies, such as a no-break space. Within one text, this prevents that. */
export function copyExactly(event: ClipboardEvent): void {
  const selection = getSelection();
  if (!selection?.rangeCount || selection.isCollapsed || document.activeElement?.matches('input, textarea')) return;
  const range = selection.getRangeAt(0);
  const common = range.commonAncestorContainer;
  if (!(common instanceof Element ? common : common.parentElement)?.closest('.text')) return;
  event.clipboardData?.setData('text/plain', range.toString());
  event.preventDefault();
}
