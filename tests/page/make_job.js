// Has a real team do a job in a new room `r`: three workers and a reviewer, who sends every fifth task back once.
// The repository is left in the temporary directory. Usage: make_job.js TASKS
import assert from 'node:assert/strict';
import { Crew, WORKS } from './crew.js';
import { call } from './stage.js';

const REVIEWS = `case $asked in
  '') ;;
  *[05]) if mkdir "$T/seen-$asked" 2>/dev/null; then reject 'Please add a test'; else approve; fi;;
  *) approve;;
esac`;

const count = Number(process.argv[2]);
const tasks = Array.from({ length: count }, (_, at) => ({ id: `t${at + 1}`, text: `Part ${at + 1} of the work` }));
await call('create_room');
while (tasks.length) await call('add_tasks', { agentName: 'pat', tasks: tasks.splice(0, 50) });

const crew = new Crew();
await crew.create();
for (const name of ['ann', 'bob', 'cy']) await crew.agent(name, `${WORKS}\ncosts 20000 0.05`);
await crew.agent('rev', `${REVIEWS}\ncosts 5000 0.01`, 'role = "reviewer"');
crew.start();
assert.equal(await crew.exit, 0, crew.output);
assert.equal((await call('list_tasks', {})).counts.done, count);
