// A running instance of the component, which can see one directory.

import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { filesystem } from '@bytecodealliance/preview2-shim';
import { WASIShim } from '@bytecodealliance/preview2-shim/instantiation';
import { instantiate, type ImportObject, type Root } from './component.js';
import { holdDirectoriesOf } from './directories.js';
import { AgentRoomsError, StorageError, ValidationError, fromWit } from './errors.js';
import { Machines } from './machines.js';

export interface Options {
  /** The longest message that can be sent: 1000, and at most 65536. */
  maxMessageChars?: number;
  /** Flush each write to the disk before acknowledging it. */
  sync?: boolean;
  /** Milliseconds that a write may retry: 5000. */
  lockTimeout?: number;
}

const modules = new Map<string, WebAssembly.Module>();

function compiled(name: string): WebAssembly.Module {
  const module = modules.get(name) ?? new WebAssembly.Module(readFileSync(new URL(name, import.meta.url)));
  modules.set(name, module);
  return module;
}

export class Instance {
  readonly #roomsDir: string;
  readonly #environment: Record<string, string>;
  #exports?: Root;
  #machines?: Machines;

  constructor(dataDir: string, { maxMessageChars, sync, lockTimeout }: Options) {
    this.#roomsDir = resolve(dataDir, 'rooms');
    const settings = { MAX_MESSAGE_CHARS: maxMessageChars, SYNC: sync, LOCK_TIMEOUT: lockTimeout };
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    this.#environment = Object.fromEntries(given.map(([name, value]) => [`AGENT_COMM_${name}`, String(value)]));
  }

  call<T>(work: (exports: Root) => T): T {
    const exports = (this.#exports ??= this.#open());
    this.#machines?.admitWriter();
    try {
      return work(exports);
    } catch (error) {
      if (error instanceof AgentRoomsError) throw error;
      if (exports._util.isComponentError(error)) throw fromWit(error.payload as Parameters<typeof fromWit>[0]);
      // It stopped in mid-call, so it is never used again.
      this.#exports = undefined;
      if (error instanceof TypeError) throw new ValidationError('VALIDATION_ERROR', error.message);
      throw new AgentRoomsError('INTERNAL_ERROR', String(error));
    }
  }

  /** A value that changes when one of these files in the directory of rooms does. */
  fingerprint(files: string[]): string {
    const stats = files.map((file) => statSync(join(this.#roomsDir, file), { throwIfNoEntry: false }));
    return stats.map((stat) => `${stat?.size}:${stat?.mtimeMs}`).join();
  }

  #open(): Root {
    try {
      mkdirSync(this.#roomsDir, { recursive: true, mode: 0o700 });
    } catch (error) {
      throw new StorageError('STORAGE_ERROR', (error as Error).message);
    }
    this.#machines ??= new Machines(this.#roomsDir);
    this.#machines.admitWriter();
    const files = filesystem.createFilesystem({ preopens: { '/rooms': this.#roomsDir }, enableMutateDirectory: true });
    files.preopens.getDirectories().forEach(([root]) => holdDirectoriesOf(root));
    const shim = new WASIShim({ filesystem: files, sandbox: { env: this.#environment, enableNetwork: false } });
    const exports = instantiate(compiled, shim.getImportObject() as unknown as ImportObject);
    try {
      exports.upkeep.adoptRooms(readFileSync(join(this.#roomsDir, '..', 'rooms.json')));
    } catch {
      // Only a directory of agent-communication-mcp has that file, and a broken one must keep nobody out.
    }
    return exports;
  }
}
