// The lines that a draft quotes, and the comments between them.

import { Fragment, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';

import type { Room } from '../../server/types';
import { type Draft, withoutQuote } from '../../state/draft';
import { useStored } from '../../state/loading';
import { keyOf, type Quoted, quotesOf, readQuotes } from '../../state/quotes';
import { useStore } from '../../state/store';
import { Markdown } from '../../text/Markdown';

const NONE: Quoted = new Map();

export function useQuoted(room: Room, draft: Draft): Quoted {
  const { client } = useStore();
  const keys = quotesOf(draft).map(keyOf).join();
  const { value, reload } = useStored(room.name, () => readQuotes(client, room.name, draft));
  useEffect(() => void (keys && reload()), [keys]);
  return value ?? NONE;
}

interface Props {
  draft: Draft;
  quoted: Quoted;
  onChange: (change: Partial<Draft>) => void;
}

export function Quotes({ draft, quoted, onChange }: Props): VNode | null {
  const { quotes } = draft;
  const list = useRef<HTMLDivElement>(null);
  // The box below takes the comment on the last quote, so that quote must be the one in view.
  useLayoutEffect(() => list.current?.scrollTo(0, list.current.scrollHeight), [quotes?.length, quoted.size]);
  if (!quotes?.length) return null;
  return (
    <div class="quotes" ref={list}>
      {quotes.map((quote, at) => {
        const text = quoted.get(keyOf(quote));
        const comment = (before: string): void => onChange({ quotes: quotes.with(at, { ...quote, before }) });
        return (
          <Fragment key={at}>
            {(at > 0 || quote.before !== undefined) && (
              <textarea
                rows={quote.before?.split('\n').length ?? 1}
                aria-label={at ? `Comment on quote ${at}` : 'Words before the quotes'}
                placeholder={at ? 'Comment on these lines' : undefined}
                value={quote.before ?? ''}
                onInput={(event) => comment(event.currentTarget.value)}
              />
            )}
            <div class="quoted">
              {text ? (
                <Markdown text={text.trimEnd()} />
              ) : (
                <small>
                  {text === undefined ? `Lines of #${quote.seq}…` : `The lines of #${quote.seq} were erased.`}
                </small>
              )}
              <button
                type="button"
                class="quiet"
                aria-label={`Remove quote ${at + 1}`}
                onClick={() => onChange(withoutQuote(draft, at))}
              >
                ✕
              </button>
            </div>
          </Fragment>
        );
      })}
    </div>
  );
}
