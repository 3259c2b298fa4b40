// Every open view follows the room: erasures, restores, and the end of a team.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { crewScene, WORKS } from './crew.js';
import { becomes, call, cli, fill, place, scene, send, shown, texts } from './stage.js';

const SECRET = 'hunter2';
const holdsSecret = async (page) => (await page.content()).replace(/<\/?mark>/g, '').includes(SECRET);
const shownTexts = (page) => page.locator('#timeline [data-seq] .text').allInnerTexts();
const inData = (script) => promisify(execFile)('sh', ['-ec', script], { cwd: process.env.AGENT_COMM_DATA_DIR });

scene('erased text leaves every view in every tab, also after being offline', async ({ enter, server }) => {
  await call('enter_room', { agentName: 'pat' });
  const { seq } = await send('bot', `@pat is ${SECRET} right?`, { expectsReply: true, attachment: `key=${SECRET}\n` });
  await cli(['pin', 'r', String(seq), '--agent', 'pat']);
  await send('other', 'I wonder too', { replyTo: seq });
  await call('add_tasks', { agentName: 'bot', tasks: [{ id: 'key', text: `Change ${SECRET}` }] });
  const views = [
    [`room=r&thread=${seq}`, '.panel'],
    [`room=r&attachment=${seq}`, '.panel'],
    ['room=r&view=board&task=key', '.panel'],
    ['view=needs&search=unter', '.hit'],
    ['view=needs', 'main'],
    ['room=r', 'aside'],
  ];
  const tabs = [];
  for (const [where, part] of views) {
    tabs.push(await enter(where));
    await tabs.at(-1).locator(part, { hasText: SECRET }).first().waitFor({ state: 'attached' });
  }
  await cli(['redact', 'r', '--text', SECRET, '--confirm']);
  for (const tab of tabs) await becomes(() => holdsSecret(tab), false);

  const [search, chat] = [tabs[3], tabs[5]];
  for (const tab of tabs) if (tab !== search && tab !== chat) await tab.close();
  const whileOffline = async (erase) => {
    await server.kill();
    await chat.getByText('Offline').waitFor();
    await erase();
    await server.start();
  };
  for (const erase of [
    () => cli(['prune', 'r', '--before', '2999-01-01', '--confirm']),
    (sent) => whileOffline(() => cli(['redact', 'r', String(sent.seq)])),
    () => cli(['clear', 'r', '--confirm']),
    () => cli(['delete', 'r', '--confirm']),
  ]) {
    const sent = await send('bot', `@bot again ${SECRET}`);
    for (const tab of [search, chat]) await becomes(() => holdsSecret(tab), true);
    await erase(sent);
    for (const tab of [search, chat]) await becomes(() => holdsSecret(tab), false);
  }
});

scene('erased text goes even if nothing can be loaded in its place', async ({ enter }) => {
  await send('bot', SECRET);
  const page = await enter(`room=r&search=unter`);
  await becomes(() => page.getByText(SECRET).locator('visible=true').count(), 2);
  await page.route('**/api/tools/**', (request) => request.abort());
  await cli(['redact', 'r', '1']);
  await becomes(() => holdsSecret(page), false);
  await page.unroute('**/api/tools/**');
  await send('bot', 'later');
  await shown(page, 2).waitFor();
});

scene('a notification is taken back when its text is erased', async ({ enter, context }) => {
  await context.addInitScript(() => {
    document.hasFocus = () => false;
    globalThis.notified = new Set();
    globalThis.Notification = class {
      static permission = 'granted';
      constructor(_, { body }) {
        globalThis.notified.add(body);
        this.close = () => globalThis.notified.delete(body);
      }
    };
  });
  await call('enter_room', { agentName: 'pat' });
  const page = await enter('view=needs');
  const isNotified = async () => (await page.evaluate(() => [...globalThis.notified].join())).includes(SECRET);
  await page.getByText('Nothing needs you').waitFor();
  const { seq } = await send('bot', `@pat ${SECRET}?`, { expectsReply: true });
  await becomes(isNotified, true);
  await cli(['redact', 'r', String(seq)]);
  await becomes(isNotified, false);
});

scene('a restored room is shown as it is, whatever its length', async ({ enter, server }) => {
  await call('create_room', { roomName: 'second' });
  await fill(2);
  // Unlike the backup in the docs, a plain copy keeps the index, and with it the room's edition.
  await inData('cp -a rooms copy');
  const restore = () => inData('cp -a copy next; mv rooms replaced; mv next rooms; rm -r replaced');
  const page = await enter();
  const showsTheRoom = async () => becomes(() => shownTexts(page), await texts());
  await send('bot', 'lost');
  await showsTheRoom();
  await restore();
  await showsTheRoom();
  await send('bot', 'takes its seq');
  await showsTheRoom();

  const restoreUnnoticed = async (messages) => {
    await server.kill();
    await restore();
    for (const message of messages) await send('bot', message);
    await server.start();
  };
  await restoreUnnoticed(['as long']);
  await showsTheRoom();
  await restoreUnnoticed(['longer', 'by one']);
  await showsTheRoom();

  await place(page, 'second').click();
  await restoreUnnoticed(['three', 'that are', 'unread']);
  await place(page, '# r 3 unread').waitFor();

  await place(page, '# r').click();
  await becomes(() => place(page, '# r').locator('.count').count(), 0);
  await page.close();
  await restoreUnnoticed(['four', 'while', 'no tab', 'is open']);
  await place(await enter('room=second'), '# r 4 unread').waitFor();
});

crewScene('when a team ends, its page keeps the last state and goes on with serve', async ({ crew, watch, server }) => {
  await crew.lead([{ id: 'one', text: 'Write one' }]);
  await crew.agent('ann', `hold turn\n${WORKS}`);
  crew.start('The job', '--page');
  const [chat, board] = [await watch('room=r'), await watch('room=r&view=board&task=one')];
  await crew.held('turn');
  await board.locator('.panel').getByText('working').first().waitFor();
  await crew.release('turn');
  assert.equal(await crew.ended(), 0);
  assert.match(crew.output, /server has stopped.*agent-rooms serve/);

  const { lastSeq } = (await call('list_rooms', {})).rooms[0];
  for (const tab of [chat, board]) await tab.getByText(/server has stopped.*agent-rooms serve/).waitFor();
  await shown(chat, lastSeq).waitFor();
  await board.locator('.panel').getByText('done').first().waitFor();
  for (const tab of [chat, board]) assert.equal(await tab.locator('.problem, #notices p').count(), 0);

  await server.kill();
  server.port = (await crew.link()).port;
  await server.start();
  await send('bot', 'the next morning');
  await shown(chat, lastSeq + 1).waitFor();
  await becomes(() => chat.getByText('server has stopped').count(), 0);
});

crewScene('a stopped team keeps its last state when another server takes its address', async ({ crew, watch }) => {
  await crew.agent('ann', 'hold turn');
  crew.start('The job', '--page');
  const page = await watch('room=r');
  await shown(page, 1).waitFor();
  await crew.held('turn');
  await crew.stop();
  await page.getByText('To go on in this tab').waitFor();
  crew.spawn('serve', '--data-dir', `${crew.dir}/other`, '--listen', (await crew.link()).host);
  await page.getByText('Another server now has this address').waitFor();
  await shown(page, (await call('list_rooms', {})).rooms[0].lastSeq).waitFor();
});
