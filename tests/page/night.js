// A usual job, which is played up to a moment at which every part of the Job tab has something to show.
import { call } from './stage.js';

export const JOB = 'Add a command line, and the five fixes in TODO.md';
const TASKS = [
  { id: 'cli', for: 'ann', text: 'Add the inflect command', paths: ['cli.txt'] },
  { id: 'cows', for: 'bob', text: 'Pluralize cow as cows, not kine', paths: ['cows.txt'] },
  { id: 'ordinals', for: 'ann', text: 'Give negative numbers their ordinals', paths: ['ordinals.txt'] },
  { id: 'accents', for: 'bob', text: 'Keep accents in titleize' },
  { id: 'locales', for: 'ann', text: 'Load the rules of other locales' },
  { id: 'docs', text: 'Describe the locales in the README', needs: ['locales'] },
  { id: 'schema', for: 'bob', text: 'Check the rules against a schema', needs: ['cows', 'accents'] },
  { id: 'stdin', for: 'ann', text: 'Read words from stdin', needs: ['cli', 'ordinals'] },
];

/**
 * Four tasks land, one fails and blocks another, ann is held in a turn at `hold ann`, bob waits for a limit, and the lead
 * has asked pat a question. `pace` goes before the work of each turn.
 */
export async function playNight(crew, pace = ':') {
  const asks = `agent-rooms call send_message '{"message":"@pat may we drop Python 3.8?","expectsReply":true}' >&2`;
  const work = `[ -n "$id" ] || costs 9000 0.01
    says "I will read the tests first."; does "rg -n $id tests"; ${pace}
    case $id in
      locales) fail "TODO.md names locales/de.toml, which is not in the repository."; costs 212000 0.41;;
      schema) limited 7200;;
      stdin) does "python -m pytest -q tests/test_cli.py"; hold ann;;
      ordinals) echo changed >a.txt;;
    esac
    echo "$turn" >"$id.txt"; finish; costs 436000 0.87`;
  const review = `[ -z "$asked" ] || { ${pace}
    if [ "$asked" = cows ] && mkdir "$T/rejected"; then reject "Add a test for bull."; else approve; fi; }
    costs 118000 0.19`;
  await call('enter_room', { agentName: 'pat' });
  await crew.set('max-tokens = 10_000_000\nmax-cost = 20');
  await crew.check(pace);
  await crew.lead(TASKS, `if is_planning; then ${pace}; ${asks}; fi; costs 64000 0.22`);
  await crew.agent('ann', work, 'max-cost = 5');
  await crew.agent('bob', work);
  await crew.agent('rev', review, 'role = "reviewer"');
  crew.start(JOB, '--page');
  await crew.held('ann');
  await crew.says(/schema +waits for its usage limit/);
  await crew.awaits('locales', 'failed');
}
