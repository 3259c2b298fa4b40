// Written by agent-rooms run before each turn.
// It adds to OpenCode's JSON lines what they leave out: its retries, its subagents, and signs that it is still at work.

/** While an answer or a tool's output is streaming in, one line in this many milliseconds shows that it is. */
const SIGN_OF_LIFE_INTERVAL = 1000;

export const AgentRoomsProgress = async () => {
  const runningCalls = new Set();
  let printedAt = 0;

  const print = (fields) => {
    printedAt = Date.now();
    process.stdout.write(`${JSON.stringify({ type: "agent-rooms", ...fields })}\n`);
  };

  /** Whether a tool has just begun or ended. It is also updated with each piece of its output. */
  const isNews = ({ callID, state }) => {
    if (state.status === "pending") return false;
    if (state.status === "running") return !runningCalls.has(callID) && runningCalls.add(callID);
    return runningCalls.delete(callID);
  };

  return {
    event: async ({ event: { type, properties } }) => {
      const part = type === "message.part.updated" ? properties.part : undefined;
      if (type === "session.status") {
        print({ sessionID: properties.sessionID, status: properties.status });
      } else if (type === "session.error") {
        print({ error: properties.error });
      } else if (part?.type === "step-finish") {
        print({ sessionID: part.sessionID, part });
      } else if (part?.type === "tool" && isNews(part)) {
        const { status, input, error } = part.state;
        print({ sessionID: part.sessionID, part: { ...part, state: { status, input, error } } });
      } else if (type.startsWith("message.part.") && Date.now() - printedAt > SIGN_OF_LIFE_INTERVAL) {
        print({});
      }
    },
  };
};
