// Reading a diff: what it shows, where the reader stays, and what has changed from one version to the next.
import assert from 'node:assert/strict';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crewScene } from './crew.js';
import { becomes, button, call, isInView, scene, send } from './stage.js';
import { take, update } from './team.js';

/** Each file as its heading, and then its changed lines with their signs and marks. */
const filesShown = (page) =>
  page.locator('.file').evaluateAll((files) =>
    files.map((file) => [
      file.querySelector('.file-name').textContent.replace(/\s+/g, ' ').trim(),
      ...[...file.querySelectorAll(':is(.add, .del) code')].map((code) => {
        const mark = code.dataset.end ? ` [${code.dataset.end}]` : '';
        return (code.parentElement.matches('.add') ? '+' : '-') + code.textContent + mark;
      }),
    ]),
  );

crewScene('names, line ends, modes and wrong counts are shown as they are', async ({ crew, enter }) => {
  await crew.sh(String.raw`
    printf 'one\n' | tee ends.txt last.txt >run.sh; printf -- '-- old\nkept\n' >a.sql; seq 9 >'old name'
    git add .; git commit -qm Before
    printf 'one\r\n' >ends.txt; printf one >last.txt; chmod +x run.sh; printf '++ new\nkept\n' >a.sql
    mv 'old name' 'new name'; printf '\0' >logo.png; printf 'a\033b\n' >日本語.txt; : >'say "hi"'; git add -A`);
  await send('bot', 'by git', { attachment: `${await crew.sh('git diff --cached')}\n` });
  const miscounted = [
    '--- a/long.py\n+++ b/long.py\n@@ -1,2 +1,2 @@\n-a\n+b\n',
    '--- a/short.py\n+++ b/short.py\n@@ -1 +1 @@\n-c\n+d\n+e\n',
    'And in another file:\n@@ -1 +1 @@\n-f\n+g\n',
  ];
  await send('bot', 'by hand', { attachment: miscounted.join('') });

  const page = await enter('room=r&attachment=1');
  await becomes(
    () => filesShown(page),
    [
      ['a.sql +1 −1', '--- old', '+++ new'],
      ['ends.txt +1 −1', '-one', '+one [CRLF]'],
      ['last.txt +1 −1', '-one', '+one [no newline]'],
      ['logo.png new, binary, not shown'],
      ['new name was old name'],
      ['run.sh mode 100644 → 100755'],
      ['say "hi" new'],
      ['日本語.txt new +1', '+a␛b'],
    ],
  );
  assert.equal(await page.getByText('malformed').count(), 0);

  await page.evaluate(() => (location.hash = 'room=r&attachment=2'));
  await page.getByText('This diff is malformed').waitFor();
  assert.deepEqual(await filesShown(page), [
    ['long.py +1 −1', '-a', '+b'],
    ['short.py +2 −1', '-c', '+d', '+e'],
    ['Unnamed file +1 −1', '-f', '+g'],
    ['Lines outside the diff'],
  ]);
  await page.getByText('states 2 old and 2 new lines, but has 1 and 1').waitFor();
});

scene('the place is kept through Raw, Wrap and the arrows, and jumps arrive', async ({ enter }) => {
  const file = (name, count) => {
    const lines = Array.from({ length: count }, (_, n) => `+${name} ${n + 1} ${'wide '.repeat(n % 50)}\n`);
    return `--- /dev/null\n+++ b/${name}\n@@ -0,0 +1,${count} @@\n${lines.join('')}`;
  };
  await send('bot', 'diff', { attachment: file('one', 300) + file('two', 300) + file('three', 2) });
  const page = await enter('room=r&attachment=1');
  const row = (text) => page.locator('.row', { hasText: `${text} ` }).first();
  const top = (locator) =>
    locator.evaluate((one) =>
      Math.abs(Math.round(one.getBoundingClientRect().top - one.closest('.rows').getBoundingClientRect().top)),
    );
  for (const name of ['three', 'two']) {
    await page.locator('.file-list button', { hasText: name }).click();
    // Firefox scrolls by whole pixels.
    await becomes(async () => (await top(page.getByRole('group', { name }))) <= 1, true);
  }

  await page.evaluate(() => (location.hash += '&line=456'));
  await becomes(async () => (await page.locator('[aria-selected=true] code').innerText()).slice(0, 7), 'two 150');
  for (const tool of ['Raw', 'Wrap', 'Raw', 'Wrap']) {
    const before = await button(page, tool).getAttribute('aria-pressed');
    await button(page, tool).click();
    await becomes(async () => (await button(page, tool).getAttribute('aria-pressed')) === before, false);
    await becomes(() => isInView(row('two 150')), true);
  }
  await page.locator('.rows').press('ArrowDown');
  assert.match(await page.locator('[aria-selected=true] code').innerText(), /^two 1[34]\d /);
});

/** A seeded source of whole numbers below a bound. */
function dice(seed) {
  return (bound) => (seed = (seed * 48271) % 2147483647) % bound;
}

/**
 * One file, which the task edits twice while the team edits it too. Each old line may be replaced, removed or followed
 * by a new one. Where both replace a line there is a conflict, which the second version settles with a line of its own.
 */
function randomFile(roll, teamEdits) {
  const [start, first, team, second, expected] = [[], [], [], [], []];
  const EDITS = [(line) => [line], () => [], (_, own) => [own], (line, own) => [line, own]];
  for (let n = 0, count = 8 + roll(40); n < count; n++) {
    const line = `line ${n}`;
    const pick = (who, odds) => EDITS[roll(odds) ? 0 : 1 + roll(3)](line, `${who} ${n}`);
    const early = pick('first', 8);
    const isUntouched = early.join() === line;
    const isTeams = teamEdits && n % 4 === 0 && roll(3) === 0;
    const theirs = !isTeams ? [line] : isUntouched ? pick('team', 1) : [`team ${n}`];
    let late = roll(8) ? early : pick('second', 2);
    if (isTeams) late = isUntouched ? theirs : [`settled ${n}`];
    // What the second version is to be compared with is the first, merged with the team's lines.
    const merged = !isTeams ? early : [...early.filter((one) => one !== line), ...theirs];
    expected.push(...merged.filter((one) => !late.includes(one)).map((one) => `-${one}`));
    expected.push(...late.filter((one) => !merged.includes(one)).map((one) => `+${one}`));
    start.push(line);
    first.push(...early);
    team.push(...theirs);
    second.push(...late);
  }
  return { start, first, team, second, expected: expected.sort() };
}

crewScene('the changes since the last review are the task’s own, and all of them', async ({ crew, enter }) => {
  const seed = Number(process.env.DIFF_SEED ?? 1);
  const roll = dice(seed);
  const files = Array.from({ length: 120 }, (_, n) => ({ name: `f${n}.txt`, ...randomFile(roll, n % 3) }));
  const atEnd = { start: ['a'], first: ['a', 'mine'], team: ['a', 'theirs'], second: ['a', 'theirs', 'mine'] };
  const clash = { start: ['x=1'], first: ['x=2'], team: ['x=3'], second: ['x=5'] };
  files.push({ name: 'end.txt', ...atEnd, expected: [] });
  files.push({ name: 'clash.txt', ...clash, expected: ['+x=5', '-x=2', '-x=3'] });
  await mkdir(join(crew.project, 'cases'));
  for (const stage of ['start', 'first', 'team', 'second']) {
    const write = (file) => writeFile(join(crew.project, 'cases', file.name), `${file[stage].join('\n')}\n`);
    await Promise.all(files.map(write));
    await crew.sh(`git add .; git commit -qm ${stage}; git tag ${stage}`);
  }
  await call('add_tasks', { agentName: 'lead', tasks: [{ id: 't', text: 'Edit', reviewer: 'rev' }] });
  await take('ann', 't');
  await update('ann', 't', { state: 'done', attachment: `${await crew.sh('git diff start first')}\n` });
  await update('rev', 't', { state: 'working', note: 'Again' });
  await update('ann', 't', { state: 'done', attachment: `${await crew.sh('git diff team second')}\n` });

  const page = await enter('room=r&task=t');
  await page.getByRole('link', { name: 'Since the last review' }).click();
  await page.locator('.file').first().waitFor();
  const shown = new Map((await filesShown(page)).map(([name, ...lines]) => [name.split(/[/ ]/)[1], lines.sort()]));
  const wrong = files.filter(({ name, expected }) => String(shown.get(name) ?? []) !== String(expected));
  assert.deepEqual(
    wrong.map(({ name }) => [name, shown.get(name)]),
    wrong.map(({ name, expected }) => [name, expected]),
    `DIFF_SEED=${seed}: ${JSON.stringify(
      wrong.map(({ name, expected }) => [name, expected.join(), `${shown.get(name)}`]),
      null,
      1,
    )}`,
  );
});
