// What the browser tests share: a server with a room `r`, and a browser signed in to it as pat.
// The environment names the program in BINARY, and selects an empty store.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { launch, mendTapInFirefox } from './browser.js';

const TIMEOUT_MS = 40_000;
/** Firefox has touch, but no mode for phones. */
const isMobile = process.env.BROWSER_NAME === 'firefox' ? undefined : true;
export const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile };

export async function cli(args, input = '') {
  const running = promisify(execFile)(process.env.BINARY, args, { maxBuffer: 1 << 26 });
  running.child.stdin.on('error', () => {}).end(input);
  return (await running).stdout.trim();
}

export const call = async (tool, args) =>
  JSON.parse(await cli(['call', tool, '-'], JSON.stringify({ roomName: 'r', ...args })));
export const send = (agentName, message, more) => call('send_message', { agentName, message, ...more });
export const stored = async (roomName = 'r') =>
  (await call('get_messages', { roomName, after: 0, limit: 1000 })).messages;
export const texts = async (roomName) => (await stored(roomName)).map(({ message }) => message);

export function fill(count, roomName = 'r') {
  return call('send_messages', {
    agentName: 'bot',
    roomName,
    messages: Array.from({ length: count }, (_, n) => ({ message: `old ${n + 1}` })),
  });
}

/** Polls until `read` returns the expected value, and fails the test if it never does. */
export async function becomes(read, expected) {
  for (const began = Date.now(); ; await sleep(50)) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() - began > TIMEOUT_MS) throw error;
    }
  }
}

export const shown = (page, seq) => page.locator(`#timeline [data-seq="${seq}"]`);
export const composer = (page) => page.getByRole('textbox', { name: 'Message' });
export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const place = (page, name) => page.locator('nav').getByRole('link', { name });
export const seqs = (page) =>
  page.locator('#timeline [data-seq]').evaluateAll((all) => all.map((one) => Number(one.dataset.seq)));

export function isInView(locator) {
  return locator.evaluate((element) => {
    const [own, view] = [element.getBoundingClientRect(), element.closest('.scroller').getBoundingClientRect()];
    return own.top >= view.top - 1 && own.bottom <= view.bottom + 1;
  });
}

/**
 * Returns a loopback port that the system gives to nobody else until this process ends.
 * An accepted connection keeps the port bound after its listener has closed, yet lets a server listen on it.
 */
async function reservePort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  connect(port, '127.0.0.1').unref();
  const [accepted] = await once(listener, 'connection');
  accepted.unref();
  listener.close();
  return port;
}

/** A `serve` process. It keeps its port across a restart, so that an open page finds it again. */
class Server {
  async start() {
    this.port ??= await reservePort();
    const address = `127.0.0.1:${this.port}`;
    this.process = spawn(process.env.BINARY, ['serve', '--listen', address, '--agent', 'pat'], {
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    for await (const line of createInterface({ input: this.process.stdout })) {
      if (line.startsWith('Page: ')) return new URL(line.slice('Page: '.length));
    }
    throw new Error('the server did not start');
  }

  async kill() {
    if (this.process.kill('SIGKILL')) await once(this.process, 'exit');
  }
}

let browser;
after(() => browser?.close());

/** Defines a test. It also fails on a script error, a breach of the content policy or a request to another origin. */
export function scene(name, play, options = {}) {
  test(name, async () => {
    browser ??= await launch(process.env.BROWSER_NAME);
    const [server, context, faults] = [new Server(), await browser.newContext(options), []];
    context.setDefaultTimeout(TIMEOUT_MS);
    await call('create_room');
    // LINK names a proxy that is already running.
    const link = await server.start().then((own) => (process.env.LINK ? new URL(process.env.LINK) : own));
    const open = async (fragment = link.hash, origin = link.origin) => {
      const page = await context.newPage();
      if (process.env.BROWSER_NAME === 'firefox') mendTapInFirefox(page);
      page.on('pageerror', (error) => faults.push(error));
      page.on('dialog', (dialog) => faults.push(dialog.message()));
      page.on('console', (entry) => /Content.Security|Trusted/.test(entry.text()) && faults.push(entry.text()));
      page.on('request', (request) => request.url().includes(origin) || faults.push(request.url()));
      await page.goto(`${origin}/${fragment}`);
      return page;
    };
    const enter = async (where = 'room=r') => {
      const page = await open(`${link.hash}&${where}`);
      await page.locator('#rooms li').first().waitFor({ state: 'attached' });
      return page;
    };
    try {
      await play({ server, context, link, open, enter });
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
      await server.kill();
      for (const { name } of JSON.parse(await cli(['call', 'list_rooms', '{}'])).rooms)
        await cli(['delete', name, '--confirm']);
    }
  });
}
