import type { VNode } from 'preact';

import { LONG_TIMEOUT_MS } from '../server/client';
import type { Message, Page } from '../server/types';
import { atMessage, beside, go, link, route } from '../state/route';
import { useStore } from '../state/store';
import { marking } from '../text/Markdown';
import { Paged } from './Paged';
import { Agent, Form, Panel, Time } from './parts';

const SHOWN_CHARS = 400;
/** Below this width a panel covers the conversation. The style sheets use the same width, so change them together. */
const NARROW = '(max-width: 62rem)';

function around(text: string, words: string[]): string {
  const first = Math.min(...words.map((word) => text.toLowerCase().indexOf(word.toLowerCase())));
  const start = first > SHOWN_CHARS / 2 && first < text.length ? first - SHOWN_CHARS / 4 : 0;
  return `${start ? '…' : ''}${text.slice(start, start + SHOWN_CHARS)}${text.length > start + SHOWN_CHARS ? '…' : ''}`;
}

export function Search(): VNode {
  const [store, { search = '', in: roomName, from, attached, room, message: openSeq }] = [useStore(), route.value];
  const [asked, words] = [{ search, in: roomName, from, attached }, search.split(/\s+/).filter(Boolean)];
  const load = (previous?: Page): Promise<Page> =>
    store.client.tool(
      'search_messages',
      { query: search, roomName, from, attachments: Boolean(attached), cursor: previous?.cursor },
      LONG_TIMEOUT_MS,
    );
  const hit = ({ roomName, seq, agentName, timestamp, message }: Message): VNode => (
    <a
      key={`${roomName} ${seq}`}
      class="hit"
      href={link({ ...atMessage(roomName, seq), ...(matchMedia(NARROW).matches ? {} : asked) })}
      aria-current={roomName === room && String(seq) === openSeq}
    >
      <span class="byline">
        <Agent name={agentName} /> <Time at={timestamp} />{' '}
        <small>
          {roomName} #{seq}
        </small>
      </span>
      <span class="text">{marking(around(message, words), words)}</span>
    </a>
  );
  const submit = (fields: Record<string, string>): void => {
    const to = beside({
      search: fields.search,
      attached: fields.attached,
      in: fields.in || undefined,
      from: fields.from!.trim() || undefined,
    });
    if (link(to) === location.hash) store.version.value++;
    go(to);
  };
  return (
    <Panel title="Search">
      <Form class="fields" onSubmit={submit}>
        <input
          name="search"
          type="search"
          class="whole"
          aria-label="Words"
          placeholder="Words that must all occur"
          defaultValue={search}
          data-first
        />
        <select name="in" aria-label="In room">
          <option value="">All rooms</option>
          {store.rooms.value?.map(({ name }) => (
            <option key={name} value={name} selected={name === roomName}>
              # {name}
            </option>
          ))}
        </select>
        <input name="from" aria-label="From" placeholder="From anyone" defaultValue={from} />
        <label>
          <input name="attached" type="checkbox" defaultChecked={Boolean(attached)} /> Attachments too
        </label>
        <button class="primary">Search</button>
      </Form>
      <div class="scroller">
        {(words.length > 0 || from) && (
          <Paged key={JSON.stringify(asked)} roomName={roomName} load={load}>
            {hit}
          </Paged>
        )}
      </div>
    </Panel>
  );
}
