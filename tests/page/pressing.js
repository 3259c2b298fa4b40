// One gesture does one thing, and a search leads to what it has found.
import assert from 'node:assert/strict';
import { becomes, button, call, fill, isInView, PHONE, scene, send, shown, stored } from './stage.js';

const withdrawn = async () => (await stored()).filter(({ verdict }) => verdict).map(({ replyTo }) => replyTo);
const cards = (page) => page.locator('.need');

async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

async function withQuestions(enter, count) {
  await call('enter_room', { agentName: 'pat' });
  for (let n = 1; n <= count; n++) await send('bot', `@pat question ${n}`, { expectsReply: true });
  const page = await enter('view=needs');
  await becomes(() => cards(page).count(), count);
  return page;
}

const firstQuestion = async (page) => Number(/question (\d)/.exec(await cards(page).first().innerText())[1]);

/** Withdraws the last question by keyboard. A stray click before that would have been carried out by then. */
async function withdrawLast(page, left) {
  const seq = Number(/question (\d)/.exec(await cards(page).last().innerText())[1]);
  await button(cards(page).last(), 'Withdraw').press('Enter');
  await becomes(() => cards(page).count(), left);
  return seq;
}

scene('the second click of a double click does not hit the next card', async ({ enter }) => {
  const page = await withQuestions(enter, 3);
  const first = await firstQuestion(page);
  await page.mouse.click(...(await middleOf(button(page, 'Withdraw').first())));
  await becomes(() => cards(page).count(), 2);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  const last = await withdrawLast(page, 1);
  assert.deepEqual(await withdrawn(), [first, last]);
});

scene('a card that slides under the mouse is not hit, and nothing moves under a press', async ({ enter, context }) => {
  await context.clock.install();
  const page = await withQuestions(enter, 4);
  const [first, at] = [await firstQuestion(page), await middleOf(button(page, 'Withdraw').first())];
  await page.mouse.move(...at);
  // From here on no time passes in the page, however slow the machine is.
  await page.evaluate(() => {
    const now = performance.now();
    performance.now = () => now;
    addEventListener('pointerover', () => (globalThis.hasArrived = true));
  });
  await send('pat', 'answered elsewhere', { replyTo: first });
  await becomes(() => cards(page).count(), 3);
  await becomes(() => page.evaluate(() => globalThis.hasArrived), true);
  await page.mouse.down();
  await page.mouse.up();
  const last = await withdrawLast(page, 2);
  assert.deepEqual(await withdrawn(), [last]);

  await context.clock.pauseAt(Date.now() + 5000);
  await page.mouse.move(at[0] - 300, at[1]);
  await page.mouse.down();
  await button(cards(page).first(), 'Dismiss').dispatchEvent('click', { bubbles: false });
  assert.equal(await cards(page).count(), 2);
  await page.mouse.up();
  await context.clock.resume();
  await becomes(() => cards(page).count(), 1);
});

scene(
  'a tap does not press what it has made appear',
  async ({ enter }) => {
    await send('bot', 'hello');
    const page = await enter();
    await shown(page, 1).waitFor();
    await page.evaluate(() => {
      const cover = Object.assign(document.createElement('button'), { id: 'cover', textContent: '0' });
      Object.assign(cover.style, { position: 'fixed', inset: 0, zIndex: 9, width: '100%', height: '100%' });
      cover.onclick = () => cover.textContent++;
      addEventListener('touchstart', () => document.body.append(cover), { once: true });
    });
    await page.touchscreen.tap(...(await middleOf(shown(page, 1).locator('.text'))));
    await page.locator('#cover').tap({ position: { x: 20, y: 600 } });
    assert.equal(await page.locator('#cover').innerText(), '1');
  },
  PHONE,
);

scene(
  'on a phone, a tap beside a drawer closes it and presses nothing else',
  async ({ enter }) => {
    const page = await enter();
    const job = await middleOf(page.getByRole('link', { name: 'Job', exact: true }));
    await button(page, 'Team').tap();
    await button(page, 'Pause room').waitFor();
    await page.touchscreen.tap(...job);
    await button(page, 'Pause room').waitFor({ state: 'hidden' });
    assert.doesNotMatch(page.url(), /view=job/);
  },
  PHONE,
);

scene('a hit leads to its message every time, and to its line in an attachment', async ({ enter }) => {
  await send('bot', 'the disk is full');
  await send('bot', 'full of hope, the disk is not');
  const lines = Array.from({ length: 900 }, (_, n) => (n === 699 ? 'error: disk is full' : `line ${n + 1}`));
  await send('bot', 'the log', { attachment: lines.join('\n'), attachmentName: 'build.log' });
  await fill(40);
  const page = await enter(`room=r&${new URLSearchParams({ search: '"disk is full"', attached: 'on' })}`);
  const hits = page.locator('.hit');
  await becomes(() => hits.locator('mark').allInnerTexts(), ['disk is full', 'disk is full']);
  for (let times = 0; times < 2; times++) {
    await hits.last().click({ position: { x: 20 + 50 * times, y: 20 } });
    await becomes(() => isInView(shown(page, 1)), true);
    await page.locator('#timeline').evaluate((view) => (view.scrollTop = 1500));
    await becomes(() => isInView(shown(page, 1)), false);
  }
  await hits.getByText('build.log:700').click();
  await becomes(() => isInView(page.locator('.row[aria-selected=true]', { hasText: 'error: disk is full' })), true);
});
