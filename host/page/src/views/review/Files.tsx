// The files of a diff. A person selects rows by clicking their numbers, or with the arrow keys.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import type { File } from '../../text/diff';
import { type Chosen, FileRows } from './Rows';

interface Props {
  files: File[];
  wraps: boolean;
  onQuote: (chosen: Chosen) => void;
}

function Changes({ file: { added, removed } }: { file: File }): VNode {
  return (
    <small>
      {added > 0 && <span class="added">+{added}</span>} {removed > 0 && <span class="removed">−{removed}</span>}
    </small>
  );
}

export function Files({ files, wraps, onQuote }: Props): VNode {
  const [ends, setEnds] = useState<{ first: number; last: number }>();
  const chosen: Chosen | undefined = ends && [Math.min(ends.first, ends.last), Math.max(ends.first, ends.last)];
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
    const [step, count] = [
      { ArrowUp: -1, ArrowDown: 1 }[event.key],
      files.reduce((sum, file) => sum + file.rows.length, 0),
    ];
    if (step) {
      const index = Math.max(0, Math.min(count - 1, ends ? ends.last + step : 0));
      choose(index, event.shiftKey);
      document.getElementById(`row-${index}`)?.scrollIntoView({ block: 'nearest' });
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
              <button title={file.name} onClick={() => document.getElementById(`file-${n}`)!.scrollIntoView()}>
                <span>{file.name}</span> <Changes file={file} />
              </button>
            </li>
          ))}
        </ul>
      )}
      <div
        class={wraps ? 'scroller rows wraps' : 'scroller rows'}
        role="listbox"
        aria-label="Lines; arrows choose, Enter quotes"
        aria-multiselectable
        aria-activedescendant={ends && `row-${ends.last}`}
        tabIndex={0}
        {...{ onClick, onKeyDown }}
      >
        {files.map((file, n) => (
          <div key={n} id={`file-${n}`} class="file" role="group" aria-labelledby={`file-name-${n}`}>
            <p id={`file-name-${n}`} class="file-name" role="presentation">
              <b>{file.name}</b> <small>{file.remark}</small> <Changes file={file} />
            </p>
            <FileRows file={file} chosen={chosen} />
          </div>
        ))}
      </div>
      {count && (
        <button class="primary quote" onClick={quote}>
          Quote {count} {count > 1 ? 'lines' : 'line'} in a reply
        </button>
      )}
    </div>
  );
}
