// The files of a diff. A person selects rows by clicking their numbers, or with the arrow keys.

import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';

import type { File, Row } from '../../text/diff/files';
import { Literal } from './Literal';
import { type Chosen, FileRows } from './Rows';
import { bringTo, firstInView, offsetOf, stopJump } from './scrolling';

interface Props {
  files: File[];
  wraps: boolean;
  /** A line of the attachment to go to and select. A new object asks for that again. */
  wanted?: { line: number };
  onQuote: (chosen: Chosen) => void;
}

function Changes({ file: { rows } }: { file: File }): VNode {
  const count = (kind: Row['kind']): number => rows.filter((row) => row.kind === kind).length;
  const [added, removed] = useMemo(() => [count('add'), count('del')], [rows]);
  return (
    <small>
      {added > 0 && <span class="added">+{added}</span>} {removed > 0 && <span class="removed">−{removed}</span>}
    </small>
  );
}

export function Files({ files, wraps, wanted, onQuote }: Props): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => files.flatMap((file) => file.rows), [files]);
  const [ends, setEnds] = useState<{ first: number; last: number }>();
  const chosen: Chosen | undefined = ends && [Math.min(ends.first, ends.last), Math.max(ends.first, ends.last)];
  const element = (index: number): Element => scroller.current!.querySelector(`#row-${index}`)!;

  // This is measured while the old rows are still on the screen.
  const place = useMemo(() => {
    const top = scroller.current?.scrollTop ? firstInView(scroller.current) : undefined;
    return top && { index: top.dataset.index, line: top.dataset.line, offset: offsetOf(scroller.current!, top) };
  }, [files, wraps]);
  useLayoutEffect(() => {
    if (!place) return;
    const row = place.line ? rows.find(({ line }) => line! >= Number(place.line)) : rows[Number(place.index)];
    if (row) bringTo(scroller.current!, element(row.index), place.offset);
  }, [place]);
  useLayoutEffect(() => setEnds(undefined), [files]);
  const reached = useRef<typeof wanted>(undefined);
  useLayoutEffect(() => {
    const row = wanted && wanted !== reached.current && rows.find(({ line }) => line === wanted.line);
    if (!row) return;
    reached.current = wanted;
    setEnds({ first: row.index, last: row.index });
    bringTo(scroller.current!, element(row.index), scroller.current!.clientHeight / 3);
  }, [wanted, files]);

  const choose = (index: number, extends_: boolean): void =>
    setEnds({ first: extends_ && ends ? ends.first : index, last: index });
  const quote = (): void => {
    if (chosen) onQuote(chosen);
    setEnds(undefined);
  };
  const onClick = (event: MouseEvent): void => {
    const row = (event.target as HTMLElement).closest('.numbers')?.parentElement;
    if (!row) return;
    const index = Number(row.dataset.index);
    // A touch screen has no Shift key, so there a second tap sets the end of the range.
    const isSecondTap = matchMedia('(pointer: coarse)').matches && ends?.first === ends?.last;
    if (ends?.first === index && ends.last === index) setEnds(undefined);
    else choose(index, event.shiftKey || isSecondTap);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step && rows.length) {
      stopJump(scroller.current!);
      // After scrolling away from the selection, the arrows go on from what is in view.
      const offset = ends ? offsetOf(scroller.current!, element(ends.last)) : -1;
      const goesOn = ends && (event.shiftKey || (offset >= 0 && offset < scroller.current!.clientHeight));
      const next = goesOn ? ends.last + step : Number(firstInView(scroller.current!)?.dataset.index ?? 0);
      const index = Math.max(0, Math.min(rows.length - 1, next));
      choose(index, event.shiftKey);
      element(index).scrollIntoView({ block: 'nearest' });
    } else if (ends && event.key === 'Enter') quote();
    else if (ends && event.key === 'Escape') setEnds(undefined);
    else return;
    event.preventDefault();
  };
  const count = chosen && chosen[1] - chosen[0] + 1;
  return (
    <div class="files">
      {files.length > 1 && (
        <ul class="file-list" aria-label="Files">
          {files.map((file, n) => (
            <li key={n}>
              <button title={file.name} onClick={() => bringTo(scroller.current!, scroller.current!.children[n]!, 0)}>
                <span>
                  <Literal text={file.name} />
                </span>{' '}
                <Changes file={file} />
              </button>
            </li>
          ))}
        </ul>
      )}
      <div
        class={wraps ? 'scroller rows wraps' : 'scroller rows'}
        ref={scroller}
        onWheel={() => stopJump(scroller.current!)}
        role="listbox"
        aria-label="Lines; arrows choose, Enter quotes"
        aria-multiselectable
        aria-activedescendant={ends && `row-${ends.last}`}
        tabIndex={0}
        {...{ onClick, onKeyDown }}
      >
        {files.map((file, n) => (
          <div key={n} class="file" role="group" aria-labelledby={`file-name-${n}`}>
            <p id={`file-name-${n}`} class="file-name" role="presentation">
              <b>
                <Literal text={file.name} />
              </b>{' '}
              <small>
                <Literal text={file.remarks.join(', ')} />
              </small>{' '}
              <Changes file={file} />
            </p>
            {file.faults.map((fault) => (
              <p class="caution">
                <Literal text={fault} />
              </p>
            ))}
            <FileRows file={file} chosen={chosen} />
          </div>
        ))}
      </div>
      {count && (
        <button class="primary quote" onClick={quote}>
          Quote {count} {count > 1 ? 'lines' : 'line'}
        </button>
      )}
    </div>
  );
}
