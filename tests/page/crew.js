// A real `team run` for the browser tests: a scratch git repository, room `r`, and agents whose clients are scripts.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { becomes, call, scene } from './stage.js';

const STAND_IN = new URL('../clients/stand_in_claude.sh', import.meta.url);
/** All agents find the same `claude`, which hands over to the stand-in in the agent's own directory. */
const DISPATCH = '#!/bin/sh\n[ -z "$AGENT_COMM_AGENT_NAME" ] || exec sh "$T/$AGENT_COMM_AGENT_NAME/claude" "$@"\n';

/** `hold NAME` waits until the test calls `release(NAME)`. It works in a turn and in the check. */
const HOLD = 'hold() { touch "$T/held-$1"; until [ -e "$T/released-$1" ] || [ ! -d "$T" ]; do sleep 0.05; done; }\n';

/**
 * Goes before each agent's script. `$turn` counts from 0, `$id` is the task whose branch the agent is on, and `$asked`
 * is the task in its prompt. The texts of `says` and `does` go into JSON as they are.
 */
const PRELUDE = String.raw`${HOLD}
id=$(git branch --show-current | sed -n 's|^task/r/||p')
asked=$(sed -n 's/^{"task":{"id":"\([^"]*\)".*/\1/p' "$here/prompt$turn")
# A real client starts our server and hooks, which leave these marks.
(cd "$AGENT_COMM_DATA_DIR/runs/$AGENT_COMM_AGENT_NAME" && touch server-started hook-started)
is_planning() { grep -q 'turn the job into tasks' "$here/prompt$turn"; }
finish() { agent-rooms task done r "$id" --note "$(test $# = 0 && echo "Do $id" || echo "$1")" >&2; }
fail() { agent-rooms task fail r "$id" --note "$1" >&2; }
approve() { agent-rooms task done r "$asked" >&2; }
reject() { agent-rooms task reject r "$asked" --note "$1" >&2; }
answer() { printf '{"type":"assistant","message":{"content":[%s]}}\n' "$1"; }
says() { answer "{\"type\":\"text\",\"text\":\"$1\"}"; }
does() { calls=x$calls; answer "{\"type\":\"tool_use\",\"id\":\"$calls\",\"name\":\"Bash\",\"input\":{\"command\":\"$1\"}}"; }
# Ends the turn, with so many tokens and dollars.
costs() {
  echo '{"type":"system","subtype":"init","session_id":"the-session"}'
  echo '{"type":"assistant"}'
  printf '{"type":"result","model_usage_since_last_result":{"model":{"inputTokens":%s,"costUSD":%s}}}\n' "$1" "$2"
  exit
}
# Ends the turn at a usage limit, which passes in so many seconds.
limited() {
  printf '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%s}}\n' $(($(date +%s) + $1))
  echo '{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"Usage limit reached"}'
  exit 1
}
`;

/** A worker that adds a file named after its task. */
export const WORKS = '[ -z "$id" ] || { echo "$turn" >"$id.txt"; finish; }';
export const APPROVES = '[ -z "$asked" ] || approve';

export class Crew {
  output = '';
  #settings = '';
  #agents = [];

  async create() {
    this.dir = await mkdtemp(join(tmpdir(), 'crew-'));
    this.project = join(this.dir, 'project');
    const ours = Object.entries(process.env).filter(([name]) => name.startsWith('AGENT_COMM_'));
    this.env = {
      ...Object.fromEntries(ours),
      AGENT_COMM_TEST_DURATIONS: 'keeper-grace=200,first-retry-pause=10,second-retry-pause=10',
      PATH: [join(this.dir, 'bin'), dirname(process.env.BINARY), '/usr/bin', '/bin'].join(':'),
      AGENT_COMM_TEST_PAGE_ADDRESS: '127.0.0.1:0',
      HOME: this.dir,
      GIT_CONFIG_NOSYSTEM: '1',
      T: this.dir,
    };
    await Promise.all([mkdir(join(this.dir, 'bin')), mkdir(this.project)]);
    await writeFile(join(this.dir, 'bin/claude'), DISPATCH, { mode: 0o755 });
    await writeFile(join(this.dir, '.gitconfig'), '[user]\nname = Pat\nemail = pat@example.com\n');
    await this.sh('git init -q -b main; echo agent-rooms.toml >>.git/info/exclude; echo a >a.txt; git add .');
    await this.sh('git commit -qm Start');
    await this.check('true');
    await this.set('');
  }

  /** Runs a script in the person's checkout, and gives what it prints. `$T` is the directory around the checkout. */
  async sh(script) {
    return (await promisify(execFile)('sh', ['-ec', script], { cwd: this.project, env: this.env })).stdout.trim();
  }

  /** Replaces the check. It also runs on `main` before the first turn. */
  check(script) {
    return this.#write('check.sh', HOLD + script);
  }

  /** Replaces the further lines of the team's file, such as `max-tokens = 100`. */
  set(settings) {
    this.#settings = settings;
    return this.#writeTeamFile();
  }

  /** Adds an agent. `keys` are further keys of its entry, such as `role = "reviewer"`. */
  async agent(name, script, keys) {
    await mkdir(join(this.dir, name));
    await copyFile(STAND_IN, join(this.dir, name, 'claude'));
    await this.script(name, script);
    this.#agents.push(`${name} = { client = "claude"${keys ? `, ${keys}` : ''} }`);
    await this.#writeTeamFile();
  }

  /** Replaces what an agent does in its turns. */
  script(name, script) {
    return this.#write(`${name}/script`, PRELUDE + script);
  }

  /** Adds a lead, who plans the job as these tasks of `add_tasks`. */
  async lead(tasks, afterwards = '') {
    await this.#write('plan.json', JSON.stringify({ tasks }));
    const plans = 'if is_planning; then agent-rooms call add_tasks - <"$T/plan.json" >&2; fi';
    await this.agent('lead', `${plans}\n${afterwards}`, 'role = "lead"');
  }

  /** Starts `team run`, and does not wait for it. */
  start(...args) {
    this.spawn('--agent', 'pat', 'team', 'run', ...args);
  }

  /** Starts any command that runs agents, such as `run`. */
  spawn(...args) {
    this.output = '';
    this.process = spawn(process.env.BINARY, args, { cwd: this.project, env: this.env, stdio: 'pipe' });
    this.process.stdin.end();
    for (const stream of [this.process.stdout, this.process.stderr]) stream.on('data', (text) => (this.output += text));
    this.exit = once(this.process, 'close').then(([code]) => code);
  }

  /** The sign-in link of a team that was started with `--page`. */
  async link() {
    await this.says(/^Page: .*\n/m);
    return new URL(/^Page: (.*)/m.exec(this.output)[1]);
  }

  says(pattern) {
    return becomes(() => new RegExp(pattern).test(this.output), true);
  }

  /** Waits until a script has reached `hold NAME`. */
  held(name) {
    return becomes(() => existsSync(join(this.dir, `held-${name}`)), true);
  }

  release(name) {
    return writeFile(join(this.dir, `released-${name}`), '');
  }

  awaits(id, state) {
    return becomes(async () => (await call('list_tasks', {})).tasks.find((task) => task.id === id)?.state, state);
  }

  /** How many turns an agent has begun. */
  async turns(name) {
    return (await readdir(join(this.dir, name))).filter((file) => file.startsWith('prompt')).length;
  }

  /** Waits for the end of the run, and gives its exit status. */
  async ended() {
    await becomes(() => this.process.exitCode !== null || this.process.signalCode !== null, true);
    return this.exit;
  }

  /** As Ctrl-C does, unless another signal is named. */
  stop(signal = 'SIGINT') {
    this.process.kill(signal);
    return this.ended();
  }

  async remove() {
    if (this.process) await this.stop().finally(() => this.process.kill('SIGKILL'));
    await rm(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }

  #writeTeamFile() {
    const head = ['room = "r"', 'base = "main"', `check = "sh ${this.dir}/check.sh"`, this.#settings];
    const agents = this.#agents.length ? ['[agents]', ...this.#agents] : [];
    return this.#write('project/agent-rooms.toml', [...head, ...agents].join('\n'));
  }

  /** A running team never sees half a file. */
  async #write(path, text) {
    await writeFile(join(this.dir, 'staged'), `${text}\n`);
    await rename(join(this.dir, 'staged'), join(this.dir, path));
  }
}

/**
 * A scene that is also given a `crew`, which has not been started. `enter` opens the page of `serve`, and `watch` opens
 * that of a team that was started with `--page`.
 */
export function crewScene(name, play, options) {
  const withCrew = async (stage) => {
    const crew = new Crew();
    await crew.create();
    const watch = async (where = 'room=r&view=job') => {
      const link = await crew.link();
      return stage.open(`${link.hash}&${where}`, link.origin);
    };
    try {
      await play({ ...stage, crew, watch });
    } catch (error) {
      console.error(`The team has printed:\n${crew.output}`);
      throw error;
    } finally {
      await crew.remove();
    }
  };
  scene(name, withCrew, options);
}
