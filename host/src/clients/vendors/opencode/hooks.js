// Written by agent-rooms setup, which replaces it.
// It gives OpenCode's events to `agent-rooms hook`, and what that answers to the model.

import { execFile } from "node:child_process";

const COMMANDS = {};
const WAKE = 2;

export const AgentRooms = async ({ client, directory }) => {
  const subagents = new Set();
  /** Sessions whose turn a hook has kept from stopping, and those to which we are adding a message. */
  const continued = new Set();
  const adding = new Set();
  /** The session that the user is in, which has the agent's name. */
  let current;
  let watcher;

  const start = ([program, ...words], name, session, fields, done) => {
    const child = execFile(program, words, { cwd: directory, windowsHide: true }, done);
    const agent_id = subagents.has(session) ? session : undefined;
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name: name, session_id: session, agent_id, cwd: directory, ...fields }));
    return child;
  };

  const hook = (name, session, fields, command = COMMANDS.otherwise) =>
    new Promise((resolve) => {
      start(command, name, session, fields, (error, output) => resolve(error || !output ? {} : JSON.parse(output)));
    });

  const prompt = (session, text, more) => ({ path: { id: session }, body: { parts: [{ type: "text", text }], ...more } });

  /** A message of ours must not change the session's agent or model. */
  const choices = new Map();

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.find((part) => part.type === "text");
      if (!typed || subagents.has(sessionID) || adding.has(sessionID)) return;
      choices.set(sessionID, { agent: message.agent, model: message.model });
      continued.delete(sessionID);
      const source = current ? "clear" : "startup";
      const digest = sessionID === current ? {} : await hook("SessionStart", sessionID, { source });
      current = sessionID;
      const mail = await hook("Prompt", sessionID, { prompt: typed.text });
      typed.text = [typed.text, digest.text, mail.text].filter(Boolean).join("\n\n");
    },

    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      const { text } = sessionID === current ? await hook("SessionStart", sessionID, { source: "compact" }) : {};
      if (text) context.push(text);
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const { refusal } = await hook("BeforeTool", sessionID, { tool_name: tool, tool_input: args }, COMMANDS.beforeTool);
      if (refusal) throw new Error(refusal);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!result) return;
      const { text } = await hook("AfterTool", sessionID, { tool_name: tool, tool_input: args, tool_response: result });
      // An MCP tool's result is cut short after this, so the text goes first.
      if (text && result.content) result.content.unshift({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    },

    // Once a session is idle, `opencode run` exits. A message that is added before then keeps the turn going.
    "experimental.text.complete": async ({ sessionID }) => {
      if (sessionID !== current) return;
      const { text } = await hook("Stop", sessionID, { stop_hook_active: continued.has(sessionID) });
      if (!text) return;
      continued.add(sessionID);
      adding.add(sessionID);
      const message = prompt(sessionID, text, { ...choices.get(sessionID), noReply: true });
      await client.session.prompt(message).finally(() => adding.delete(sessionID));
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      if (type !== "session.idle" || properties.sessionID !== current) return;
      const session = current;
      watcher?.kill();
      watcher = start([...COMMANDS.otherwise, "--watch"], "Stop", session, {}, (error, _, nudge) => {
        if (error?.code === WAKE && session === current) client.session.promptAsync(prompt(session, nudge, choices.get(session)));
      });
    },
  };
};
