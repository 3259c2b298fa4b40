// Marks: what is unread, what mentions me, what waits for me, and who is in the room.
import assert from 'node:assert/strict';
import { becomes, button, call, cli, fill, isInView, place, scene, send, shown } from './stage.js';
import { DIFF, take, task, update } from './team.js';

const need = (page, text) => page.locator('.need', { hasText: text });
const join = (...names) => Promise.all(names.map((agentName) => call('enter_room', { agentName })));
const marks = (page) => place(page, '# r').locator('.count').allTextContents();
const tags = (page) => page.locator('#timeline .mark').allTextContents();
const board = async (viewer) => JSON.parse(await cli(['--agent', viewer, 'board', '--json']));
const ask = (agentName, message, more) => send(agentName, message, { expectsReply: true, ...more });

scene('a mention, a question for me and stuck work are told apart', async ({ enter }) => {
  await join('pat', 'ann');
  await cli(['--agent', 'kim', 'send', 'r', 'hello', '--person']);
  await ask('ann', '@kim may I?');
  await ask('ann', '@bob are you there?');
  const page = await enter('view=needs');
  await becomes(() => marks(page), ['1 stuck', '3 unread']);
  await becomes(() => page.title(), '● Needs you · agent-rooms');
  const [pats, kims] = [await board('pat'), await board('kim')];
  assert.deepEqual([pats.needsYou, pats.needsOthers[0].seq, kims.needsYou[0].seq], [[], 2, 2]);

  await send('ann', '@pat for your information');
  await becomes(() => page.title(), '@ Needs you · agent-rooms');
  await ask('ann', '@pat is this right?', { attachment: DIFF, attachmentName: 'lexer.diff' });
  await becomes(() => marks(page), ['?1 to answer', '1 stuck', '@1 mentioning you', '5 unread']);
  await becomes(() => page.title(), '(1) Needs you · agent-rooms');
  await need(page, 'is this right?').getByText('just now').waitFor();
  await need(page, 'is this right?').getByRole('link', { name: 'lexer.diff' }).click();
  await page.locator('.row', { hasText: 'borrows_its_input' }).waitFor();
  await becomes(() => tags(page), ['waits for kim', 'stuck, waits for bob', 'to you', 'waits for you']);

  await page.goBack();
  await need(page, 'is this right?').getByRole('textbox').pressSequentially('yes\n');
  await need(page, 'is this right?').waitFor({ state: 'detached' });
  await send('bob', 'here', { replyTo: 3 });
  await becomes(() => marks(page), ['1 unread']);
  await place(page, '# r').click();
  await becomes(() => tags(page), ['waits for kim', 'to you']);
  await becomes(() => marks(page), []);
});

scene('only what I have passed is read, and a mention only once it was in view', async ({ enter }) => {
  await join('pat');
  await send('ann', '@pat long ago');
  await fill(60);
  const page = await enter();
  await shown(page, 61).waitFor();
  await becomes(() => marks(page), ['@1 mentioning you', '1 unread']);
  await button(page, 'First unread ↑').click();
  await becomes(() => isInView(shown(page, 1)), true);
  await becomes(() => marks(page), []);

  await place(page, 'Needs you').click();
  await page.getByText('Nothing needs you').waitFor();
  await fill(200);
  await ask('ann', '@pat after all that?');
  await need(page, 'after all that?').getByRole('link', { name: 'r #262' }).click();
  await becomes(() => isInView(shown(page, 262)), true);
  await page.reload();
  await button(page, 'First unread ↑').click();
  await becomes(() => isInView(shown(page, 62)), true);
  assert.equal(await page.locator('.unread-line + article').getAttribute('data-seq'), '62');
  await becomes(() => marks(page), ['?1 to answer', '99+ unread']);
  await button(page, '99+ new ↓').click();
  await button(page, 'Mark all read').click();
  await becomes(() => marks(page), ['?1 to answer']);
});

scene('dismissing one pause does not hide the next', async ({ enter }) => {
  await cli(['--agent', 'kim', 'pause', 'r']);
  const page = await enter('view=needs');
  await button(need(page, 'paused by kim'), 'Dismiss').click();
  await page.getByText('Nothing needs you').waitFor();
  await page.close();
  for (const command of ['resume', 'pause']) await cli(['--agent', 'kim', command, 'r']);
  await need(await enter('view=needs'), 'paused by kim').waitFor();
});

scene('a removed member is gone, and Remove says what becomes of its work', async ({ enter }) => {
  const tasks = ['given', 'begun'].map((id) => ({ id, text: id, paths: [`${id}.rs`], reviewer: 'kim' }));
  await call('add_tasks', { agentName: 'kim', tasks });
  await take('ann', 'given');
  await update('ann', 'given', { state: 'done', attachment: DIFF });
  await take('ann', 'begun');
  await call('claim', { agentName: 'ann', keys: ['notes.md'] });
  const page = await enter();
  const listed = (title, part) => page.getByRole('list', { name: title }).locator(part).allTextContents();
  await becomes(async () => (await listed('Claims', 'code')).sort(), ['begun.rs', 'given.rs', 'notes.md']);
  await button(page, 'Remove ann').click();
  assert.match(await page.getByRole('dialog').innerText(), /handed in stays in review .* keeps its paths/);
  await button(page.getByRole('dialog'), 'Remove').click();
  await becomes(() => listed('Members', '.agent'), ['kim', 'pat']);
  assert.deepEqual(await listed('Claims', 'code'), ['given.rs']);
  assert.deepEqual([(await task('given')).state, (await task('begun')).state], ['review', 'ready']);
  assert.match(await cli(['who', 'r']), /ann +left/);
});
