// A task's panel: its versions and verdicts, and moving it on from there.
import assert from 'node:assert/strict';
import { crewScene } from './crew.js';
import { becomes, button, call, cli, PHONE, scene, stored } from './stage.js';
import { atWork, DIFF, take, task, update } from './team.js';

const link = (page, name) => page.locator('.panel').getByRole('link', { name, exact: true });
const deeds = (page) => page.locator('.steps .byline > span').allInnerTexts();
const changed = (page) => page.locator('.row:is(.add, .del) code').allInnerTexts();
const go = (page, where) => page.evaluate((to) => (location.hash = to), `room=r&${where}`);
const note = (page) => page.getByLabel('Note with the verdict');

crewScene('a person follows a task through its versions, and approves in the reviewer’s place', async (stage) => {
  const { crew, watch } = stage;
  await crew.sh('echo old >a_test.txt; git add .; git commit -qm Test');
  await crew.lead([{ id: 'fix', text: 'Mend it', paths: ['fix.txt'] }]);
  const work = 'printf "kept\\ntry $turn\\n" >fix.txt; echo new >a_test.txt; finish; costs 1000 0.25';
  await crew.agent('ann', `[ -z "$id" ] || { ${work}; }`);
  const judge = 'if [ $turn = 0 ]; then reject "Try once more"; else hold review; fi';
  await crew.agent('rev', `[ -z "$asked" ] || ${judge}`, 'role = "reviewer"');
  await crew.check('! grep -s "try 1" fix.txt');
  crew.start('Job', '--page', '--stay');
  await crew.held('review');

  const page = await watch('room=r&view=board&task=fix');
  await page.locator('.steps .returned', { hasText: 'sent back version 2' }).getByText('try 1').first().waitFor();
  await page.locator('.steps .rejected', { hasText: 'rev rejected version 1' }).getByText('Try once more').waitFor();
  await page.locator('dd', { hasText: '$0.75' }).waitFor();
  await link(page, 'Version 2').click();
  await becomes(() => changed(page), ['old', 'new', 'kept', 'try 1']);
  assert.equal(await button(page, 'Approve').count(), 0);

  await link(page, 'Open version 3').click();
  await link(page, 'Since version 1’s review').click();
  await becomes(() => changed(page), ['try 0', 'try 2']);
  assert.deepEqual(await page.locator('.version-heading .caution').allInnerTexts(), [
    'Outside its paths: a_test.txt',
    'Changes existing tests: a_test.txt',
  ]);
  await page.locator('.row.add .numbers').click();
  await button(page, 'Quote 1 line').click();
  await note(page).fill('Good');
  await button(page, 'Approve').click();
  await crew.awaits('fix', 'done');
  const { notes, landed } = await task('fix');
  assert.equal(notes.at(-1).note, '`fix.txt:2`\n```diff\n+try 2\n```\nGood');
  await go(page, 'task=fix');
  await becomes(
    async () => (await deeds(page)).slice(0, 2),
    ['The queue landed version 3', 'pat approved version 3 in place of rev'],
  );
  await page.locator('dd', { hasText: landed.slice(0, 7) }).waitFor();
  assert.equal(await button(page, 'Cancel task').count(), 0);
  await crew.release('review');
});

crewScene('commits from a terminal have git’s diff, until it is erased or pruned', async ({ crew, enter }) => {
  await crew.check('[ ! -e red ]');
  crew.start('--stay');
  await crew.says('Waiting for more work');
  await crew.sh('git worktree add -q --detach ../desk');
  const handIn = async (id, script, state) => {
    const commit = await crew.sh(`cd ../desk; git checkout -q --detach main; ${script}; git add .
      git commit -qm Work; git rev-parse HEAD`);
    await take(id, id);
    await update(id, id, { state: 'done', commit });
    await crew.awaits(id, state);
  };
  await call('add_tasks', { agentName: 'lead', tasks: ['one', 'two'].map((id) => ({ id, text: 'Work' })) });
  await handIn('one', 'echo first >a.txt', 'done');
  await handIn('two', 'echo conflict >a.txt', 'working');
  await handIn('two', 'echo failure >red', 'working');
  await crew.stop();
  await handIn('two', 'echo waiting >b.txt', 'landing');

  const page = await enter();
  const open = async (id, version) => {
    await go(page, `task=${id}`);
    await link(page, `Version ${version}`).click();
  };
  for (const [id, version, lines] of [
    ['one', 1, ['a', 'first']],
    ['two', 1, ['a', 'conflict']],
    ['two', 2, ['failure']],
  ]) {
    await open(id, version);
    await becomes(() => changed(page), lines);
  }
  await cli(['redact', 'r', String((await stored()).findLast(({ attachment }) => attachment).seq)]);
  await page.getByText('Its diff has been erased').waitFor();
  await open('two', 3);
  await page.getByText('attaches git’s diff once it has tried').waitFor();

  await cli(['clear', 'r', '--confirm']);
  await go(page, 'task=one');
  await page.getByText('Its diff has been pruned').waitFor();
  await link(page, 'See version 1').waitFor();
});

scene('a verdict is on the version that is shown, and its words are never lost', async ({ enter }) => {
  const page = await enter(`room=r&attachment=${await atWork()}`);
  await page.getByRole('heading', { name: 'Task lexer · version 1 of 1' }).waitFor();
  await note(page).fill('Looks right');
  await page.keyboard.press('Escape');
  await page.locator('.panel').waitFor({ state: 'detached' });
  await page.goBack();
  await becomes(() => note(page).inputValue(), 'Looks right');

  // Each of these changes comes while the verdict is on its way, so that only the rules can stop it.
  const approveDuring = async (change) => {
    const overtake = async (route) => {
      await change();
      await route.continue();
    };
    await page.route('**/api/task/r', overtake, { times: 1 });
    await button(page, 'Approve').click();
  };
  await approveDuring(() => update('worker1', 'lexer', { state: 'done', attachment: DIFF.replace('4);', '5);') }));
  await page.getByText('which is not the one shown').waitFor();
  await page.getByText('Version 1 is outdated').waitFor();
  assert.ok((await changed(page)).some((line) => line.endsWith('4);')));
  assert.equal((await task('lexer')).state, 'review');

  await link(page, 'Open version 2').click();
  await page.getByRole('heading', { name: 'version 2 of 2' }).waitFor();
  await approveDuring(() => cli(['task', 'reject', 'r', 'lexer', '--note', 'No']));
  await page.getByText('lexer is working now').waitFor();
  await page.getByText('rejected version 2').waitFor();
  assert.deepEqual([(await task('lexer')).state, await note(page).inputValue()], ['working', 'Looks right']);
});

scene(
  'on a phone, a person sees why a task has stopped, edits it and moves it on',
  async ({ enter }) => {
    await atWork();
    await call('add_tasks', { agentName: 'lead', tasks: [{ id: 'hard', text: 'Hard', reviewer: 'rev' }] });
    await take('ann', 'hard');
    for (let round = 1; round <= 5; round++) {
      await update('ann', 'hard', { state: 'done' });
      await update('rev', 'hard', { state: 'working', note: `Wrong ${round}` });
    }
    const page = await enter('room=r&view=board');
    await page.getByRole('region', { name: 'failed' }).getByText('The corpus is missing').waitFor();
    await page.getByRole('region', { name: 'stuck' }).getByText('Wrong 5').tap();
    await page.getByRole('region', { name: 'Reason' }).getByText('Wrong 5').waitFor();
    await button(page, 'Reopen').tap();
    await becomes(async () => (await task('hard')).state, 'ready');

    await go(page, 'view=board&task=lexer');
    await page.getByRole('heading', { name: 'Task lexer' }).waitFor();
    await button(page, 'Reopen').tap();
    await page.getByRole('dialog').getByText('Version 1, which worker1 has handed in, is discarded').waitFor();
    await button(page, 'Go back').tap();
    await link(page, 'Edit or reassign').tap();
    const field = (label) => page.getByRole('form', { name: 'Edit lexer' }).getByLabel(label);
    await field('What is to be done').fill('Borrow it');
    await field('Paths').fill('src/{lexer,span}.rs, docs/');
    await field('Needs').fill('nothing');
    await field('Reviewer').selectOption('lead');
    await field('For').selectOption('worker2');
    await page.reload();
    await page.getByText('If it goes to worker2: Version 1, which worker1 has handed in, is discarded').waitFor();
    await button(page, 'Save').tap();
    await page.locator('.problem', { hasText: 'nothing' }).waitFor();
    await field('Needs').fill('hard');
    // A second tap on Save could come soon enough to count as a double tap, which the page drops.
    await field('Needs').press('Enter');
    await page.getByText('changed its text, paths, reviewer, needs, assignee').waitFor();
    const { text, paths, needs, reviewer, for: assignee } = await task('lexer');
    assert.deepEqual(
      [text, paths, needs, reviewer, assignee],
      ['Borrow it', ['src/{lexer,span}.rs', 'docs/'], ['hard'], 'lead', 'worker2'],
    );
  },
  PHONE,
);

scene('a large plan draws few cards, and lists every task on request', async ({ enter }) => {
  for (const batch of [0, 1]) {
    const tasks = Array.from({ length: 110 }, (_, n) => ({ id: `t${batch}-${n}`, text: 'Work' }));
    await call('add_tasks', { agentName: 'lead', tasks });
  }
  const page = await enter('room=r&view=board');
  await becomes(() => page.locator('.columns .card').count(), 20);
  await button(page, 'Show all 220').click();
  await becomes(() => page.locator('.columns .card').count(), 220);
});
