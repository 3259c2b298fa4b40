// Formatting never drops or adds a character, on the screen or in what is copied.
import assert from 'node:assert/strict';
import { becomes, call, composer, scene, shown } from './stage.js';

const SEED = Number(process.env.SEED ?? 24);
/** The page opens on this many messages. */
const COUNT = 50;
/** The real clipboard is slow, so only this many go through it. */
const COPIED = 8;

const REPORTED = [
  'delete src/*.rs and tests/*.rs',
  '5~10 ms, was 20~30 ms; pkg/__init__.py; 2*3*4; C:\\Users\\me\\.config',
  '- old\n+ new\n\n3. third\n3. again',
  ' no\u00a0break\t\n```\n a \n```\n\n| a | b |\n|-|-|\n\n',
];
const PARTS = [
  ...['*', '**', '_', '__', '~', '~~', '\\', '\\*', '\\|', '#', '`', '``', '|', '[', ']', '(', ')', '<', '>', '!'],
  ...['\n- ', '\n+ ', '\n* ', '\n7. ', '\n1) ', '\n> ', '\n# ', '\n---\n', '\n===\n', '\n- [x] ', '\n    ', '  \n'],
  ...['\n```\n', '\n```js\n', '\n```diff\r\n', '\n  ````html x\n', '\n~~~py\n', '\n```md\n', 'var a = "<b>";'],
  ...['\n| a | b |\n|:--|--:|\n| 1 | 2 | 3 |\n', '\na|b\n-|-\n', '&amp;', '&#42;', '&nbsp;', '<b>', '<!-- x -->'],
  ...['[a](https://example.com/a_b "title")', '![i](https://example.com/i.png)', '\n[r]: https://example.com\n'],
  ...['<https://example.com>', 'https://example.com/(a)*.', 'mailto:a@example.com', 'www.example.com', '@pat'],
  ...[' ', '   ', '\t', '\n', '\n\n\n', '\r\n', '\r', '\u00a0', '\u3000', '\u200b', '\u202e', '\u2067', '\x1b[31m'],
  ...['word', '日本語', 'שלום', 'e\u0301', '👩‍💻'],
];

function nastyTexts(count) {
  let state = SEED;
  const below = (limit) => (state = (state * 48271) % 0x7fffffff) % limit;
  const text = () => Array.from({ length: 1 + below(40) }, () => PARTS[below(PARTS.length)]).join('');
  return Array.from({ length: count }, text);
}

const post = (texts) => call('send_messages', { agentName: 'bot', messages: texts.map((message) => ({ message })) });

/** The characters that are in the page but that the style sheet gives no room on the screen. */
function undrawn(bodies) {
  const isUndrawn = (node) => {
    const range = document.createRange();
    range.selectNode(node.parentElement.matches('.control') ? node.parentElement : node);
    return /[^\s\p{M}]/u.test(node.data) && !range.getBoundingClientRect().width;
  };
  const leaves = (node) => (node.childNodes.length ? [...node.childNodes].flatMap(leaves) : node.data ? [node] : []);
  return bodies
    .flatMap(leaves)
    .filter(isUndrawn)
    .map((node) => node.data);
}

scene(`every character is shown and copied (seed ${SEED})`, async ({ enter }) => {
  const texts = [...REPORTED, ...nastyTexts(COUNT - REPORTED.length)];
  await post(texts);
  const page = await enter();
  const bodies = page.locator('#timeline .text');
  await becomes(() => bodies.count(), COUNT);
  assert.deepEqual(await bodies.allTextContents(), texts);
  await page.locator('[class^=hljs]').first().waitFor();
  assert.deepEqual(await bodies.allTextContents(), texts, 'after colouring');
  assert.deepEqual(await bodies.evaluateAll(undrawn), []);

  // The clipboard is read by pasting. Systems differ in the line breaks that it keeps.
  await page.evaluate(() => {
    globalThis.pasted = [];
    document.addEventListener('paste', (event) => {
      globalThis.pasted.push(event.clipboardData.getData('text/plain'));
      event.preventDefault();
    });
  });
  for (const body of (await bodies.all()).slice(0, COPIED)) {
    await body.evaluate((element) => {
      element.closest('article').focus();
      globalThis.getSelection().selectAllChildren(element);
    });
    await page.keyboard.press('ControlOrMeta+c');
    await composer(page).press('ControlOrMeta+v');
  }
  const withPlainBreaks = (all) => all.map((text) => text.replace(/\r\n?/g, '\n'));
  assert.deepEqual(
    withPlainBreaks(await page.evaluate(() => globalThis.pasted)),
    withPlainBreaks(texts.slice(0, COPIED)),
  );
});

scene('code, links and tables are told from prose', async ({ enter }) => {
  await post([
    '  ```c#\r\n  var a\r\n  ```\r\nthen ``a ` b`` and a lone `',
    'see https://example.com/a?b=1&c=2, [it](https://example.com/a_(b) "t"), https://example.com/をどうぞ `http://no.example`',
    'a|b\n-|-\nlonger|c\nprose \u202e',
  ]);
  const page = await enter();
  await shown(page, 1).locator('.hljs-keyword').waitFor();
  assert.deepEqual(await shown(page, 1).locator('code').allTextContents(), [
    '  ```c#\r\n  var a\r\n  ```\r',
    '``a ` b``',
  ]);
  const links = (all) => all.map((link) => [link.getAttribute('href'), link.textContent]);
  assert.deepEqual(
    await shown(page, 2).locator('.text a').evaluateAll(links),
    ['https://example.com/a?b=1&c=2', 'https://example.com/a_(b)', 'https://example.com/'].map((to) => [to, to]),
  );
  const lefts = (all) => all.filter((cell) => cell.textContent.startsWith('|')).map((cell) => cell.offsetLeft);
  const [left, ...others] = await shown(page, 3).locator('.table > span').evaluateAll(lefts);
  assert.deepEqual(others, [left, left]);
  assert.equal(await shown(page, 3).locator('.control').getAttribute('data-code'), 'U+202E');
});
