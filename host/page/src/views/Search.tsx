import type { VNode } from 'preact';

import { LONG_TIMEOUT_MS } from '../server/client';
import type { Message, Page } from '../server/types';
import { beside, go, link, route } from '../state/route';
import { useStore } from '../state/store';
import { Hit } from './Hit';
import { Paged } from './Paged';
import { Form, Panel } from './parts';

export function Search(): VNode {
  const [store, { search = '', in: roomName, from, attached }] = [useStore(), route.value];
  const asked = { search, in: roomName, from, attached };
  const load = (previous?: Page): Promise<Page> =>
    store.client.tool(
      'search_messages',
      { query: search, roomName, from, attachments: Boolean(attached), cursor: previous?.cursor },
      LONG_TIMEOUT_MS,
    );
  const hit = (message: Message): VNode => (
    <Hit key={`${message.roomName} ${message.seq}`} message={message} asked={asked} />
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
          placeholder='Words, or "a phrase"'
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
        {(search.trim() || from) && (
          <Paged key={JSON.stringify(asked)} roomName={roomName} load={load}>
            {hit}
          </Paged>
        )}
      </div>
    </Panel>
  );
}
