import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, firefox } from 'playwright-core';

function onPath(...names) {
  return process.env.PATH.split(delimiter)
    .flatMap((dir) => names.map((name) => join(dir, name)))
    .find(existsSync);
}

/** The browser that CHROMIUM names, or Chromium on the PATH, or else an installed Chrome. Firefox is found alike. */
export function launch(name = 'chromium') {
  // Playwright 1.65 and later send a command that Debian's Firefox does not know.
  if (name === 'firefox')
    return firefox.launch({
      channel: 'moz-firefox',
      executablePath: process.env.FIREFOX ?? onPath('firefox-esr', 'firefox'),
    });
  const executablePath = process.env.CHROMIUM ?? onPath('chromium');
  return chromium.launch({
    ...(executablePath ? { executablePath } : { channel: 'chrome' }),
    args: ['--disable-background-networking'],
  });
}

/**
 * Playwright's `tap` does nothing in a Firefox that it drives through WebDriver BiDi. This gives it the protocol's own
 * touch action, which takes two of Playwright's private fields.
 */
export function mendTapInFirefox(page) {
  const { rawTouchscreen } = page._connection.toImpl(page).delegate;
  const session = rawTouchscreen._session;
  rawTouchscreen.tap = (_, x, y) => {
    const actions = [
      { type: 'pointerMove', x, y },
      { type: 'pointerDown', button: 0 },
      { type: 'pointerUp', button: 0 },
    ];
    const finger = { type: 'pointer', id: 'finger', parameters: { pointerType: 'touch' }, actions };
    return session.send('input.performActions', { context: session.sessionId, actions: [finger] });
  };
}
