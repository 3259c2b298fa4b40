// The Job tab and an agent's panel, beside a real team.
import assert from 'node:assert/strict';
import { APPROVES, crewScene, WORKS } from './crew.js';
import { JOB, playNight } from './night.js';
import { becomes, button, call, cli, PHONE, place, send, stored, texts } from './stage.js';

const DESKTOP = { viewport: { width: 1280, height: 800 } };

const part = (page, name) => page.getByRole('region', { name, exact: true });
const meter = (page, name) => part(page, 'Job').getByRole('group', { name, exact: true });
const agent = (page, name) => page.locator('.job-agent').filter({ has: page.getByText(name, { exact: true }) });
const ids = (page, group) => part(page, group).locator('.subject b').allTextContents();
const turns = (page) => page.getByRole('group', { name: 'Turns' });
const shows = (locator, text) => locator.filter({ hasText: text }).waitFor();
const overflow = (page) =>
  page.locator('.job').evaluate((job) => [job.scrollWidth - job.clientWidth, job.scrollHeight - job.clientHeight]);

crewScene(
  'one screen shows a job while it runs, once it is interrupted, and after it has ended',
  async ({ crew, watch, enter }) => {
    await playNight(crew);
    const page = await watch('');
    await shows(part(page, 'Job'), JOB);
    await shows(part(page, 'Job').getByRole('status'), 'Running');
    await becomes(() => ids(page, 'Landed'), ['cli', 'cows', 'ordinals', 'accents']);
    assert.deepEqual(await ids(page, 'Stuck'), ['locales', 'docs']);
    assert.deepEqual(await ids(page, 'Under way'), ['schema', 'stdin']);
    await shows(part(page, 'Stuck'), /locales\/de\.toml, which is not in the repository.*It waits for locales/);
    await shows(part(page, 'Landed').getByRole('link', { name: 'ordinals' }), 'outside paths');
    const merges = (await crew.sh('git log --first-parent --format=%H main..team/r')).split('\n');
    const shownMerges = await part(page, 'Landed').locator('code').allTextContents();
    assert.deepEqual(shownMerges.sort(), merges.map((merge) => merge.slice(0, 7)).sort());

    await shows(agent(page, 'ann'), /stdin for .*Bash: python -m pytest.*% of its own budget/);
    await shows(agent(page, 'bob'), /waits for its usage limit, until .*% of the job's budget/);
    await shows(agent(page, 'lead'), /waits for a reply to #\d+ from pat/);
    await part(page, 'Timeline').waitFor();
    await part(page, 'Queue').waitFor();
    assert.deepEqual(await overflow(page), [0, 0]);
    await crew.set('max-tokens = 30_000_000\nmax-cost = 20');
    await shows(meter(page, 'Tokens'), 'of 30 M');

    await part(page, 'Needs you').getByText('may we drop Python 3.8?').click();
    await page.getByRole('textbox', { name: 'Answer to lead' }).fill('Yes.');
    await button(page, 'Reply').click();
    await becomes(async () => (await texts()).includes('Yes.'), true);

    await crew.stop();
    await shows(part(page, 'Job').getByRole('status'), 'Interrupted');
    const later = await enter('view=needs');
    await place(later, '# r').click();
    await becomes(() => ids(later, 'Unfinished'), ['locales', 'schema', 'stdin', 'docs']);
    await part(later, 'Timeline').waitFor();
    assert.deepEqual(await overflow(later), [0, 0]);

    await crew.script('bob', WORKS);
    await crew.release('ann');
    crew.start();
    assert.equal(await crew.ended(), 1);
    await shows(part(later, 'Job').getByRole('status'), 'Ended unfinished');
    const { summary } = JSON.parse(await crew.sh('agent-rooms team report --json'));
    await shows(meter(later, 'Landed'), '6 of 8');
    await shows(meter(later, 'Cost'), `$${summary.cost.toFixed(2)} of $20.00`);
    await shows(meter(later, 'Tokens'), 'of 30 M');
    const command = await later.locator('.taking code').textContent();

    await crew.sh('git branch -f team/r team/r^; agent-rooms team report');
    await shows(meter(later, 'Landed'), '5 of 8');
    await shows(part(later, 'Stuck'), "the team's branch has lost it");
    assert.match(await crew.sh(`${command}; ls`), /^cows\.txt$/m);
    await part(later, 'Stuck').getByRole('listitem').filter({ hasText: 'has lost it' }).getByRole('link').click();
    const landing = later.getByRole('term').filter({ hasText: /^(Landed as|Lost)$/ });
    await becomes(() => landing.allTextContents(), ['Lost']);
  },
  DESKTOP,
);

crewScene(
  'on a phone, a person follows an agent and stops it, and another finishes its task',
  async ({ crew, watch }) => {
    const hostile = String.raw`<img src=x onerror=alert(1)> \u001b[31m \u202eevil`;
    await crew.lead([
      { id: 'first', text: 'Keep bob busy', for: 'bob' },
      { id: 'fence', text: 'Paint the fence' },
    ]);
    await crew.agent('ann', `echo half >half.txt; says '${hostile}'; hold said; does 'mix paint'; hold never`);
    await crew.agent('bob', `hold bob; ${WORKS}`);
    await crew.agent('rev', APPROVES, 'role = "reviewer"');
    crew.start('Two things', '--page');
    const page = await watch();
    await crew.held('said');
    await agent(page, 'ann').tap();
    await shows(turns(page), /<img src=x onerror=alert\(1\)>.*<U\+202E>evil/);
    await turns(page).getByText('Turn 1').tap();
    await shows(turns(page).locator('pre:visible'), 'Paint the fence');
    await crew.release('said');
    await shows(turns(page), 'Bash: mix paint');

    await button(page, 'Stop agent').tap();
    await button(page.getByRole('dialog'), 'Stop').tap();
    await shows(turns(page), 'interrupted: pat told it to stop');
    await page.getByRole('link', { name: 'Close' }).tap();
    await shows(agent(page, 'ann'), 'stopped by pat');
    assert.equal((await overflow(page))[0], 0);
    assert.equal((await stored()).find(({ message }) => message === 'stopped ann').agentName, 'pat');

    await crew.release('bob');
    assert.equal(await crew.ended(), 0);
    await shows(part(page, 'Job').getByRole('status'), 'Ended well');
    assert.equal(await crew.sh('git show team/r:half.txt'), 'half');
  },
  PHONE,
);

crewScene(
  'the turns of an agent with no job are paged, bounded, erased, and kept from a limited token',
  async ({ crew, enter, context, link }) => {
    const counts = (from, to) => `for n in $(seq ${from} ${to}); do says "line $n"; done`;
    await crew.agent('ann', `${counts(1, 900)}; hold first; ${counts(901, 905)}; does 'echo hunter2'; hold second`);
    await send('kim', 'Welcome');
    crew.spawn('--agent', 'ann', 'run', 'claude', '--room', 'r', '--max-tokens', '5000', 'Count.');
    await crew.held('first');
    const page = await enter('');
    await shows(page.locator('.job'), 'This room has had no job');
    await shows(agent(page, 'ann'), '0% of its own budget');
    await agent(page, 'ann').click();

    const lines = () => turns(page).locator('li p').allTextContents();
    const isSeen = (text) =>
      turns(page)
        .getByText(text, { exact: true })
        .evaluate((line) => {
          const { left, top, height } = line.getBoundingClientRect();
          return document.elementFromPoint(left + 2, top + height / 2) === line;
        });
    await becomes(() => isSeen('line 900'), true);
    while (await button(page, 'Earlier turns').count()) {
      const [first] = await lines();
      await button(page, 'Earlier turns').scrollIntoViewIfNeeded();
      await button(page, 'Earlier turns').press('Enter');
      await becomes(async () => (await lines())[0] === first, false);
      assert.ok(await isSeen(first), 'the place is kept');
    }
    assert.deepEqual(
      await lines(),
      Array.from({ length: 599 }, (_, n) => `line ${n + 1}`),
    );
    await button(page, 'Go to the latest').press('Enter');
    await becomes(() => isSeen('line 900'), true);
    await crew.release('first');
    await becomes(() => isSeen('Bash: echo hunter2'), true);

    const limited = await context.browser().newPage();
    const token = await cli(['token', 'add', 'lee', '--person', '--room', 'r']);
    await limited.goto(`${link.origin}/#token=${token}&room=r&view=job&agent=ann`);
    await shows(turns(limited), 'a token that is limited to some rooms is not shown them');
    await agent(limited, 'ann').waitFor();
    assert.doesNotMatch(await limited.content(), /hunter2/);
    await limited.close();

    // The words are erased through another room, of which this view hears nothing.
    await call('create_room', { roomName: 'other' });
    await call('send_message', { roomName: 'other', agentName: 'ann', message: 'hunter2' });
    await cli(['redact', 'other', '1']);
    await shows(turns(page), 'No turn is on record');
    await becomes(async () => (await page.content()).includes('hunter2'), false);

    await page.evaluate(() => (location.hash = 'room=r&view=job&agent=elsewhere'));
    await shows(turns(page), 'kept only on the machine that runs it');
  },
  DESKTOP,
);

crewScene(
  'a long list of tasks leaves the timeline on the screen',
  async ({ crew, watch }) => {
    await crew.lead(Array.from({ length: 30 }, (_, n) => ({ id: `t${n + 1}`, text: `Part ${n + 1}` })));
    await crew.agent('ann', 'hold ann');
    crew.start('Many things', '--page');
    await crew.held('ann');
    const page = await watch();
    const last = page.getByRole('link', { name: '10 more on the board' });
    await Promise.all([last.waitFor(), part(page, 'Timeline').waitFor()]);
    assert.deepEqual(await overflow(page), [0, 0]);
    await last.click();
    await page.waitForURL(/view=board/);
  },
  DESKTOP,
);
