// The composer, and answers that are lost, late or out of order.
import assert from 'node:assert/strict';
import { becomes, button, call, composer, place, scene, send, shown, stored, texts } from './stage.js';

const SEND = '**/api/tools/send_message';

scene('while the server stalls, a message is pending and what is written next is kept', async ({ enter, server }) => {
  await send('bot', 'question');
  const page = await enter();
  await shown(page, 1).waitFor();
  server.process.kill('SIGSTOP');
  await composer(page).pressSequentially('one\nx\n\n');
  await becomes(
    () =>
      page
        .locator('.pending')
        .allInnerTexts()
        .then((all) => all.map((text) => /(.*)\s+Sending…/.exec(text)?.[1])),
    ['one', 'x'],
  );
  await button(shown(page, 1), 'Reply').click();
  await page.getByLabel('Needs a reply').check();
  server.process.kill('SIGCONT');
  await shown(page, 3).waitFor();
  await composer(page).pressSequentially('two\n');
  await shown(page, 4).waitFor();
  const sent = (await stored()).slice(1).map(({ message, replyTo, expectsReply }) => [message, replyTo, expectsReply]);
  assert.deepEqual(sent, [
    ['one', undefined, undefined],
    ['x', undefined, undefined],
    ['two', 1, true],
  ]);
});

scene('a message whose answers are lost is posted once and in order, even across a reload', async ({ enter }) => {
  const page = await enter();
  await page.route(SEND, (route) =>
    route
      .fetch()
      .then(() => route.abort())
      .catch(() => {}),
  );
  await composer(page).pressSequentially('first\nsecond\n');
  await page.getByText('Trying again').waitFor();
  assert.deepEqual(await texts(), ['first']);
  await page.reload();
  await becomes(() => page.locator('.pending').count(), 2);
  await page.unroute(SEND);
  await becomes(() => page.locator('.pending').count(), 0);
  assert.deepEqual(await texts(), ['first', 'second']);
});

scene('a refusal is in plain words and has a way out', async ({ enter }) => {
  const [page, long] = [await enter(), 'é'.repeat(1001)];
  await composer(page).fill(long);
  await composer(page).press('Enter');
  assert.doesNotMatch(await page.getByText('Not sent.').innerText(), /_ERROR/);
  await button(page, 'Edit').click();
  await button(page, 'Attach it instead').click();
  await page.keyboard.type('see this\n');
  await shown(page, 1).waitFor();
  assert.equal((await call('read_attachment', { message: 1 })).text, long);
  await becomes(() => page.locator('.problem').count(), 0);

  await page.getByLabel('New room').pressSequentially('r\n');
  await page.getByText('A room of that name already exists.').waitFor();
  await page.getByLabel('New room').pressSequentially('2\n');
  await page.getByRole('heading', { name: '# r2' }).waitFor();
  await becomes(() => page.locator('.problem').count(), 0);
});

scene('a file is attached byte for byte, or refused with the cause', async ({ enter }) => {
  const [page, text] = [await enter(), '\ufeff日本語\r\nno end'];
  const choose = (name, buffer) => page.locator('[type=file]').setInputFiles({ name, mimeType: 'text/plain', buffer });
  await choose('wide.txt', Buffer.from(text, 'utf16le'));
  await page.getByText('wide.txt is not UTF-8 text').waitFor();
  await choose('big.txt', Buffer.alloc((1 << 20) + 1, 'a'));
  await page.getByText('big.txt is larger than the limit of 1 MiB').waitFor();
  await choose('notes.txt', Buffer.from(text));
  await page.getByText('Attached: notes.txt').waitFor();
  await button(page, 'Send').click();
  await shown(page, 1).locator('.attachment').waitFor();
  assert.equal((await call('read_attachment', { message: 1 })).text, text);
});

scene('completion changes only a mention at the caret', async ({ enter }) => {
  for (const agentName of ['bot', '田中']) await call('enter_room', { agentName });
  const page = await enter();
  await page.locator('.member', { hasText: '田中' }).waitFor();
  const cases = [
    ['ask @b', ['Home', 'Enter'], 'ask @b'],
    ['foo@a', ['Enter'], 'foo@a'],
    ['@b', ['Shift+Enter', 'x', 'Enter'], '@b\nx'],
    ['＠b', ['Enter', 'x', 'Enter'], '@bot x'],
    ['＠田', ['Tab', 'x', 'Enter'], '@田中 x'],
    ['@b', ['Escape', 'Enter'], '@b'],
  ];
  for (const [typed, keys] of cases) {
    await composer(page).pressSequentially(typed);
    for (const key of keys) await page.keyboard.press(key);
  }
  await becomes(
    texts,
    cases.map(([, , posted]) => posted),
  );
});

scene('the Enter with which Safari confirms Japanese input posts nothing', async ({ enter }) => {
  const page = await enter();
  await composer(page).fill('にほんご');
  await composer(page).dispatchEvent('keydown', { key: 'Enter', keyCode: 229, isComposing: false });
  await composer(page).pressSequentially('です\n');
  await becomes(texts, ['にほんごです']);
});

scene('a late answer shows in no other search or room', async ({ enter }) => {
  await call('create_room', { roomName: 'second' });
  await Promise.all([send('bot', 'slow one'), send('bot', 'quick one', { roomName: 'second' })]);
  const [page, held] = [await enter('room=second&search='), []];
  await page.route(/search_messages|get_messages/, (route) => {
    const { query, roomName } = route.request().postDataJSON();
    return query === 'slow' || roomName === 'r' ? held.push(route) : route.continue();
  });
  for (const words of ['slow', 'quick']) {
    await page.getByLabel('Words').fill(words);
    await page.keyboard.press('Enter');
    await becomes(() => held.length, 1);
  }
  await page.locator('.hit', { hasText: 'quick' }).waitFor();
  const release = () =>
    Promise.all([
      page.waitForEvent('requestfinished', (request) => request === held.at(-1).request()),
      held.at(-1).continue(),
    ]);
  await release();
  assert.deepEqual(await page.locator('.hit .text').allInnerTexts(), ['quick one']);

  await place(page, '# r').click();
  await becomes(() => held.length, 2);
  await place(page, 'second').click();
  await shown(page, 1).waitFor();
  await release();
  assert.deepEqual(await page.locator('#timeline .text').allInnerTexts(), ['quick one']);
});
