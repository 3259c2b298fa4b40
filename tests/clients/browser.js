// Uses the web page as a person would. Usage: browser.js BINARY, with a data directory in the environment.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { launch } from './chromium.js';

const binary = process.argv[2];
const call = async (tool, args) => JSON.parse((await promisify(execFile)(binary, ['call', tool, JSON.stringify({ roomName: 'r', ...args })])).stdout);
const send = (agentName, message, more) => call('send_message', { agentName, message, ...more });

let server;
async function serve(address) {
  server = spawn(binary, ['serve', '--listen', address, '--agent', 'pat'], { stdio: ['ignore', 'pipe', 'ignore'] });
  for await (const line of createInterface({ input: server.stdout })) if (line.startsWith('Page: ')) return line.slice(6);
}

const browser = await launch();
try {
  await call('create_room', {});
  await call('create_room', { roomName: 'second' });
  await call('send_messages', { agentName: 'bot', messages: Array.from({ length: 120 }, (_, n) => ({ message: `old ${n + 1}` })) });
  const link = new URL(await serve('127.0.0.1:0'));
  const page = await browser.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error));
  page.on('console', (entry) => /Content Security|Trusted/.test(entry.text()) && faults.push(entry.text()));
  page.on('request', (request) => request.url().startsWith(link.origin) || faults.push(request.url()));
  const shown = (seq) => page.locator(`#timeline [data-seq="${seq}"]`);

  await page.goto(link.origin);
  await page.getByRole('button', { name: 'Sign in' }).waitFor();
  await page.goto(link.href);
  await shown(120).waitFor();
  assert.equal(page.url(), `${link.origin}/`, 'the token leaves the address bar');

  await send('bot', '@pat ready?\n```sh\nmake test\n```', { expectsReply: true });
  await shown(121).waitFor();
  assert.deepEqual(await shown(121).locator('mark, pre').allInnerTexts(), ['@pat', 'make test']);
  await page.locator('#requests', { hasText: 'waits for pat' }).waitFor();
  const woken = call('wait_for_messages', { agentName: 'bot', replyTo: 121 });
  await page.locator('#members li', { hasText: /bot.*waiting/ }).waitFor();
  await shown(121).getByRole('button', { name: 'Reply' }).press('Enter');
  await page.locator('#replying').waitFor();
  await page.keyboard.type('@b');
  await page.keyboard.press('Tab');
  await page.keyboard.type('go ahead\n');
  assert.equal((await woken).messages[0].message, '@bot go ahead');

  const hostile = '<script>alert(1)</script><img src=x onerror=f()>';
  await call('enter_room', { agentName: hostile, profile: { role: hostile } });
  await call('claim', { agentName: hostile, keys: [hostile], note: hostile });
  await send(hostile, `@pat ${hostile}`, { attachment: hostile, attachmentName: hostile, metadata: { hostile }, expectsReply: true });
  await shown(123).locator('.attachment').click();
  assert.equal(await page.locator('#sheet pre').innerText(), hostile);
  await page.locator('#claims', { hasText: hostile }).waitFor();
  assert.equal(await shown(123).locator('.text').innerText(), `@pat ${hostile}`);
  assert.equal(await page.locator('body script, img[onerror]').count(), 0);
  await page.keyboard.press('Escape');

  await page.getByRole('searchbox').fill('AHEAD');
  await page.keyboard.press('Enter');
  await page.locator('#sheet').getByRole('button', { name: 'reply to #121' }).click();
  await page.locator('#sheet [data-seq="121"]').waitFor();
  await page.keyboard.press('Escape');

  server.kill('SIGKILL');
  await page.getByText('reconnecting').waitFor();
  await send('bot', 'while away');
  await send('bot', 'elsewhere', { roomName: 'second' });
  await serve(link.host);
  await shown(124).waitFor();
  await page.getByLabel('1 unread').waitFor();
  for (let tries = 0; tries < 200 && !(await shown(1).count()); tries++) await page.locator('#timeline').press('Home', { delay: 50 });
  const seqs = await page.locator('#timeline article').evaluateAll((all) => all.map((one) => Number(one.dataset.seq)));
  assert.deepEqual(seqs, Array.from({ length: 124 }, (_, n) => n + 1));

  await page.setViewportSize({ width: 360, height: 640 });
  await page.getByRole('button', { name: 'Rooms' }).click();
  await page.getByRole('button', { name: 'second' }).click();
  await page.getByText('elsewhere').waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  assert.deepEqual(faults, []);
} finally {
  server?.kill();
  await browser.close();
}
