// Answers lines of [tool, arguments] through the JavaScript package, on the data directory in the environment.
import { createInterface } from 'node:readline';
import { MessagingAPI } from 'agent-rooms';

const api = new MessagingAPI(process.env.AGENT_COMM_DATA_DIR);
for await (const line of createInterface({ input: process.stdin })) {
  const [tool, args] = JSON.parse(line);
  const method = tool.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  try {
    const result = tool === 'get_message_count' ? { count: await api[method](args.roomName) } : await api[method](args);
    console.log(JSON.stringify({ result }));
  } catch ({ name, code, message }) {
    console.log(JSON.stringify({ error: `${code}: ${message}`, class: name }));
  }
}
