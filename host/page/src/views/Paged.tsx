import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';

import type { Message, Page } from '../server/types';
import { useLive } from '../state/loading';
import { Problem, Progress } from './parts';

interface Props {
  /** The room that the messages are from. Leave it out if they can be from any. */
  roomName?: string;
  load: (previous?: Page) => Promise<Page>;
  children: (message: Message) => VNode;
}

/** Pages of messages, and after them a button that asks for the next. */
export function Paged({ roomName, load, children }: Props): VNode {
  const wanted = useRef(1);
  const loaded = useLive(roomName, async () => {
    const pages = [await load()];
    while (pages.length < wanted.current && pages.at(-1)!.hasMore) pages.push(await load(pages.at(-1)));
    return pages;
  });
  const pages = loaded.value ?? [];
  const showMore = (): void => {
    wanted.current = pages.length + 1;
    loaded.reload();
  };
  return (
    <>
      {pages.flatMap((page) => page.messages).map(children)}
      <Progress of={loaded} />
      <Problem text={pages[0]?.warning} />
      {pages[0]?.messages.length === 0 && <p class="empty">Nothing found.</p>}
      {pages.at(-1)?.hasMore && (
        <button class="button more" onClick={showMore}>
          Show more
        </button>
      )}
    </>
  );
}
