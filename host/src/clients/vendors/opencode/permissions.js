// Written by agent-rooms run before each turn.
// It adds an agent's permissions to OpenCode's settings once those are merged, and so can see all the user's rules.
// Of the rules that match a call, OpenCode takes the last.

/** For each tool: what holds where the user has no rule, and the patterns with their actions that we add. */
const GRANTS = {};
const OUR_TOOLS = "agent-rooms_*";

const matches = (pattern, name) => {
  const source = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".");
  return new RegExp(`^${source}$`).test(name);
};

/** A single action is short for a rule that matches everything. */
const entries = (rules) => (typeof rules === "string" ? [["*", rules]] : Object.entries(rules ?? {}));

/** Makes an object whose keys are in the order of their last appearance. */
const inOrder = (pairs) => {
  const object = {};
  for (const [key, value] of pairs) {
    delete object[key];
    object[key] = value;
  }
  return object;
};

/** Our rules take the place of the user's general "ask". A denial stays, and so does any rule with a pattern. */
const withGrant = (permission, tool, { fallback, rules }, isForAgent) => {
  const own = entries(permission)
    .filter(([name]) => matches(name, tool))
    .flatMap(([, toolRules]) => entries(toolRules));
  const general = own.findLastIndex(([pattern]) => pattern === "*");
  // An agent's rules are added to the global ones, so ours are hidden only by a general rule.
  if (isForAgent && general < 0) return permission;
  const action = general < 0 ? fallback : own[general][1];
  if (action === "allow" || action === "deny") return permission;
  const ours = action ? [["*", action], ...rules] : rules.filter(([, decision]) => decision !== "allow");
  return inOrder([...entries(permission), [tool, inOrder([...ours, ...own.slice(general + 1)])]]);
};

/** A general denial does not cover our tools, but a rule that names one of them does. */
const withOurTools = (permission, inherited) => {
  const named = [...entries(inherited), ...entries(permission)].filter(([name]) => name.startsWith("agent-rooms"));
  const particular = named.filter(([name, action]) => action === "deny" || !matches(name, OUR_TOOLS));
  return inOrder([...entries(permission), [OUR_TOOLS, "allow"], ...particular]);
};

/** Ends the turn with the reason, since an agent without our tools could not even say that it is stuck. */
const refuseDenialOfOurTools = (permission) => {
  for (const [name, action] of entries(permission)) {
    if (name.startsWith("agent-rooms") && matches(name, OUR_TOOLS) && action === "deny") {
      console.error(`OpenCode's settings deny ${name}, the tools of agent-rooms. Remove that permission.`);
      process.exit(1);
    }
  }
};

const withGrants = (permission, isForAgent) => {
  for (const [tool, grant] of Object.entries(GRANTS)) permission = withGrant(permission, tool, grant, isForAgent);
  return permission;
};

export const AgentRoomsPermissions = async () => ({
  config: async (config) => {
    refuseDenialOfOurTools(config.permission);
    config.permission = withOurTools(withGrants(config.permission, false));
    for (const agent of Object.values(config.agent ?? {})) {
      if (!agent.permission) continue;
      agent.permission = withGrants(agent.permission, true);
      const hidesOurTools = agent.mode !== "subagent" && "*" in agent.permission;
      if (hidesOurTools) agent.permission = withOurTools(agent.permission, config.permission);
    }
    // Nobody is there to answer, so "ask" is a refusal. Without this it would also end the turn.
    config.experimental = { continue_loop_on_deny: true, ...config.experimental };
  },
});
