// No action drops typed text, and what is sent is what is shown, to whom it is shown.
import assert from 'node:assert/strict';
import { becomes, button, call, cli, composer, PHONE, scene, send, shown, stored, texts } from './stage.js';

const SEND = '**/api/tools/send_message';
const LONG = 'long '.repeat(250);

const pending = (page, text) => page.locator('#timeline .pending', { hasText: text });
const last = async () => (await stored()).at(-1);
const storage = (page) => page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));

async function enterBeside(enter, ...names) {
  for (const agentName of names) await call('enter_room', { agentName });
  const page = await enter();
  await page.locator('.member', { hasText: names.at(-1) }).waitFor({ state: 'attached' });
  return page;
}

scene('text that is attached instead keeps its readers, and always comes back', async ({ enter }) => {
  const page = await enterBeside(enter, 'bob', 'Ann Lee');
  const text = `@bob and @Ann Lee, not \`@code\`: ${LONG}`;
  const attachInstead = async () => {
    await button(page, 'Attach it instead').click();
    await becomes(() => composer(page).inputValue(), '@bob @Ann Lee ');
  };
  await composer(page).fill(text);
  await attachInstead();
  await page.getByRole('button', { name: 'Attached:' }).click();
  await becomes(() => composer(page).inputValue(), text);

  await attachInstead();
  await page.locator('[type=file]').setInputFiles({ name: 'f.txt', mimeType: 'text/plain', buffer: Buffer.from('f') });
  await becomes(() => composer(page).inputValue(), text);
  await page.getByRole('button', { name: 'Attached: f.txt' }).click();

  await attachInstead();
  await page.keyboard.type('see this\n');
  await becomes(texts, ['@bob @Ann Lee see this']);
  assert.equal((await call('read_attachment', { message: 1 })).text, text);
});

scene('editing a refused reply leaves a draft for someone else apart', async ({ enter }) => {
  await send('bob', 'from bob');
  await send('carol', 'from carol');
  const page = await enter();
  await button(shown(page, 1), 'Reply').click();
  await composer(page).fill(LONG);
  await composer(page).press('Enter');
  await page.getByText('Not sent.').waitFor();
  await button(shown(page, 2), 'Reply').click();
  await composer(page).fill('for carol');
  await button(page, 'Edit').click();
  await becomes(() => composer(page).inputValue(), LONG);
  await composer(page).fill('for bob');
  await composer(page).press('Enter');
  await shown(page, 3).waitFor();
  await button(pending(page, 'for carol'), 'Send now').click();
  await shown(page, 4).waitFor();
  assert.deepEqual(
    (await stored()).slice(2).map(({ message, replyTo }) => `${message} ${replyTo}`),
    ['for bob 1', 'for carol 2'],
  );

  await page.evaluate(() => (location.hash = 'room=r&thread=2'));
  const inThread = page.getByLabel('Reply in the thread');
  await inThread.fill(LONG);
  await inThread.press('Enter');
  await page.locator('.panel').getByText('Not sent.').waitFor();
  await inThread.fill('set aside');
  await button(page.locator('.panel'), 'Edit').click();
  await button(pending(page, 'set aside'), 'Send now').click();
  await becomes(() => last().then(({ message, replyTo }) => [message, replyTo]), ['set aside', 2]);
});

scene('a queued message can be cancelled or edited, and waits after its sign-in', async ({ enter, context }) => {
  await context.route(SEND, (route) => route.abort());
  const page = await enter();
  await composer(page).pressSequentially('cancelled\nedited\nheld\n');
  await button(pending(page, 'cancelled'), 'Cancel').click();
  await button(pending(page, 'edited'), 'Edit').click();
  await becomes(() => composer(page).inputValue(), 'edited');
  await page.close();
  await context.unroute(SEND);

  // Messages go out in order, so the held one would have come before this one.
  const later = await enter();
  await composer(later).press('Enter');
  await becomes(texts, ['edited']);
  await button(pending(later, 'held'), 'Send now').click();
  await becomes(texts, ['edited', 'held']);

  await context.route(SEND, (route) => route.abort());
  await composer(later).pressSequentially('under the old token\n');
  await later.getByText('Trying again').waitFor();
  const token = await cli(['token', 'add', 'pat', '--person']);
  await later.evaluate((token) => (location.hash = `token=${token}&room=r`), token);
  await button(pending(later, 'old token'), 'Send now').waitFor();
  await context.unroute(SEND);
  await composer(later).pressSequentially('new\n');
  await becomes(texts, ['edited', 'held', 'new']);
});

scene('what is typed outlasts its dialog, its thread and its room', async ({ enter }) => {
  await send('bob', 'root');
  const page = await enter();
  await button(page, 'Pause room').click();
  await page.getByLabel('What they are told').fill('a note for the pause');
  await page.keyboard.press('Escape');
  await button(page, 'Pause room').click();
  assert.equal(await page.getByLabel('What they are told').inputValue(), 'a note for the pause');
  await page.keyboard.press('Escape');

  await page.evaluate(() => (location.hash = 'room=r&thread=1'));
  const inThread = page.getByLabel('Reply in the thread');
  await inThread.pressSequentially('first\n');
  await button(page.locator('.panel [data-seq="2"]'), 'Reply').click();
  await page.keyboard.type('in the thread');
  await page.reload();
  await page.locator('.panel').getByText('Replying to pat #2').waitFor();
  assert.deepEqual([await inThread.inputValue(), (await last()).replyTo], ['in the thread', 1]);

  await page.route(SEND, (route) => route.abort());
  await composer(page).pressSequentially('queued\nhalf written');
  await cli(['delete', 'r', '--confirm']);
  await page.getByText('Your message is under Drafts').waitFor();
  await page.getByRole('button', { name: 'Drafts' }).click();
  assert.deepEqual((await page.locator('dialog .text').allTextContents()).sort(), [
    'a note for the pause',
    'half written',
    'in the thread',
    'queued',
  ]);
});

scene('after making a room, typing goes on in its composer', async ({ enter }) => {
  const page = await enter();
  await page.getByLabel('New room').pressSequentially('made\nhello');
  await page.getByRole('heading', { name: '# made' }).waitFor();
  await page.keyboard.type(' there\n');
  await becomes(() => texts('made'), ['hello there']);
  assert.equal(await page.locator('#rooms li').count(), 2);
});

scene('naming the asker answers the question, visibly, and the absent are told of truly', async ({ enter }) => {
  const page = await enterBeside(enter, 'bob');
  const ask = async (text) => {
    const { seq } = await send('bob', `@pat ${text}`, { expectsReply: true });
    await shown(page, seq).getByText('waits for you').waitFor();
    return seq;
  };
  const sendsAs = async (replyTo) => {
    const message = await composer(page).inputValue();
    await button(page, 'Send').click();
    await becomes(() => last().then((one) => [one.message, one.replyTo]), [message, replyTo]);
  };
  const offers = page.getByRole('button', { name: 'Make this the answer' });
  const chip = page.getByRole('button', { name: 'Replying to bob' });

  await composer(page).fill('@bob begun before');
  const first = await ask('ship it?');
  await offers.waitFor();
  await sendsAs(undefined);

  await composer(page).fill('@bob declined');
  await chip.click();
  await sendsAs(undefined);

  await composer(page).fill('@bob yes');
  await chip.getByText('ship it?').waitFor();
  await sendsAs(first);

  const [tabs] = [await ask('tabs?'), await ask('spaces?')];
  await composer(page).fill('@bob no');
  await becomes(() => offers.count(), 2);
  await offers.getByText('tabs?').click();
  await sendsAs(tabs);

  await composer(page).pressSequentially('@carol welcome\n');
  await page.getByText('Not in this room now: carol. They get it if they join.').waitFor();
  await call('enter_room', { agentName: 'carol' });
  const { messages } = await call('wait_for_messages', { agentName: 'carol', timeout: 1 });
  assert.ok(messages.some(({ message }) => message === '@carol welcome'));
});

scene('erased lines leave drafts and queued messages, and the comments stay', async ({ enter }) => {
  await send('bob', 'keys', { attachment: 'hunter2\nswordfish\n', attachmentName: 'keys.txt' });
  const page = await enter('room=r&attachment=1');
  const quote = async (row, comment) => {
    await page.locator('.numbers').nth(row).click();
    await page.getByRole('button', { name: 'Quote 1 line' }).click();
    await page.locator('.composer:focus-within .quoted .fenced').nth(row).waitFor();
    await page.keyboard.type(comment);
  };
  await page.route(SEND, (route) => route.abort());
  await quote(0, 'queued comment');
  await page
    .locator('.composer:focus-within')
    .getByRole('button', { name: /^(Send|Comment)$/ })
    .click();
  await page.getByText('Trying again').first().waitFor();
  await quote(0, 'first comment');
  await quote(1, 'second comment');
  assert.doesNotMatch(await storage(page), /hunter2|swordfish|keys\.txt/);

  await cli(['redact', 'r', '1']);
  await becomes(async () => /hunter2|swordfish/.test(await page.content()), false);
  await page.unrouteAll({ behavior: 'wait' });
  await becomes(async () => (await last()).message, 'queued comment');
  await page.getByRole('link', { name: 'Close' }).click();
  await page.getByRole('button', { name: 'Drafts' }).click();
  await becomes(() => page.locator('dialog .text').allTextContents(), ['first comment\nsecond comment']);
});

scene(
  'on a phone a refusal shows, wide text scrolls, completions fit, and a tap presses nothing hidden',
  async ({ enter }) => {
    const row = (cell) => `|${` ${cell} |`.repeat(8)}`;
    await send('bob', [row('heading'), row('---'), row('a value'), '```', 'wide '.repeat(40), '```'].join('\n'));
    const page = await enterBeside(enter, ...Array.from({ length: 8 }, (_, n) => `agent-${n}`));
    const scrolls = (all) => all.map((one) => one.scrollWidth > one.clientWidth && one.clientHeight < 100);
    await becomes(() => shown(page, 1).locator('.table, .fenced').evaluateAll(scrolls), [true, true]);

    const byline = await shown(page, 1).locator('.byline').boundingBox();
    await page.touchscreen.tap(byline.x + byline.width - 110, byline.y + byline.height + 4);
    await becomes(() => shown(page, 1).evaluate((one) => one.matches(':focus-within')), true);
    assert.equal(await button(page, 'Pin').count(), 0);
    await button(page, 'More').tap();
    await button(page, 'Pin').tap();
    await button(page, 'Unpin').waitFor();

    const isOnScreen = (one) => {
      const { top, bottom, left, right } = one.getBoundingClientRect();
      return top >= 0 && left >= 0 && bottom <= globalThis.innerHeight && right <= globalThis.innerWidth;
    };
    await composer(page).fill(LONG);
    await button(page, 'Send').tap();
    await becomes(() => page.getByText('Not sent.').evaluate(isOnScreen), true);

    // This is what a keyboard leaves of the screen.
    await page.setViewportSize({ width: 360, height: 380 });
    await composer(page).pressSequentially('@ag');
    await becomes(() => page.getByRole('listbox', { name: 'Mention' }).evaluate(isOnScreen), true);
    await page.getByRole('option', { name: '@agent-7' }).tap();
    await becomes(() => composer(page).inputValue(), '@agent-7 ');
  },
  PHONE,
);
