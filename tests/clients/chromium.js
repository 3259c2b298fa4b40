import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** The browser that CHROMIUM names, or Chromium on the PATH, or else an installed Chrome. */
export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((dir) => join(dir, 'chromium')).find(existsSync);
  const executablePath = process.env.CHROMIUM ?? onPath;
  return chromium.launch({ ...(executablePath ? { executablePath } : { channel: 'chrome' }), args: ['--disable-background-networking'] });
}
