#!/usr/bin/env node
// Runs the binary from the npm package for this platform. `setup` writes the path of that binary, not of this script,
// so hooks do not have to start Node.
import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const own = `agent-rooms-cli-${process.platform}-${process.arch}`;

function fail(cause) {
  console.error(`agent-rooms: ${cause}`);
  process.exit(1);
}

function binary() {
  try {
    return createRequire(import.meta.url).resolve(`${own}/agent-rooms${process.platform === 'win32' ? '.exe' : ''}`);
  } catch {
    fail(`${own} is not installed. Install again without --omit=optional or, if there is none, build from source.`);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: 'inherit' });
for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
child.on('error', (error) => fail(error.message));
child.on('exit', (code, signal) => {
  if (!signal) process.exit(code);
  process.removeAllListeners(signal).kill(process.pid, signal);
});
