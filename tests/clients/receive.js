// Prints the mail of three waits, the first of which fails to handle it.
import { MessagingAPI } from 'agent-rooms';

const api = new MessagingAPI(process.env.AGENT_COMM_DATA_DIR);
for (const fails of [true, false, false]) {
  const handle = ({ messages }) => {
    messages.forEach(({ message }) => console.log(message));
    if (fails) throw 'interrupted';
  };
  await api.receive({ agentName: 'b', roomName: 'r', timeout: 0 }, handle).catch((error) => {
    if (error !== 'interrupted') throw error;
  });
}
