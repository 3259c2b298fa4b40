import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';

import type { File, Row } from '../../text/diff/files';
import { Literal } from './Literal';

/** Rows are coloured and redrawn in blocks of this many. */
const BLOCK = 100;
const SIGNS = { add: '+', del: '−', normal: '\u00a0', hunk: '\u00a0' };

/** The indexes of the first and the last chosen row. */
export type Chosen = [from: number, to: number];

/** How a line ends, unless that is with a plain newline. */
function endOf({ text, lacksNewline }: Row): string | undefined {
  if (lacksNewline) return text.endsWith('\r') ? 'CR, no newline' : 'no newline';
  return text.endsWith('\r') ? 'CRLF' : undefined;
}

function Block({ rows, language, chosen }: { rows: Row[]; language?: string; chosen?: Chosen }): VNode {
  const [block, [wasInView, setWasInView]] = [useRef<HTMLDivElement>(null), useState(false)];
  useEffect(() => {
    const watcher = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setWasInView(true),
    );
    watcher.observe(block.current!);
    return () => watcher.disconnect();
  }, []);
  return (
    <div class="block" ref={block} style={{ '--rows': rows.length }}>
      {rows.map((row) => {
        const { index, kind, line, before, after } = row;
        const text = row.text.replace(/\r$/, '');
        const isChosen = chosen !== undefined && chosen[0] <= index && index <= chosen[1];
        return (
          <div
            key={index}
            class={`row ${kind}`}
            id={`row-${index}`}
            data-index={index}
            data-line={line}
            role="option"
            aria-selected={isChosen}
          >
            <span class="numbers">
              <span>{before}</span>
              <span>{after}</span>
              {SIGNS[kind]}
            </span>
            <code data-end={endOf(row)}>
              <Literal text={text} language={wasInView && kind !== 'hunk' ? language : undefined} />
            </code>
          </div>
        );
      })}
    </div>
  );
}

function UnchangedBlock({ rows, language, chosen }: Parameters<typeof Block>[0]): VNode {
  const own = chosen && chosen[0] <= rows.at(-1)!.index && rows[0]!.index <= chosen[1] ? chosen : undefined;
  return useMemo(() => <Block rows={rows} language={language} chosen={own} />, [rows, own?.[0], own?.[1]]);
}

export function FileRows({ file: { name, rows }, chosen }: { file: File; chosen?: Chosen }): VNode {
  const blocks = useMemo(
    () => Array.from({ length: Math.ceil(rows.length / BLOCK) }, (_, n) => rows.slice(n * BLOCK, (n + 1) * BLOCK)),
    [rows],
  );
  return (
    <>
      {blocks.map((block, n) => (
        <UnchangedBlock key={n} rows={block} language={/\.(\w+)$/.exec(name)?.[1]} chosen={chosen} />
      ))}
    </>
  );
}
