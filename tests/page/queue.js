// The merge queue and the timeline on the Job tab, against a real team.
import assert from 'node:assert/strict';
import { APPROVES, crewScene, WORKS } from './crew.js';
import { becomes, button, cli, PHONE, send } from './stage.js';

const region = (page, name) => page.getByRole('region', { name, exact: true });
const queue = (page) => page.locator('main .queue');
const output = (page) => region(page, 'Output of the check');
const span = (page, name) => region(page, 'Timeline').getByRole('link', { name });
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel.split(',')[0]);

crewScene('the queue shows its check as it runs, and why work went back', async ({ crew, enter, watch }) => {
  await crew.lead([{ id: 'one', text: 'One' }]);
  await crew.agent('ann', `[ "$turn" = 0 ] || hold repair\n${WORKS}`);
  await crew.agent('rev', APPROVES, 'role = "reviewer"');
  await crew.check(String.raw`
    [ "$(cat one.txt 2>/dev/null)" = 0 ] || { echo all green; exit; }
    [ ! -e "$T/released-first" ] || hold second
    printf '\033[31m<b>bold</b>\033[0m \342\200\256\n10%%\r'; hold first
    printf '100%%\r\none test is red\n'; exit 1`);
  crew.start('Job', '--page', '--stay');
  await crew.held('first');
  const pages = [await watch(), await enter('room=r&view=job')];
  for (const page of pages) {
    await queue(page).getByText('Checking one, first try').waitFor();
    await queue(page).getByRole('link', { name: 'Output and details' }).click();
    await becomes(() => output(page).textContent(), '<b>bold</b> <U+202E>\n10%');
  }
  const page = pages[1];
  await crew.release('first');
  await queue(page).getByText('Checking one, second try').waitFor();
  await crew.release('second');
  await queue(page).getByText('one went back: The check failed').waitFor();
  await page.locator('.panel pre').getByText('100% one test is red').waitFor();
  await queue(page).getByText('Last check: the branch alone passed').waitFor();
  await becomes(() => output(page).textContent(), 'all green\n');

  const { seq } = await send('bot', 'a secret');
  await cli(['redact', 'r', String(seq)]);
  await page.getByText('Its output is no longer kept').waitFor();
  assert.equal(await output(page).count(), 0);

  await crew.release('repair');
  await span(page, 'The queue: landing one').waitFor();
  await span(page, 'rev: review one').waitFor();
  await span(page, 'The queue: sent back one').focus();
  await page.keyboard.press('End');
  assert.equal(await focused(page), 'The queue: landing one');
  await page.keyboard.press('ArrowUp');
  assert.equal(await focused(page), 'rev: review one');
  assert.equal(await page.locator('.span[tabindex="0"]').count(), 1);
  await page.keyboard.press('Enter');
  await page.waitForURL(/task=one/);
});

crewScene(
  'the timeline goes on after a kill, and works by touch',
  async ({ crew, enter }) => {
    await crew.agent('ann', 'limited 3600');
    crew.start('Job');
    const page = await enter('room=r&view=job');
    await span(page, /ann: waiting job-1, .* for [3-9] s/).waitFor();
    await crew.stop('SIGKILL');
    await crew.script('ann', WORKS);
    crew.start();
    await span(page, 'The queue: landing job-1').waitFor();
    await queue(page).getByText('Not running').waitFor();
    const [waiting, gap] = await Promise.all(
      [span(page, 'ann: waiting'), page.locator('.track .break')].map((all) => all.first().boundingBox()),
    );
    assert.ok(waiting.x + waiting.width <= gap.x + 1, 'the wait ends with its run');
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

    await button(page, 'Next span').tap();
    await page.locator('.caption').getByText('ann: work').waitFor();
    await span(page, 'ann: waiting').first().tap();
    await page.waitForURL(/task=job-1/);
  },
  PHONE,
);
