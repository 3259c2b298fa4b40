// Lets only one machine at a time write to a data directory that is on a network file system.
// These are the steps of the program's `backend/files/machines.rs`, which explains them.

import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, statfsSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { StorageError } from './errors.js';

const FRESH_FOR_MS = 120_000;
const RENEW_EVERY_MS = 10_000;
/** The numbers by which Linux knows NFS, three kinds of SMB, and 9p. */
const NETWORK_TYPES = [0x6969, 0x517b, 0xfe534d42, 0xff534d42, 0x01021997];
const BOOT_ID_FILE = '/proc/sys/kernel/random/boot_id';

export class Machines {
  readonly #dir: string;
  readonly #isOnNetwork: boolean;
  readonly #ownId = existsSync(BOOT_ID_FILE) ? readFileSync(BOOT_ID_FILE, 'utf8').trim() : hostname();
  #lastAdmitted = 0;

  constructor(roomsDir: string) {
    this.#dir = join(roomsDir, '..', 'machines');
    this.#isOnNetwork = NETWORK_TYPES.includes(statfsSync(roomsDir).type >>> 0);
  }

  /** Fails unless this machine may write for the length of a call. */
  admitWriter(): void {
    const now = Date.now();
    if (now >= this.#lastAdmitted && now - this.#lastAdmitted < RENEW_EVERY_MS) return;
    let other: string | undefined;
    try {
      other = this.#isOnNetwork ? this.#renewMark() : this.#otherWriter(now);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      // On a read-only file system nothing else can be written either, and reading is safe.
      if (code !== 'EROFS') throw new StorageError('STORAGE_ERROR', message);
    }
    if (other !== undefined) {
      throw new StorageError(
        'STORAGE_ERROR',
        `the machine ${JSON.stringify(other)} has used ${dirname(this.#dir)} through a network file system in the last ` +
          `${FRESH_FOR_MS / 1000} seconds, and messages are lost if two machines write there. ` +
          'Run agent-rooms serve on one machine and connect the agents of the others to it.',
      );
    }
    this.#lastAdmitted = now;
  }

  #otherWriter(now: number): string | undefined {
    for (const name of existsSync(this.#dir) ? readdirSync(this.#dir) : []) {
      if (name === this.#ownId || name.startsWith('.')) continue;
      // Reading the file first makes NFS ask the server for its time, where it would otherwise answer from its cache.
      const machine = readFileSync(join(this.#dir, name), 'utf8').trim();
      if (now - statSync(join(this.#dir, name)).mtimeMs < FRESH_FOR_MS) return machine;
    }
    return undefined;
  }

  #renewMark(): string | undefined {
    try {
      mkdirSync(this.#dir);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
    const clock = join(this.#dir, '.clock');
    writeFileSync(clock, '\n');
    const now = statSync(clock).mtimeMs;
    const earlier = this.#otherWriter(now);
    if (earlier !== undefined) return earlier;
    const ownMark = join(this.#dir, this.#ownId);
    writeFileSync(ownMark, hostname());
    const rival = this.#otherWriter(now);
    if (rival !== undefined) rmSync(ownMark, { force: true });
    return rival;
  }
}
