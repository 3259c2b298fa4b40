// The page's layout: the rooms on the left, the chosen view in the middle, and a panel or the team on the right.

import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

import { homeOf, replaceRoute, route } from '../state/route';
import { identity, useStore } from '../state/store';
import { isComposing } from '../text/completion';
import { Confirmation } from './Confirmation';
import { type Drawer, Header } from './Header';
import { NeedsYou } from './NeedsYou';
import { closePanel } from './parts';
import { RoomView } from './RoomView';
import { Search } from './Search';
import { Sidebar } from './Sidebar';

function useTitle(): void {
  const store = useStore();
  const [needs, { view, room }] = [store.needs.count.value, route.value];
  const rooms = store.rooms.value ?? [];
  const isMentioned = rooms.some((one) => store.seen.unreadMentions(one).length);
  const hasUnread = rooms.some((one) => store.seen.unread(one).length);
  const mark = needs ? `(${needs}) ` : isMentioned ? '@ ' : hasUnread ? '● ' : '';
  const place = view === 'needs' ? 'Needs you' : room;
  const title = `${mark}${place ? `${place} · ` : ''}agent-rooms`;
  useEffect(() => void (document.title = title), [title]);
}

/** If the URL names no room, goes to the room that was last open. */
function useLastRoom(): void {
  const [store, here] = [useStore(), route.value];
  const last = store.room(localStorage.getItem('room') ?? undefined) ?? store.rooms.value?.[0];
  useLayoutEffect(() => {
    if (here.room === undefined && here.view !== 'needs' && last)
      replaceRoute({ ...homeOf(last), ...here, room: last.name });
  }, [here, last?.name]);
  useEffect(() => void (here.room && localStorage.setItem('room', here.room)), [here.room]);
}

export function Workspace(): VNode {
  const [store, here] = [useStore(), route.value];
  const [drawer, setDrawer] = useState<Drawer>();
  const room = here.view === 'needs' ? undefined : store.room(here.room);
  const hasPanel =
    here.search !== undefined ||
    Boolean(room && (here.thread ?? here.attachment ?? here.task ?? here.check ?? here.agent));
  useTitle();
  useLastRoom();
  useEffect(() => setDrawer(undefined), [here]);
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== 'Escape' || event.defaultPrevented || isComposing(event) || store.question.peek()) return;
      if (drawer) document.querySelector<HTMLElement>(`[aria-controls=${drawer}]`)?.focus();
      if (drawer) setDrawer(undefined);
      else if (hasPanel) closePanel();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [drawer, hasPanel]);

  const header = <Header room={room} drawer={drawer} setDrawer={setDrawer} />;
  const panel =
    room && (here.attachment ?? here.version) ? 'wide' : hasPanel ? 'narrow' : room && !here.view ? 'team' : 'none';
  return (
    <div id="app" data-panel={panel} data-drawer={drawer}>
      {room && !here.view && (
        <button class="skip" onClick={() => store.drafts.compose({ room })}>
          Skip to the composer
        </button>
      )}
      {drawer && <button class="scrim" aria-label="Close the drawer" onClick={() => setDrawer(undefined)} />}
      <Sidebar onChoose={() => setDrawer(undefined)} />
      {room ? (
        <RoomView key={identity(room)} room={room} header={header} />
      ) : (
        <main>
          {header}
          {here.view === 'needs' ? <NeedsYou /> : <NoRoom />}
        </main>
      )}
      {here.search !== undefined && <Search />}
      <div id="notices" role="status">
        {!store.isOnline.value && !store.hasTeamEnded.value && (
          <p>Offline: the server is not answering. Reconnecting…</p>
        )}
        {store.notice.value && (
          <p>
            {store.notice.value} <button onClick={() => (store.notice.value = '')}>Dismiss</button>
          </p>
        )}
      </div>
      {store.question.value && <Confirmation question={store.question.value} />}
    </div>
  );
}

function NoRoom(): VNode {
  const rooms = useStore().rooms.value;
  const words = route.value.room
    ? 'This room does not exist. Choose another, or make it.'
    : 'No rooms yet. Make one under Rooms.';
  return <p class="empty">{rooms ? words : 'Loading…'}</p>;
}
