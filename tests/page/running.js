// Running a team from the page: what waits for the person, the board, reviews and controls.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { becomes, button, call, cli, composer, isInView, place, scene, send, shown, texts } from './stage.js';
import { approved, atWork, DIFF, take, task, update } from './team.js';

const need = (page, text) => page.locator('.need', { hasText: text });
const column = (page, state) => page.getByRole('region', { name: state, exact: true });
const confirm = (page, verb) => button(page.getByRole('dialog'), verb).click();
const row = (page, text) => page.locator('.row', { hasText: text });

scene('what needs me is dealt with where it stands', async ({ enter, context }) => {
  await atWork();
  await call('create_room', { roomName: 'second' });
  for (const agentName of ['pat', 'kim']) await call('enter_room', { agentName, roomName: 'second' });
  await cli(['--agent', 'kim', 'send', 'second', 'hello', '--person']);
  await send('bot', '@kim not for pat', { roomName: 'second', expectsReply: true });
  await context.addInitScript(() => {
    document.hasFocus = () => false;
    globalThis.Notification = class {
      static permission = 'granted';
      close() {}
      constructor(title, { body }) {
        (globalThis.notified ??= []).push(`${title}: ${body}`);
      }
    };
  });
  const page = await enter('view=needs');
  await becomes(() => page.title(), '(3) Needs you · agent-rooms');
  await send('bot', '@pat elsewhere?', { roomName: 'second', expectsReply: true });
  await becomes(() => page.evaluate(() => globalThis.notified), ['bot in second: Asks: @pat elsewhere?']);

  await need(page, 'gain a lifetime').getByRole('textbox').pressSequentially('yes\n');
  await button(need(page, 'elsewhere?'), 'Withdraw').click();
  await button(need(page, 'Failed:'), 'Reopen').click();
  await becomes(() => page.title(), '(1) Needs you · agent-rooms');
  assert.deepEqual([(await task('bench')).state, (await texts()).includes('yes')], ['ready', true]);
  await button(need(page, 'review'), 'Dismiss').click();
  await page.reload();
  await page.getByText('Nothing needs you').waitFor();
  await button(page, 'Show 1 dismissed').click();
  await need(page, 'review').getByRole('link', { name: 'Review' }).click();
  await row(page, 'borrows_its_input').waitFor();
});

scene('the board shows the plan, and changes it', async ({ enter }) => {
  await atWork();
  const page = await enter('room=r&view=board');
  await becomes(
    () =>
      column(page, 'working')
        .locator('.card')
        .innerText()
        .then((text) => text.split('\n')),
    ['errors', 'just now', 'Keep spans in error messages', 'worker2'],
  );
  await column(page, 'blocked').getByText('blocked by lexer, parser').waitFor();
  assert.deepEqual([await page.locator('.node').count(), await page.locator('.graph path').count()], [3, 3]);

  await page.getByText('Add a task').click();
  for (const [label, text] of [
    ['Id', 'ship'],
    ['What is to be done', 'Release it'],
    ['Needs', 'docs, nothing'],
  ])
    await page.getByLabel(label, { exact: true }).fill(text);
  await button(page, 'Add').click();
  await page.locator('.problem', { hasText: 'nothing' }).waitFor();
  await page.getByLabel('Needs', { exact: true }).fill('docs');
  await button(page, 'Add').click();
  await page.getByRole('link', { name: 'ship, which needs docs' }).waitFor();

  await column(page, 'working').locator('.card').click();
  await page.getByRole('link', { name: 'Edit or reassign' }).click();
  await page.locator('.panel').getByLabel('For').selectOption('worker1');
  await button(page, 'Save').click();
  await column(page, 'ready').getByText('for worker1').waitFor();
  await button(page.locator('.panel'), 'Cancel task').click();
  await confirm(page, 'Cancel task');
  await column(page, 'cancelled').getByText('Keep spans').waitFor();
  await button(page, 'Reopen').click();
  await becomes(async () => (await task('errors')).state, 'ready');
});

scene('a review quotes lines, and each verdict is on its own version', async ({ enter }) => {
  const [firstSeq, second] = [await atWork(), DIFF.replace('4);', '5);')];
  const page = await enter(`room=r&attachment=${firstSeq}`);
  await becomes(() => page.locator('.file-list button').allInnerTexts(), ['src/lexer.rs +2 −2', 'tests/lexer.rs +4']);
  await row(page, 'source: &str').locator('.numbers').click();
  await row(page, 'Cursor::new(source);')
    .locator('.numbers')
    .click({ modifiers: ['Shift'] });
  await button(page, 'Quote 2 lines').click();
  await page.keyboard.type('why?');
  const quote =
    "`src/lexer.rs:11-12`\n```diff\n+pub fn lex(source: &str) -> Vec<Token<'_>> {\n+    let mut cursor = Cursor::new(source);\n```\nwhy?";
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
  assert.equal(readFileSync(await download.path(), 'utf8'), DIFF);

  await button(page, 'Reject').click();
  await becomes(async () => (await task('lexer')).state, 'working');
  assert.equal((await task('lexer')).notes.at(-1).note, quote);
  await take('worker1', 'lexer');
  await update('worker1', 'lexer', { state: 'done', attachment: second });
  await page.locator('#timeline .attachment').nth(1).click();
  await page.getByRole('heading', { name: 'version 2 of 2' }).waitFor();
  await button(page, 'Approve').click();
  await becomes(async () => (await task('lexer')).state, 'done');
  assert.match(await approved(DIFF), /Rejected by pat/);
  assert.match(await approved(second), /^Approved by pat/);
  await becomes(() => page.locator('#timeline a.verdict').count(), 2);
  assert.equal(
    new Set((await page.locator('#timeline a.verdict').allInnerTexts()).map((text) => text.split('version')[1])).size,
    2,
  );
});

scene('a long diff is whole, coloured and unclipped, however it was saved', async ({ enter }) => {
  const lines = Array.from({ length: 2000 }, (_, n) => `+let line${n + 1} = "${'wide '.repeat(n % 60)}";\n`);
  const long = `--- a/big.js\n+++ b/big.js\n@@ -0,0 +1,2000 @@\n${lines.join('')}`;
  for (const attachment of [long, `\ufeff${DIFF.replaceAll('\n', '\r\n')}`, `Subject: why\n${DIFF}\n+smuggled\n`])
    await send('bot', 'diff', { attachment });
  const page = await enter();
  await page.route('**/api/attachments/**', (route) => route.abort(), { times: 1 });
  await shown(page, 1).locator('.attachment').click();
  await button(page, 'Try again').click();
  const last = row(page, 'line2000 ');
  await last.scrollIntoViewIfNeeded();
  await last.locator('.hljs-keyword').waitFor();
  assert.match(await last.locator('.numbers').innerText(), /2000/);
  assert.equal(await page.locator('.rows').evaluate((rows) => rows.scrollWidth - rows.clientWidth), 0);
  await button(page, 'Wrap').click();
  await becomes(() => page.locator('.rows').evaluate((rows) => rows.scrollWidth > rows.clientWidth), true);

  await shown(page, 2).locator('.attachment').click();
  await becomes(() => page.locator('.file-name').allInnerTexts(), ['src/lexer.rs +2 −2', 'tests/lexer.rs new +4']);
  assert.ok(await isInView(page.locator('.row').first()));
  await shown(page, 3).locator('.attachment').click();
  await becomes(
    () => page.getByRole('group', { name: 'Lines outside the diff' }).locator('code').allTextContents(),
    ['Subject: why', '+smuggled'],
  );
});

scene('controls act, and what destroys asks first', async ({ enter }) => {
  await send('bot', 'a secret');
  const [other, page] = [await enter(), await enter()];
  await button(page, 'Pause room').click();
  await page.getByRole('dialog').getByRole('textbox').pressSequentially('lunch\n');
  await other.locator('.banner', { hasText: 'lunch' }).waitFor();
  await assert.rejects(send('bot', 'more'), /ROOM_PAUSED/);
  await button(page, 'Resume').click();
  await page.locator('.banner').waitFor({ state: 'detached' });

  await shown(page, 1).hover();
  await button(page, 'Pin').click();
  await page.getByRole('list', { name: 'Pinned' }).getByText('a secret').waitFor();
  await shown(page, 1).hover();
  await button(shown(page, 1), 'Redact').click();
  await confirm(page, 'Go back');
  assert.equal((await texts())[0], 'a secret');
  await shown(page, 1).hover();
  await button(shown(page, 1), 'Redact').click();
  await confirm(page, 'Redact');
  await becomes(async () => /a secret/.test((await page.content()) + (await other.content())), false);

  await button(page, 'Remove bot').click();
  await confirm(page, 'Remove');
  await becomes(async () => (await call('list_rooms', { roomName: undefined, agentName: 'bot' })).rooms, []);
  await button(page, 'Delete room').click();
  await confirm(page, 'Delete');
  await other.getByText('This room does not exist').waitFor();
  assert.equal((await composer(other).count()) + (await place(other, '# r').count()), 0);
});
