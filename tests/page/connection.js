// Signing in and out, many tabs, and a server that goes away.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { becomes, button, call, cli, composer, fill, place, scene, send, seqs, shown, stored, texts } from './stage.js';

const offline = (page) => page.getByText('Offline');

/** A TCP relay between browser and server. It tracks the event streams, and `deaden` silences them without closing. */
async function relay(port) {
  const streams = new Map();
  const server = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    near.on('data', (bytes) => bytes.includes('GET /api/events') && streams.set(near, far));
    for (const [one, other] of [
      [near, far],
      [far, near],
    ]) {
      one
        .on('error', () => {})
        .on('close', () => (streams.delete(near), other.destroy()))
        .pipe(other);
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const deaden = () => streams.forEach((far, near) => far.unpipe(near));
  return { origin: `http://127.0.0.1:${server.address().port}`, streams, deaden };
}

scene('a bad token gets a message and another try, and costs no good one', async ({ open, link }) => {
  await send('bot', 'secret');
  const page = await open('');
  for (const [token, words] of [
    ['ar_wrong', 'not valid'],
    ['ａｒ＿ｘ', 'full-width'],
    [` Page: ${link.href} `, 'secret'],
  ]) {
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
    await page.getByText(words).waitFor();
  }
  for (const tab of [await open('#token=ar_wrong'), page]) {
    await tab.goto(`${link.origin}/#token=ar_wrong`);
    await tab.getByText('you are still pat').waitFor();
    await tab.reload();
    await shown(tab, 1).waitFor();
  }
  await button(page, 'Sign out').click();
  await page.reload();
  await button(page, 'Sign in').waitFor();
  await button(await open(''), 'Sign in').waitFor();
});

scene('signing out ends every tab of that person, and asks before it discards', async ({ enter, open, server }) => {
  await send('bot', 'hello');
  const kim = await open(`#token=${await cli(['token', 'add', 'kim', '--person'])}`);
  await shown(kim, 1).waitFor();
  const [older, away] = [await enter(), await enter()];
  await away.goto(new URL('/healthz', away.url()).href);
  await server.kill();
  const newer = await open((await server.start()).hash);
  await shown(newer, 1).waitFor();
  await server.kill();
  await composer(newer).pressSequentially('never sent\n');
  await newer.locator('.pending').waitFor();
  await composer(newer).fill('a private draft');

  await button(newer, 'Sign out').press('Enter');
  await newer.getByText('Discard 2 unsent texts?').waitFor();
  await button(newer, 'Go back').click();
  assert.equal(await composer(newer).inputValue(), 'a private draft');
  await button(newer, 'Sign out').click();
  await button(newer, 'Discard and sign out').click();
  await button(older, 'Sign in').waitFor();
  const link = await server.start();
  await away.goto(link.origin);
  for (const tab of [newer, older, away]) {
    await button(tab, 'Sign in').waitFor();
    assert.doesNotMatch(await tab.evaluate(() => JSON.stringify([localStorage, sessionStorage])), /private|never|ar_/);
  }

  await older.getByLabel('Token').fill(` ${link.hash.slice('#token='.length)} `);
  await older.keyboard.press('Enter');
  await composer(older).pressSequentially('back\n');
  await shown(kim, 2).waitFor();
  assert.deepEqual(await texts(), ['hello', 'back']);
});

scene('each tab knows who it is, and a revoked one shows nothing more', async ({ enter, open }) => {
  const [pat, kim] = [await enter(), await open(`#token=${await cli(['token', 'add', 'kim', '--person'])}`)];
  await composer(kim).pressSequentially('hello from kim\n');
  await shown(pat, 1).waitFor();
  await pat.reload();
  await composer(pat).pressSequentially('hello from pat\n');
  await becomes(async () => (await stored()).map(({ agentName }) => agentName), ['kim', 'pat']);
  assert.equal(await button(kim, 'Delete room').count(), 0);

  await kim.evaluate(() => (location.hash = 'room=r&search=hello'));
  await becomes(() => kim.locator('.hit').count(), 2);
  await cli(['token', 'revoke', 'kim']);
  await kim.getByText('You were signed out').waitFor();
  assert.doesNotMatch(await kim.content(), /hello/);
});

scene('ten tabs share one stream, which passes on when its tab closes', async ({ open, link }) => {
  const [{ origin, streams }, tabs] = [await relay(link.port), []];
  while (tabs.length < 10) {
    tabs.push(await open(link.hash, origin));
    await composer(tabs.at(-1)).waitFor();
  }
  await becomes(() => streams.size, 1);
  await composer(tabs[0]).pressSequentially('from the first\n');
  for (const tab of tabs) await shown(tab, 1).waitFor();
  await tabs.pop().close();
  await send('bot', 'after it closed');
  for (const tab of tabs) await shown(tab, 2).waitFor();
  await becomes(() => streams.size, 1);
});

scene('without locks, as on plain HTTP to another machine, a tab holds no stream', async ({ open, link, context }) => {
  await context.addInitScript(() => delete Navigator.prototype.locks);
  const { origin, streams } = await relay(link.port);
  const page = await open(link.hash, origin);
  await page.getByText('No messages yet').waitFor();
  await send('bot', 'polled');
  await shown(page, 1).waitFor();
  assert.equal(streams.size, 0);
});

scene('after a sleep that left the stream dead, the tab catches up', async ({ open, link, context }) => {
  await context.clock.install();
  const { origin, deaden } = await relay(link.port);
  const page = await open(link.hash, origin);
  await page.getByText('No messages yet').waitFor();
  deaden();
  await fill(400);
  await context.clock.setSystemTime(Date.now() + 3_600_000);
  // The page notices the jump at its next tick. Together, these times are less than the 35 seconds of silence
  // after which it would give up on the stream anyway.
  await context.clock.runFor(5_000);
  await shown(page, 400).waitFor({ timeout: 20_000 });
});

scene('a server that answers nothing shows as offline', async ({ enter, server, context }) => {
  await context.clock.install();
  const page = await enter();
  server.process.kill('SIGSTOP');
  // The page asks for the board every 5 seconds, and waits 10 for an answer.
  await context.clock.runFor(15_000);
  await offline(page).waitFor();
  server.process.kill('SIGCONT');
  await offline(page).waitFor({ state: 'detached' });
});

scene('across a restart nothing is lost and nothing is stale', async ({ enter, server }) => {
  await call('create_room', { roomName: 'second' });
  await fill(3);
  const page = await enter();
  await page.locator('.member', { hasText: 'bot' }).waitFor();
  await shown(page, 3).waitFor();
  await server.kill();
  await offline(page).waitFor();
  await composer(page).pressSequentially('written offline\n');
  await place(page, 'second').click();
  await page.getByRole('heading', { name: '# second' }).waitFor();
  assert.equal(await page.locator('.member, [data-seq]').count(), 0);
  await send('other', 'while away', { roomName: 'second' });
  await server.start();
  await page.getByText('while away').first().waitFor();
  await place(page, '# r').click();
  await becomes(() => seqs(page), [1, 2, 3, 4]);
  await becomes(() => page.locator('.problem, #notices p').count(), 0);

  await place(page, 'second').click();
  await cli(['delete', 'r', '--confirm']);
  await call('create_room');
  await send('bot', 'anew');
  await place(page, '# r 1 unread').click();
  await becomes(() => page.locator('#timeline .text').allInnerTexts(), ['anew']);
});
