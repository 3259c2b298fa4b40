// Signing in, the list of rooms, and what ties the parts together.

import { SignInNeeded, followRooms, get, tool, useToken } from './api.js';
import { Composer } from './composer.js';
import { $, claim, h, member, request } from './render.js';
import { showAttachment, showSearch, showThread } from './sheet.js';
import { Timeline } from './timeline.js';

/** Presence changes with time alone, so no event announces it. */
const TEAM_REFRESH_MS = 2000;

let me;
let timeline;
let rooms = [];
let wantedRoom = localStorage.getItem('room');
const composer = new Composer(async (draft) => {
  await tool('send_message', { ...draft, agentName: me, roomName: timeline.roomName });
  $('problem').hidden = true;
  $('timeline').scrollTop = $('timeline').scrollHeight;
});

/** Redraws only on a change, and keeps the keyboard's place. */
function fill(id, items, render) {
  const [list, state] = [$(id), JSON.stringify(items)];
  if (list.state === state) return;
  const focused = [...list.children].findIndex((item) => item.contains(document.activeElement));
  list.replaceChildren(...items.map(render));
  list.state = state;
  list.children[focused]?.querySelector('button')?.focus();
}

function openDrawer(id) {
  for (const button of document.querySelectorAll('.drawer')) {
    const panel = $(button.getAttribute('aria-controls'));
    button.ariaExpanded = panel.classList.toggle('open', panel.id === id && !panel.classList.contains('open'));
  }
}

function drawRooms() {
  const entries = rooms.map(({ name, lastSeq, messageCount }) => {
    const isCurrent = name === timeline?.roomName;
    if (isCurrent && !document.hidden) localStorage.setItem(`seen:${name}`, lastSeq);
    return { name, isCurrent, unread: Math.max(0, Math.min(messageCount, lastSeq - localStorage.getItem(`seen:${name}`))) };
  });
  fill('rooms', entries, ({ name, isCurrent, unread }) => {
    const badge = unread && h('b', { ariaLabel: `${unread} unread` }, unread > 99 ? '99+' : String(unread));
    return h('li', {}, h('button', { ariaCurrent: String(isCurrent), onclick: () => choose(name) }, h('span', {}, `# ${name}`), badge));
  });
  document.title = `${entries.some((room) => room.unread) ? '● ' : ''}${timeline ? `${timeline.roomName} · ` : ''}agent-rooms`;
}

async function drawTeam() {
  const roomName = timeline?.roomName;
  if (!roomName || document.hidden) return;
  const [{ users }, requests] = await Promise.all([tool('list_room_users', { roomName }), get(`requests/${roomName}`)]);
  if (roomName !== timeline?.roomName) return;
  users.sort((a, b) => (b.status === 'online') - (a.status === 'online'));
  composer.names = users.map((user) => user.name).filter((name) => name !== me);
  fill('members', users, member);
  fill('claims', users.flatMap((user) => user.claims ?? []), claim);
  fill('requests', requests, (one) => request(one, roomName));
}

async function draw() {
  const room = rooms.find(({ name }) => name === wantedRoom) ?? rooms.find(({ name }) => name === timeline?.roomName) ?? rooms[0];
  if (room?.name !== timeline?.roomName) {
    timeline = room && new Timeline(room.name, me);
    composer.replyTo(undefined);
    $('problem').hidden = true;
  }
  $('room-name').textContent = room ? `# ${room.name}` : 'No rooms yet';
  $('room-description').textContent = room?.warning ?? room?.description ?? '';
  $('composer').hidden = !room;
  drawRooms();
  if (room && !room.warning) await Promise.all([timeline.update(room), drawTeam()]);
}

function choose(roomName) {
  localStorage.setItem('room', (wantedRoom = roomName));
  openDrawer(undefined);
  return draw();
}

function onSubmit(id, handle) {
  $(id).onsubmit = (event) => {
    event.preventDefault();
    return handle($(id).querySelector('input'));
  };
}

onSubmit('sign-in', ({ value }) => {
  useToken(value.trim());
  location.reload();
});
onSubmit('search', ({ value }) => showSearch(value, me));
onSubmit('new-room', async (input) => {
  const { roomName } = await tool('create_room', { roomName: input.value });
  input.value = '';
  await choose(roomName);
});
document.addEventListener('thread', ({ detail }) => showThread(detail, me));
document.addEventListener('attachment', ({ detail }) => showAttachment(detail));
document.addEventListener('reply', async ({ detail }) => {
  $('sheet').close();
  await choose(detail.roomName);
  composer.replyTo(detail);
});
document.addEventListener('visibilitychange', drawRooms);
for (const button of document.querySelectorAll('.drawer')) button.onclick = () => openDrawer(button.getAttribute('aria-controls'));
addEventListener('hashchange', () => location.reload());
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  const needsSignIn = event.reason instanceof SignInNeeded;
  [$('sign-in').hidden, $('app').hidden] = [!needsSignIn, needsSignIn];
  Object.assign($('problem'), { textContent: event.reason.message, hidden: false });
});

async function start() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token) useToken(token);
  history.replaceState(null, '', location.pathname);
  $('me').textContent = me = (await get('me')).name;
  $('app').hidden = false;
  // The list of rooms reports a lost connection.
  setInterval(() => drawTeam().catch(() => {}), TEAM_REFRESH_MS);
  const showConnection = (isUp) => {
    $('link').classList.toggle('online', isUp);
    $('connection').textContent = isUp ? '' : 'reconnecting…';
  };
  await followRooms((latest) => ((rooms = latest), draw()), showConnection);
}

start();
