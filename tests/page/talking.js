// Reading and sending messages. These tests run in each browser, and behind nginx.
import assert from 'node:assert/strict';
import { becomes, button, call, cli, composer, fill, isInView, place, scene, send, shown, texts } from './stage.js';
import { approved, atWork, DIFF } from './team.js';

scene('a person is asked, and answers', async ({ enter, link }) => {
  await fill(120);
  const page = await enter();
  await becomes(() => isInView(shown(page, 120)), true);
  assert.equal(page.url(), `${link.origin}/#room=r`, 'the token leaves the address bar');
  await page.locator('.member', { hasText: 'pat' }).waitFor();

  const receipt = await send('bot', '@pat ready?\n```sh\nmake test\n```', { expectsReply: true });
  assert.equal(receipt.notInRoom, undefined, 'one who only watches is a member');
  await shown(page, 121).getByText('waits for you').waitFor();
  assert.deepEqual(await shown(page, 121).locator('mark, .fenced').allInnerTexts(), ['@pat', '```sh\nmake test\n```']);
  const woken = call('wait_for_messages', { agentName: 'bot', replyTo: 121 });
  await page.locator('.member', { hasText: /bot.*waiting/ }).waitFor();
  await button(shown(page, 121), 'Reply').click();
  await page.keyboard.type('@b');
  await page.keyboard.press('Tab');
  await page.keyboard.type('go ahead');
  await page.keyboard.press('Enter');
  const [answer] = (await woken).messages;
  assert.deepEqual([answer.message, answer.person], ['@bot go ahead', true]);
  await becomes(() => isInView(shown(page, 122)), true);
  await shown(page, 121).getByText('waits for you').waitFor({ state: 'detached' });
});

scene('a draft outlasts a reload, and stays in its room', async ({ enter }) => {
  await call('create_room', { roomName: 'second' });
  await send('bot', 'question');
  const page = await enter();
  await button(shown(page, 1), 'Reply').click();
  await composer(page).fill('for the first');
  await page.getByLabel('Needs a reply').check();
  await place(page, 'second').click();
  await becomes(() => composer(page).inputValue(), '');
  await composer(page).fill('for the second');
  await composer(page).press('Enter');
  await place(page, '# r').click();
  await shown(page, 1).waitFor();
  await page.reload();
  await composer(page).press('Enter');
  await becomes(
    async () => [await texts('r'), await texts('second')],
    [['question', 'for the first'], ['for the second']],
  );
  const [{ replyTo, expectsReply }] = (await call('get_messages', { limit: 1 })).messages;
  assert.deepEqual([replyTo, expectsReply], [1, true]);
});

scene('a second tab follows too, and a review in it approves those bytes', async ({ enter }) => {
  const diffSeq = await atWork();
  const [first, second] = [await enter(), await enter(`room=r&attachment=${diffSeq}`)];
  await button(second, 'Approve').click();
  await second.getByText('approved version 1').waitFor();
  await first.getByRole('link', { name: new RegExp(`Approved #${diffSeq}, version [0-9a-f]{10}`) }).waitFor();
  assert.match(await approved(DIFF), /^Approved by pat/);
});

scene('two people follow a room at once in one browser', async ({ enter, open }) => {
  const tabs = [await enter(), await open(`#token=${await cli(['token', 'add', 'lee', '--person'])}`)];
  await send('bot', 'to both');
  for (const tab of tabs) await shown(tab, 1).waitFor();
});
