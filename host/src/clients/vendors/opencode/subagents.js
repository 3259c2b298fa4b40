// Written by agent-rooms run before each turn of `acp`.
// OpenCode does not pass a subagent's questions on over the Agent Client Protocol, and would wait for ever. This refuses them.

export const AgentRoomsSubagents = async ({ client }) => ({
  event: async ({ event: { type, properties } }) => {
    if (type !== "permission.asked") return;
    const session = await client.session.get({ path: { id: properties.sessionID } });
    if (!session.data?.parentID) return;
    const path = { id: properties.sessionID, permissionID: properties.id };
    await client.postSessionIdPermissionsPermissionId({ path, body: { response: "reject" } });
  },
});
