// Answers lines of [tool, arguments] through the JavaScript package, on the data directory in the environment.
import { createInterface } from 'node:readline';
import { MessagingAPI } from 'agent-rooms';

// On a busy machine, a native writer that never rests can keep this one waiting for longer than the default allows.
const api = new MessagingAPI(process.env.AGENT_COMM_DATA_DIR, { lockTimeout: 90_000 });
const answer = (outcome) => new Promise((written) => process.stdout.write(`${JSON.stringify(outcome)}\n`, written));
for await (const line of createInterface({ input: process.stdin })) {
  const [tool, args] = JSON.parse(line);
  const method = tool.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  try {
    if (tool === 'wait_for_messages') await api.receive(args, (result) => answer({ result }));
    else await answer({ result: tool === 'get_message_count' ? { count: await api[method](args.roomName) } : await api[method](args) });
  } catch ({ name, code, message }) {
    await answer({ error: `${code}: ${message}`, class: name });
  }
}
