// The keyboard, a screen reader, dark mode and a phone. With SHOTS=DIR it also saves a picture of each view.
import assert from 'node:assert/strict';
import axe from 'axe-core';
import { becomes, button, call, composer, fill, PHONE, place, scene, send, shown, stored, texts } from './stage.js';
import { atWork } from './team.js';

const focused = (page) =>
  page.evaluate(() => document.activeElement.getAttribute('aria-label') ?? document.activeElement.textContent);

const SCREENS = {
  wide: { viewport: { width: 1280, height: 760 } },
  'wide-dark': { colorScheme: 'dark' },
  phone: PHONE,
};

for (const [screen, options] of Object.entries(SCREENS)) {
  scene(
    `every view is accessible and fits: ${screen}`,
    async ({ open, link }) => {
      const diffSeq = await atWork();
      const page = await open('');
      const views = {
        'sign-in': ['', '#sign-in form'],
        chat: [`${link.hash}&room=r`, '.hljs-keyword'],
        needs: ['view=needs', '.need'],
        board: ['room=r&view=board', '.node'],
        task: ['room=r&view=board&task=lexer', '.panel dl'],
        review: [`room=r&attachment=${diffSeq}`, '.row .hljs-keyword'],
        search: ['room=r&search=lexer', '.hit'],
        thread: [`room=r&thread=${diffSeq + 1}`, '.panel article'],
      };
      for (const [name, [fragment, part]] of Object.entries(views)) {
        await page.evaluate((to) => (location.hash = to), fragment);
        await page.locator(part).first().waitFor();
        if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/${screen}-${name}.png` });
        await page.evaluate(axe.source);
        const { violations } = await page.evaluate(() => globalThis.axe.run());
        const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
        assert.deepEqual(
          serious.map(({ id, nodes }) => [name, id, nodes[0].html, nodes[0].failureSummary]),
          [],
        );
        const overflow = () =>
          [document.documentElement, document.querySelector('#app') ?? document.body].map(
            (box) => box.scrollWidth - box.clientWidth,
          );
        assert.deepEqual(await page.evaluate(overflow), [0, 0], name);
      }
    },
    options,
  );
}

scene('the keyboard alone replies, reviews and finds its way back', async ({ enter }) => {
  await fill(100);
  await send('bot', 'notes', { attachment: 'one\ntwo\nthree\n', attachmentName: 'n.txt' });
  const page = await enter();
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const tabTo = async (name, key = 'Tab') => {
    for (let presses = 0; !(await focused(page)).startsWith(name); presses++) {
      assert.ok(presses < 12, `${name} is too many presses away`);
      await press(key);
    }
  };
  await shown(page, 101).waitFor();
  await press('Tab', 'Enter');
  await becomes(() => focused(page), 'Message');
  await tabTo('bot, message 101', 'Shift+Tab');
  await press('ArrowUp', 'ArrowUp');
  assert.equal(await focused(page), 'bot, message 99');
  await tabTo('Reply');
  await press('Enter', 'x', 'Enter');
  await becomes(async () => (await stored()).at(-1).replyTo, 99);

  await shown(page, 101).focus();
  await tabTo('n.txt');
  await press('Enter');
  await page.locator('.row').first().waitFor();
  await press('Escape');
  await becomes(() => focused(page), 'n.txt · 3 lines');
  await press('Enter');
  await page.locator('.row').first().waitFor();
  await tabTo('Lines');
  await press('ArrowDown', 'ArrowDown', 'Shift+ArrowDown', 'Enter');
  await becomes(() => page.locator('.quoted .text').allTextContents(), ['`n.txt:2-3`\n```\ntwo\nthree\n```']);
});

scene(
  'a phone has line breaks, large targets, and counts and errors in view',
  async ({ enter, server }) => {
    await call('create_room', { roomName: 'second' });
    await send('bot', 'diff', { attachment: 'one\ntwo\nthree\n' });
    const page = await enter();
    await composer(page).tap();
    await page.keyboard.type('two\nlines');
    await button(page, 'Send').tap();
    await becomes(texts, ['diff', 'two\nlines']);
    const tooSmall = (all) =>
      all
        .filter((one) => one.offsetParent && Math.min(one.offsetHeight, one.offsetWidth) < 44)
        .map((one) => one.outerHTML);
    assert.deepEqual(await page.locator('button:not(.skip), .tabs a, .place').evaluateAll(tooSmall), []);

    await shown(page, 1).locator('.attachment').tap();
    for (const at of [0, 2]) await page.locator('.numbers').nth(at).tap();
    await button(page, 'Quote 3 lines').tap();
    await becomes(() => focused(page), 'Note with the verdict');
    await page.getByRole('link', { name: 'Close' }).tap();

    await send('bot', 'elsewhere', { roomName: 'second' });
    await button(page, 'Rooms 1 unread').tap();
    await page.getByLabel('New room').pressSequentially('no spaces\n');
    await page.locator('nav .problem').waitFor();
    await place(page, 'second').tap();
    await shown(page, 1).getByText('elsewhere').waitFor();
    await page.locator('nav').waitFor({ state: 'hidden' });
    await server.kill();
    await page.getByText('Offline').waitFor();
  },
  PHONE,
);
