import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import type { Message, Page } from '../server/types';
import { useLoaded } from '../state/loading';
import { Problem, Progress } from './parts';

interface Props {
  load: (previous?: Page) => Promise<Page>;
  version?: unknown;
  previous?: Page;
  children: (message: Message) => VNode;
}

/** A page of messages, and after it either the next page or a button that asks for it. */
export function Paged(props: Props): VNode {
  const { load, version, previous, children } = props;
  const [loaded, [wantsMore, setWantsMore]] = [useLoaded(() => load(previous), version), useState(false)];
  const page = loaded.value;
  return (
    <>
      {page?.messages.map(children)}
      <Progress of={loaded} />
      {!previous && <Problem text={page?.warning} />}
      {page?.messages.length === 0 && !previous && <p class="empty">Nothing found.</p>}
      {page?.hasMore && !wantsMore && (
        <button class="button more" onClick={() => setWantsMore(true)}>
          Show more
        </button>
      )}
      {page?.hasMore && wantsMore && <Paged key={page.cursor} {...props} previous={page} />}
    </>
  );
}
