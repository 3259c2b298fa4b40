// What a running team needs a person for: why, and how to move it on.
import assert from 'node:assert/strict';
import { crewScene, WORKS } from './crew.js';
import { becomes, button, call, cli } from './stage.js';

const need = (page, text) => page.locator('.need', { hasText: text });
const REFUSED = `echo '{"type":"assistant"}'
echo '{"type":"result","permission_denials":[{"tool_name":"Bash","tool_input":{"command":"pytest -q"}}]}'; exit`;
const EXPIRED = `echo '{"type":"result","is_error":true,"api_error_status":401,"result":"Invalid key"}'; exit 1`;

crewScene('a failed task needs me once its lead has had its turn', async ({ crew, enter }) => {
  await crew.set(`notify = 'cat >>"$T/calls"'`);
  await crew.lead([{ id: 'bench', text: 'Measure it' }], 'is_planning || hold lead');
  await crew.agent('ann', `[ -z "$id" ] || fail 'The corpus is missing'; ${REFUSED}`);
  crew.start('Measure', '--stay');
  await crew.held('lead');
  const page = await enter('view=needs');
  const calls = () => crew.sh('cat "$T/calls" || true');
  await page.getByRole('region', { name: 'Stuck' }).getByText('Failed, and left to its lead').waitFor();
  await need(page, 'pytest -q')
    .getByText(/add "pytest.*" to allow in the team's file/)
    .waitFor();
  await becomes(() => page.title(), '(1) Needs you · agent-rooms');
  assert.doesNotMatch(await calls(), /Failed/);

  await crew.release('lead');
  await becomes(() => page.title(), '(2) Needs you · agent-rooms');
  await becomes(async () => /Needs you: bench: Failed: Measure it/.test(await calls()), true);
  assert.match(await cli(['board']), /Failed: Measure it \(ann: The corpus is missing\)/);
  await crew.script('ann', WORKS);
  await crew.sh('git checkout -q team/r');
  await button(need(page, 'The corpus is missing'), 'Reopen').click();
  await need(page, 'team/r is checked out').getByRole('link', { name: 'See why' }).waitFor();
  await crew.sh('git checkout -q main');
  await crew.awaits('bench', 'done');
});

crewScene('a run that gave up, a wait for a claim and damage each say what is wrong', async ({ crew, enter }) => {
  await crew.agent('ann', EXPIRED);
  crew.start('Work');
  await crew.ended();
  const page = await enter('view=needs');
  await need(page, 'I have stopped').getByRole('link', { name: 'See its turns' }).waitFor();

  await call('claim', { agentName: 'bob', keys: ['src/lib.rs'] });
  const waiting = call('claim', { agentName: 'cat', keys: ['src/lib.rs'], timeout: 60 });
  await page.getByRole('region', { name: 'Waiting for a claim' }).getByText("waits for bob's src/lib.rs").waitFor();
  assert.equal(await page.title(), '(1) Needs you · agent-rooms');
  await call('leave_room', { agentName: 'bob' });
  await waiting;

  await crew.sh('echo junk >>"$AGENT_COMM_DATA_DIR/rooms/r/messages.jsonl"');
  await need(page, 'damaged').getByText('agent-rooms doctor').first().waitFor();
});
