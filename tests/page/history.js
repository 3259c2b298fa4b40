// Scrolling, links, search, and how text is shown.
import assert from 'node:assert/strict';
import { becomes, button, call, composer, fill, isInView, place, scene, send, seqs, shown } from './stage.js';

const scrollBy = (page, pixels) => page.locator('#timeline').evaluate((view, by) => (view.scrollTop += by), pixels);
const heightOf = async (locator) => Math.round((await locator.boundingBox()).y);

scene('the place is kept: at the end through a resize, and above it through new messages', async ({ enter }) => {
  await fill(80);
  const page = await enter();
  await page.locator('.member', { hasText: 'pat' }).waitFor();
  await shown(page, 80).waitFor();
  await page.setViewportSize({ width: 1100, height: 480 });
  await composer(page).fill('a\nlong\ndraft\nof\nlines');
  await send('bot', 'followed');
  await becomes(() => isInView(shown(page, 81)), true);

  await scrollBy(page, -150);
  const before = await heightOf(shown(page, 77));
  await send('bot', '@pat below?', { expectsReply: true });
  await button(page, '1 new ↓').waitFor();
  await shown(page, 82).waitFor();
  assert.equal(await heightOf(shown(page, 77)), before);
  await place(page, '# r 1 to answer 1 unread').waitFor();
  await button(page, '1 new ↓').click();
  await becomes(() => isInView(shown(page, 82)), true);
  await becomes(
    () =>
      place(page, '# r')
        .innerText()
        .then((text) => [/to answer/.test(text), /unread/.test(text)]),
    [true, false],
  );
});

scene('scrolling through history skips nothing and holds little', async ({ enter }) => {
  await fill(700);
  const [page, met] = [await enter(), new Set()];
  await shown(page, 700).waitFor();
  for (const [pixels, end] of [
    [-1e6, 1],
    [1e6, 700],
  ]) {
    await becomes(async () => {
      await scrollBy(page, pixels);
      const now = await seqs(page);
      now.forEach((seq) => met.add(seq));
      if (now.length > 300 || now.at(-1) - now[0] !== now.length - 1) met.add(`${now}`);
      return now.includes(end);
    }, true);
  }
  assert.equal(met.size, 700);
});

scene('a room opens where the unread begin', async ({ enter }) => {
  await fill(10);
  const page = await enter();
  await shown(page, 10).waitFor();
  await place(page, 'Needs you').click();
  await page.getByText('Nothing needs you').waitFor();
  await fill(200);
  await place(page, '99+ unread').click();
  await becomes(() => isInView(page.locator('.unread-line + article')), true);
  assert.equal(await page.locator('.unread-line + article').getAttribute('data-seq'), '11');
  await page.getByRole('button', { name: /new ↓/ }).click();
  await becomes(() => isInView(shown(page, 210)), true);
});

scene('a search hit opens among its neighbours, and Back returns', async ({ enter }) => {
  await call('create_room', { roomName: 'second' });
  await fill(100, 'second');
  await send('ann', 'a (Needle) here', { roomName: 'second' });
  await fill(400, 'second');
  await send('ann', 'another (needle)');
  await send('bob', 'a third (needle)', { roomName: 'second' });
  const page = await enter();
  await page.getByRole('link', { name: 'Search' }).click();
  await page.getByLabel('Words').pressSequentially('(NEEDLE\n');
  await becomes(() => page.locator('.hit mark').allInnerTexts(), ['(needle', '(needle', '(Needle']);
  await send('bob', 'attached', { attachment: '(needle)' });
  await page.getByLabel('Attachments too').check();
  await button(page, 'Search').click();
  await becomes(() => page.locator('.hit').count(), 4);
  await page.getByLabel('In room').selectOption('second');
  await page.getByLabel('From', { exact: true }).pressSequentially('ann\n');
  await becomes(() => page.locator('.hit').count(), 1);
  await page.locator('.hit').click();
  for (const seq of [100, 101, 102]) await becomes(() => isInView(shown(page, seq)), true);
  assert.equal(await page.locator('.hit').count(), 1);
  await page.reload();
  await becomes(() => isInView(shown(page, 101)), true);
  await page.goBack();
  await page.getByRole('heading', { name: '# r' }).waitFor();
  await page.goForward();
  await page.getByRole('button', { name: /↓/ }).click();
  await becomes(() => isInView(shown(page, 502)), true);
  await (await enter('room=r&message=9')).getByText('Message #9 is not in this room').waitFor();
});

scene('no click on a room is lost while others are busy', async ({ enter }) => {
  await call('create_room', { roomName: 'second' });
  const page = await enter();
  for (let round = 0; round < 6; round++) {
    const [name, other] = round % 2 ? ['r', 'second'] : ['second', 'r'];
    await place(page, `# ${name}`).hover();
    await page.mouse.down();
    await Promise.all([send('bot', 'busy', { roomName: name }), send('bot', 'busy', { roomName: other })]);
    await place(page, new RegExp(`# ${name} \\d+ unread`)).waitFor();
    await page.mouse.up();
    await page.getByRole('heading', { name: `# ${name}` }).waitFor();
  }
});

scene('a long role leaves room for the name', async ({ enter }) => {
  await call('enter_room', { agentName: 'reviewer', profile: { role: 'a long role '.repeat(15) } });
  const page = await enter();
  const { width, height } = await page.locator('.member .agent', { hasText: 'reviewer' }).boundingBox();
  assert.ok(width > 50 && height < 25);
});

scene('hostile text stays text in every field', async ({ enter }) => {
  const [hostile, name] = ['<script>alert(1)</script><img src=x onerror=f()>', '<img src=x onerror=f()>'];
  const links = `[a](javascript:alert(1)) ![b](http://127.0.0.1:1/b.png) <javascript:alert(1)>\n\n${'>'.repeat(800)}`;
  await call('create_room', { roomName: 'h', description: hostile });
  const as = { roomName: 'h', agentName: name };
  await call('enter_room', { ...as, profile: { role: hostile } });
  await call('enter_room', { ...as, agentName: 'pat' });
  await call('claim', { ...as, keys: [hostile], note: hostile });
  const diff = `--- a/${hostile}\n+++ b/${hostile}\n@@ -1 +1 @@ ${hostile}\n-${hostile}\n+\u202e${hostile}\n`;
  await call('send_message', {
    ...as,
    message: `@pat ${hostile}`,
    attachment: diff,
    attachmentName: hostile,
    metadata: { [hostile]: hostile },
    expectsReply: true,
  });
  await call('send_message', { ...as, message: links });
  await call('add_tasks', { ...as, tasks: [{ id: '..', text: hostile, paths: [name + 'p'], for: name }] });
  await call('update_task', { ...as, id: '..', note: hostile });
  const page = await enter('room=h');
  await becomes(() => shown(page, 1).locator('.text').innerText(), `@pat ${hostile}`);
  const views = {
    'room=h': '.brief code',
    'room=h&attachment=1': '.row.add:has-text("<U+202E>")',
    'room=h&thread=1': '.panel article',
    'room=h&view=board&task=..': '.steps li',
    'view=needs': '.need',
    [`room=h&search=${encodeURIComponent(name)}`]: '.hit',
  };
  for (const [fragment, part] of Object.entries(views)) {
    await page.evaluate((to) => (location.hash = to), fragment);
    await page.locator(part, { hasText: hostile }).first().waitFor();
    assert.equal(
      await page.locator('body script, img:not([src="icon.svg"]), [href^="javascript" i]').count(),
      0,
      fragment,
    );
  }
});
