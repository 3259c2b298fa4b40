// An attachment's lines, with the buttons that change how they are shown.

import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';

import type { Attachment } from '../../server/types';
import type { Place } from '../../state/drafts';
import { revisits, route } from '../../state/route';
import { useStore } from '../../state/store';
import { changesBetween } from '../../text/diff/comparing';
import { asPlain } from '../../text/diff/files';
import { asDiff } from '../../text/diff/parsing';
import { Files } from './Files';
import type { Chosen } from './Rows';

interface Props {
  seq: number;
  attachment: Attachment;
  /** If present, only the changes since this earlier diff are shown. */
  since?: { seq: number; attachment: Attachment };
  /** The draft that quoted lines go into. */
  place: Place;
  children?: ComponentChildren;
}

function download({ name, text }: Attachment): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function Reader({ seq, attachment, since, place, children }: Props): VNode {
  const store = useStore();
  const { name, text, sha256 } = attachment;
  const [wraps, setWraps] = useState(true);
  const [isRaw, setIsRaw] = useState(false);
  const diff = useMemo(
    () => (since ? changesBetween(since.attachment.text, text) : asDiff(text)),
    [sha256, since?.attachment.sha256],
  );
  const files = useMemo(() => (!isRaw && diff) || asPlain(name, text), [sha256, diff, isRaw]);

  // A search hit names a line, which may be a header that only the raw text has as a row.
  const line = Number(route.value.line) || undefined;
  const wanted = useMemo(() => line && { line }, [line, revisits.value]);
  useLayoutEffect(() => {
    if (line && diff) setIsRaw(!diff.some((file) => file.rows.some((row) => row.line === line)));
  }, [wanted]);

  const onQuote = ([from, to]: Chosen): void =>
    store.drafts.quote(place, { seq, sha256, from, to, isRaw, sinceSeq: since?.seq });
  return (
    <>
      <div class="buttons reader-tools">
        {children}
        <button class="button" aria-pressed={wraps} onClick={() => setWraps(!wraps)}>
          Wrap
        </button>
        {diff && !since && (
          <button class="button" aria-pressed={isRaw} onClick={() => setIsRaw(!isRaw)}>
            Raw
          </button>
        )}
        <button class="button" onClick={() => download(attachment)}>
          Download
        </button>
      </div>
      {diff?.some((file) => file.faults.length) && (
        <p class="banner" role="alert">
          This diff is malformed. Git may refuse it, or apply other changes than are shown here.
        </p>
      )}
      {files.length ? (
        <Files files={files} wraps={wraps} wanted={wanted || undefined} onQuote={onQuote} />
      ) : (
        <p class="scroller empty">The task’s own changes are the same as at that review.</p>
      )}
    </>
  );
}
