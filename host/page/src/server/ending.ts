// A server that runs beside a team goes when the team ends. It first says so, and waits until the stream is closed.
// Only one tab holds the stream, so the tabs use a lock to tell that one when they have all loaded the last state.

import type { Client } from './client';
import { sleep, withoutRests } from './repeat';

/** Longer than a view takes to ask for what it lacks, once it has been drawn. */
const QUIET_MS = 250;

export class Ending {
  private readonly lock: string;
  private release?: () => void;

  constructor(
    private readonly client: Client,
    private readonly ended: AbortSignal,
  ) {
    this.lock = `loading ${client.token}`;
    ended.addEventListener('abort', () => this.release?.());
    if (navigator.locks) void this.holdLock();
  }

  /** Lets this tab's views load all that they want, and then tells the tab that holds the stream. */
  async catchUp(): Promise<void> {
    await withoutRests(async () => {
      for (let before; before !== this.client.requestCount;) {
        before = this.client.requestCount;
        await this.client.settled();
        await sleep(QUIET_MS);
      }
    });
    this.release?.();
  }

  /** Resolves once every tab has caught up. Call it before the tabs are told of the end. */
  allHaveCaughtUp(signal: AbortSignal): Promise<void> {
    return navigator.locks.request(this.lock, { signal }, () => {});
  }

  private async holdLock(): Promise<void> {
    while (!this.ended.aborted) {
      const hold = (): unknown => this.ended.aborted || new Promise<void>((resolve) => (this.release = resolve));
      await navigator.locks.request(this.lock, { mode: 'shared' }, hold);
    }
  }
}
