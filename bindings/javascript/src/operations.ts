// Generated from the WIT by `make generate`.

import * as c from './convert.js';
import type { Instance } from './instance.js';
import type * as t from './types.js';

export class Operations {
  constructor(protected readonly instance: Instance) {}

  /** Makes the agent a member of the room, if the query names one, and returns the milliseconds to wait. `timeout` is in seconds: 30 if absent, 0 to look once, 3600 at most. */
  async beginWait(params: { agentName: string, roomName?: string, mentionsOnly?: boolean, replyTo?: t.MessageRef, limit?: number, maxBytes?: number, timeout?: number }): Promise<number> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.option(c.plain), mentionsOnly: c.option(c.flag), replyTo: c.option(c.reference), limit: c.option(c.whole), maxBytes: c.option(c.whole), timeout: c.option(c.plain) }));
    const result = this.instance.call((all) => all.delivery.beginWait(given as never, given.timeout));
    return c.lift(result);
  }

  /** Moves read positions past the messages that came with `token`, unless earlier ones have been taken back since. */
  async markRead(params: { token: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ token: c.plain }));
    this.instance.call((all) => all.delivery.markRead(given.token));
    return { success: true };
  }

  /** Takes `mark-read` back, when the messages turn out not to have arrived. Those delivered after them become unread too. */
  async markUnread(params: { token: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ token: c.plain }));
    this.instance.call((all) => all.delivery.markUnread(given.token));
    return { success: true };
  }

  /** Ends a wait that timed out or was abandoned. */
  async endWait(params: { agentName: string, roomName?: string, mentionsOnly?: boolean, replyTo?: t.MessageRef, limit?: number, maxBytes?: number }): Promise<t.Silence> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.option(c.plain), mentionsOnly: c.option(c.flag), replyTo: c.option(c.reference), limit: c.option(c.whole), maxBytes: c.option(c.whole) }));
    const result = this.instance.call((all) => all.delivery.endWait(given as never));
    return c.lift(result);
  }

  /** Looks, and ends the wait if it finds messages or `is-last` says that the time is up. Consumes nothing. */
  async pollWait(params: { agentName: string, roomName?: string, mentionsOnly?: boolean, replyTo?: t.MessageRef, limit?: number, maxBytes?: number, isLast?: boolean }): Promise<t.Look> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.option(c.plain), mentionsOnly: c.option(c.flag), replyTo: c.option(c.reference), limit: c.option(c.whole), maxBytes: c.option(c.whole), isLast: c.flag }));
    const result = this.instance.call((all) => all.delivery.pollWait(given as never, given.isLast));
    return c.lift(result);
  }

  /** Looks for unread messages and consumes none, as `peek-unread` does. */
  async peekUnread(params: { agentName: string, roomName?: string, mentionsOnly?: boolean, replyTo?: t.MessageRef, limit?: number, maxBytes?: number, waiting?: boolean }): Promise<t.Unread> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.option(c.plain), mentionsOnly: c.option(c.flag), replyTo: c.option(c.reference), limit: c.option(c.whole), maxBytes: c.option(c.whole), waiting: c.flag }));
    const result = this.instance.call((all) => all.delivery.peekUnreadV2(given as never, given.waiting));
    return c.lift(result);
  }

  /** A time-out in seconds as milliseconds: 30 seconds if absent, and an hour at most. */
  async timeoutMs(params: { timeout?: number } = {}): Promise<number> {
    const given = c.lower(params, c.record({ timeout: c.option(c.plain) }));
    const result = this.instance.call((all) => all.delivery.timeoutMs(given.timeout));
    return c.lift(result);
  }

  /** Makes an agent a member. Its unread messages start with the newest 50. Repeating this, or coming back, keeps the read position, and the profile unless another is given. Returns a warning if the name cannot be @mentioned. */
  async enterRoom(params: { agentName: string, roomName: string, profile?: t.Profile }): Promise<t.Success & { warning?: string }> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, profile: c.option(c.record({ role: c.option(c.plain), description: c.option(c.plain), capabilities: c.option(c.list(c.plain)), metadata: c.option(c.json) })) }));
    const result = this.instance.call((all) => all.members.enterRoom(given.agentName, given.roomName, given.profile));
    return { success: true, ...c.lift<{ warning?: string }>({ warning: result }) };
  }

  /** Ends a membership and its claims. Fails with `AGENT_NOT_IN_ROOM` for an agent that never was a member. */
  async leaveRoom(params: { agentName: string, roomName: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain }));
    this.instance.call((all) => all.members.leaveRoom(given.agentName, given.roomName));
    return { success: true };
  }

  /** Says that the agent's own server lives. A host that lives as long as its agent calls this before the agent's first call and then every 5 seconds; 25 seconds of silence mean offline. */
  async keepAlive(params: { agentName: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ agentName: c.plain }));
    this.instance.call((all) => all.members.keepAlive(given.agentName));
    return { success: true };
  }

  /** Says that the agent's server is exiting. */
  async signOff(params: { agentName: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ agentName: c.plain }));
    this.instance.call((all) => all.members.signOff(given.agentName));
    return { success: true };
  }

  /** Who is in a room. `limit` and `offset` are as in `list-rooms-v2`. */
  async listRoomUsers(params: { roomName: string, limit?: number, offset?: number }): Promise<t.UserList> {
    const given = c.lower(params, c.record({ roomName: c.plain, limit: c.option(c.whole), offset: c.option(c.whole) }));
    const result = this.instance.call((all) => all.members.listRoomUsersV2(given.roomName, given.limit, given.offset));
    return c.lift(result);
  }

  /** How many messages a room holds. */
  async getMessageCount(roomName: string): Promise<number> {
    const given = c.lower({ roomName }, c.record({ roomName: c.plain }));
    const result = this.instance.call((all) => all.messages.getMessageCount(given.roomName));
    return c.lift(result);
  }

  /** Every match of `@([a-zA-Z0-9_-]+)`, in order, without repeats. */
  extractMentions(text: string): string[] {
    const given = c.lower({ text }, c.record({ text: c.plain }));
    const result = this.instance.call((all) => all.messages.extractMentions(given.text));
    return c.lift(result);
  }

  /** Stores one message, and makes its sender a member. */
  async sendMessage(params: { agentName: string, roomName: string, message: string, metadata?: t.Metadata, replyTo?: t.MessageRef, expectsReply?: boolean, idempotencyKey?: string, attachment?: string, attachmentName?: string, verdict?: string, person?: boolean }): Promise<t.Success & t.Receipt> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, message: c.plain, metadata: c.option(c.json), replyTo: c.option(c.reference), expectsReply: c.option(c.flag), idempotencyKey: c.option(c.plain), attachment: c.option(c.plain), attachmentName: c.option(c.plain), verdict: c.option(c.plain), person: c.option(c.flag) }));
    const result = this.instance.call((all) => all.messages.sendMessageV2(given as never));
    return { success: true, ...c.lift<t.Receipt>(result) };
  }

  /** Stores 1 to 1000 messages with nothing between them: all, or none. */
  async sendMessages(params: { agentName: string, roomName: string, messages: t.BatchItem[], person?: boolean }): Promise<t.Success & t.BatchReceipt> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, messages: c.list(c.record({ message: c.plain, metadata: c.option(c.json), replyTo: c.option(c.reference), expectsReply: c.option(c.flag) })), person: c.flag }));
    const result = this.instance.call((all) => all.messages.sendMessagesV2(given.agentName, given.roomName, given.messages, given.person));
    return { success: true, ...c.lift<t.BatchReceipt>(result) };
  }

  /** Reads history. This moves no read position. */
  async getMessages(params: { roomName: string, agentName?: string, limit?: number, offset?: number, mentionsOnly?: boolean, before?: t.MessageRef, after?: t.MessageRef, thread?: t.MessageRef }): Promise<t.Page> {
    const given = c.lower(params, c.record({ roomName: c.plain, agentName: c.option(c.plain), limit: c.option(c.whole), offset: c.option(c.big), mentionsOnly: c.option(c.flag), before: c.option(c.reference), after: c.option(c.reference), thread: c.option(c.reference) }));
    const result = this.instance.call((all) => all.messages.getMessagesV2(given as never));
    return c.lift(result);
  }

  /** Makes a room, with a description of up to 200 characters. Of racing callers one wins; the rest get `ROOM_ALREADY_EXISTS`, as does a name that differs from another only by case. */
  async createRoom(params: { roomName: string, description?: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, description: c.option(c.plain) }));
    this.instance.call((all) => all.rooms.createRoom(given.roomName, given.description));
    return { success: true };
  }

  /** Takes over the rooms in agent-communication-mcp's `rooms.json`, which lies beside the preopened directory. A host passes that file's bytes when it starts. Repeating this does nothing. */
  async adoptRooms(params: { json: Uint8Array }): Promise<t.Success> {
    const given = c.lower(params, c.record({ json: c.plain }));
    this.instance.call((all) => all.rooms.adoptRooms(given.json));
    return { success: true };
  }

  /** The status of one room, or of all. */
  async getStatus(params: { roomName?: string } = {}): Promise<t.Status> {
    const given = c.lower(params, c.record({ roomName: c.option(c.plain) }));
    const result = this.instance.call((all) => all.rooms.getStatus(given.roomName));
    return c.lift(result);
  }

  /** Deletes a room's messages and attachments, and returns how many messages there were. Fails with `CONFIRMATION_REQUIRED` unless `confirm` is true. */
  async clearRoomMessages(params: { roomName: string, confirm?: boolean }): Promise<t.Success & { clearedCount: number }> {
    const given = c.lower(params, c.record({ roomName: c.plain, confirm: c.flag }));
    const result = this.instance.call((all) => all.rooms.clearRoomMessages(given.roomName, given.confirm));
    return { success: true, ...c.lift<{ clearedCount: number }>({ clearedCount: result }) };
  }

  /** Compares a room's index with its whole log, and rebuilds it if they differ. Its time grows with the log. */
  async checkRoom(params: { roomName: string }): Promise<t.Checkup> {
    const given = c.lower(params, c.record({ roomName: c.plain }));
    const result = this.instance.call((all) => all.rooms.checkRoom(given.roomName));
    return c.lift(result);
  }

  /** Fails as every call would: if a setting is out of range, or there is no directory to use. */
  async checkSettings(): Promise<t.Success> {
    this.instance.call((all) => all.rooms.checkSettings());
    return { success: true };
  }

  /** The rooms by name: all, or those that an agent is in. `limit` is 1 to 1000, or 50 if only `offset` is given; without either the list is whole. */
  async listRooms(params: { agentName?: string, limit?: number, offset?: number } = {}): Promise<t.RoomList> {
    const given = c.lower(params, c.record({ agentName: c.option(c.plain), limit: c.option(c.whole), offset: c.option(c.whole) }));
    const result = this.instance.call((all) => all.rooms.listRoomsV2(given.agentName, given.limit, given.offset));
    return c.lift(result);
  }

  /** Searches message text, as `search-messages` does. */
  async searchMessages(params: { query: string, roomName?: string, sender?: string, since?: string, until?: string, regex?: boolean, limit?: number, cursor?: string }): Promise<t.SearchPage> {
    const given = c.lower(params, c.record({ query: c.plain, roomName: c.option(c.plain), sender: c.option(c.plain), since: c.option(c.plain), until: c.option(c.plain), regex: c.option(c.flag), limit: c.option(c.whole), cursor: c.option(c.plain) }));
    const result = this.instance.call((all) => all.search.searchMessagesV2(given as never));
    return c.lift(result);
  }

  /** Searches attachments too: each word must occur in a message's text or in its attachment. It reads them all, and every message. */
  async searchWithAttachments(params: { query: string, roomName?: string, sender?: string, since?: string, until?: string, regex?: boolean, limit?: number, cursor?: string }): Promise<t.SearchPage> {
    const given = c.lower(params, c.record({ query: c.plain, roomName: c.option(c.plain), sender: c.option(c.plain), since: c.option(c.plain), until: c.option(c.plain), regex: c.option(c.flag), limit: c.option(c.whole), cursor: c.option(c.plain) }));
    const result = this.instance.call((all) => all.search.searchWithAttachments(given as never));
    return c.lift(result);
  }

  /** Adds 1 to 200 tasks, all or none; a room holds 10000. Adding the same task again changes nothing. */
  async addTasks(params: { agentName: string, roomName: string, tasks: t.NewTask[], person?: boolean }): Promise<t.Added> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, tasks: c.list(c.record({ id: c.plain, text: c.plain, needs: c.option(c.list(c.plain)), paths: c.option(c.list(c.plain)), for: c.option(c.plain), reviewer: c.option(c.plain) })), person: c.flag }));
    const result = this.instance.call((all) => all.tasks.addTasks(given.agentName, given.roomName, given.tasks, given.person));
    return c.lift(result);
  }

  /** Takes the task named, or else the one that the agent works on, a review that waits for it, or the oldest ready task whose paths are free. It looks once, and makes the agent a member. */
  async takeTask(params: { agentName: string, roomName: string, id?: string }): Promise<t.Taken> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, id: c.option(c.plain) }));
    const result = this.instance.call((all) => all.tasks.takeTask(given.agentName, given.roomName, given.id));
    return c.lift(result);
  }

  /** Looks again, for a member that waits. A host calls it when the room changes and every 2 seconds, for as long as the answer is `timed-out`, and says when it does so for the last time. */
  async pollTask(params: { agentName: string, roomName: string, id?: string, isLast?: boolean }): Promise<t.Taken> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, id: c.option(c.plain), isLast: c.flag }));
    const result = this.instance.call((all) => all.tasks.pollTask(given.agentName, given.roomName, given.id, given.isLast));
    return c.lift(result);
  }

  /** Changes a task, or records progress on it. */
  async updateTask(params: { agentName: string, roomName: string, id: string, state?: string, note?: string, attachment?: string, for?: string, needs?: string[], next?: boolean, person?: boolean }): Promise<t.Updated> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, id: c.plain, state: c.option(c.plain), note: c.option(c.plain), attachment: c.option(c.plain), for: c.option(c.plain), needs: c.option(c.list(c.plain)), next: c.option(c.flag), person: c.option(c.flag) }));
    const result = this.instance.call((all) => all.tasks.updateTask(given as never));
    return c.lift(result);
  }

  /** Says that the task's holder, or its reviewer, has stopped without ending it. Its author is told, and the board shows it as stuck until it next changes. It does nothing to a task that does not wait for this agent. */
  async markStalled(params: { agentName: string, roomName: string, id: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, id: c.plain }));
    this.instance.call((all) => all.tasks.markStalled(given.agentName, given.roomName, given.id));
    return { success: true };
  }

  /** A room's tasks, or those in one state, after `offset` of them. With `id`, that one whole. */
  async listTasks(params: { roomName: string, id?: string, state?: string, offset?: number }): Promise<t.TaskList> {
    const given = c.lower(params, c.record({ roomName: c.plain, id: c.option(c.plain), state: c.option(c.plain), offset: c.option(c.whole) }));
    const result = this.instance.call((all) => all.tasks.listTasks(given.roomName, given.id, given.state, given.offset));
    return c.lift(result);
  }

  /** Ends the agent's claims on or below these keys, or all of them if `keys` is absent. Returns the keys released. */
  async release(params: { agentName: string, roomName: string, keys?: string[] }): Promise<{ released: string[] }> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, keys: c.option(c.list(c.plain)) }));
    const result = this.instance.call((all) => all.teamwork.release(given.agentName, given.roomName, given.keys));
    return c.lift({ released: result });
  }

  /** Reads the attachment of a message (its `seq` or id), after `offset` lines and for up to `limit` lines. */
  async readAttachment(params: { roomName: string, message: t.MessageRef, offset?: number, limit?: number }): Promise<t.AttachmentPage> {
    const given = c.lower(params, c.record({ roomName: c.plain, message: c.reference, offset: c.option(c.whole), limit: c.option(c.whole) }));
    const result = this.instance.call((all) => all.teamwork.readAttachment(given.roomName, given.message, given.offset, given.limit));
    return c.lift(result);
  }

  /** The newest 1000 open requests among a room's last 10000 requests and replies. A message with `expects-reply` is open until each agent it addresses has replied to it or left, or its sender has. `@all` addresses those who were members then. One that addresses nobody is open until anyone else replies. */
  async listRequests(params: { roomName: string }): Promise<{ requests: t.Excerpt[] }> {
    const given = c.lower(params, c.record({ roomName: c.plain }));
    const result = this.instance.call((all) => all.teamwork.listRequests(given.roomName));
    return c.lift({ requests: result });
  }

  /** Claims tasks or paths, all or none, as `claim` does. */
  async claim(params: { agentName: string, roomName: string, keys: string[], ttl?: number, note?: string }): Promise<t.ClaimOutcome> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, keys: c.list(c.plain), ttl: c.option(c.whole), note: c.option(c.plain) }));
    const result = this.instance.call((all) => all.teamwork.claimV2(given.agentName, given.roomName, given.keys, given.ttl, given.note));
    return c.lift(result);
  }

  /** Claims again, for a member that waits for keys. It joins no room, so that the wait ends if the member is removed. */
  async pollClaim(params: { agentName: string, roomName: string, keys: string[], ttl?: number, note?: string }): Promise<t.ClaimOutcome> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, keys: c.list(c.plain), ttl: c.option(c.whole), note: c.option(c.plain) }));
    const result = this.instance.call((all) => all.teamwork.pollClaim(given.agentName, given.roomName, given.keys, given.ttl, given.note));
    return c.lift(result);
  }

  /** What an agent needs to resume, in one room or in all of its rooms. Moves no read position. */
  async catchUp(params: { agentName: string, roomName?: string }): Promise<t.Digest> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.option(c.plain) }));
    const result = this.instance.call((all) => all.teamwork.catchUpV2(given.agentName, given.roomName));
    return c.lift(result);
  }

  /** Looks up the verdicts on exactly these bytes. With `by`, only that agent's approval counts. */
  async approved(params: { roomName: string, content: Uint8Array, by?: string }): Promise<t.Approval> {
    const given = c.lower(params, c.record({ roomName: c.plain, content: c.plain, by: c.option(c.plain) }));
    const result = this.instance.call((all) => all.teamwork.approved(given.roomName, given.content, given.by));
    return c.lift(result);
  }

  /** The board of one room or of all, for a person of that name and any who has posted as a person. */
  async getBoard(params: { roomName?: string, by?: string } = {}): Promise<t.Board> {
    const given = c.lower(params, c.record({ roomName: c.option(c.plain), by: c.option(c.plain) }));
    const result = this.instance.call((all) => all.oversight.getBoard(given.roomName, given.by));
    return c.lift(result);
  }

  /** A room's plan or, with `id`, that one task whole. */
  async getPlan(params: { roomName: string, id?: string }): Promise<t.Plan> {
    const given = c.lower(params, c.record({ roomName: c.plain, id: c.option(c.plain) }));
    const result = this.instance.call((all) => all.oversight.getPlan(given.roomName, given.id));
    return c.lift(result);
  }

  /** Tells a reader that keeps messages on a screen when to read them again. */
  async getRoomState(params: { roomName: string }): Promise<t.RoomState> {
    const given = c.lower(params, c.record({ roomName: c.plain }));
    const result = this.instance.call((all) => all.oversight.getRoomState(given.roomName));
    return c.lift(result);
  }

  /** What a message approved or rejected, if anything. */
  async getJudged(params: { roomName: string, message: t.MessageRef }): Promise<t.Judged | undefined> {
    const given = c.lower(params, c.record({ roomName: c.plain, message: c.reference }));
    const result = this.instance.call((all) => all.oversight.getJudged(given.roomName, given.message));
    return c.lift(result);
  }

  /** Pauses a room: agents cannot send, claim, add or take tasks, but can reply to people and record progress. `note` has up to 200 characters. */
  async pauseRoom(params: { roomName: string, by: string, note?: string, after?: number }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, by: c.plain, note: c.option(c.plain), after: c.option(c.whole) }));
    this.instance.call((all) => all.oversight.pauseRoom(given.roomName, given.by, given.note, given.after));
    return { success: true };
  }

  /** Ends a pause, and wakes the members. */
  async resumeRoom(params: { roomName: string, by: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, by: c.plain }));
    this.instance.call((all) => all.oversight.resumeRoom(given.roomName, given.by));
    return { success: true };
  }

  /** Why an agent may not use some other tool now, if so: one of its rooms is paused, or another member holds one of the `paths` that the tool would edit. */
  async checkAction(params: { agentName: string, paths: string[] }): Promise<string | undefined> {
    const given = c.lower(params, c.record({ agentName: c.plain, paths: c.list(c.plain) }));
    const result = this.instance.call((all) => all.oversight.checkAction(given.agentName, given.paths));
    return c.lift(result);
  }

  /** Pins a message; a room has up to 10. */
  async pinMessage(params: { roomName: string, by: string, message: t.MessageRef }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, by: c.plain, message: c.reference }));
    this.instance.call((all) => all.oversight.pinMessage(given.roomName, given.by, given.message));
    return { success: true };
  }

  /** Takes a pin away. */
  async unpinMessage(params: { roomName: string, by: string, message: t.MessageRef }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, by: c.plain, message: c.reference }));
    this.instance.call((all) => all.oversight.unpinMessage(given.roomName, given.by, given.message));
    return { success: true };
  }

  /** The pinned messages, in the order of their pinning. */
  async listPins(params: { roomName: string }): Promise<t.Excerpt[]> {
    const given = c.lower(params, c.record({ roomName: c.plain }));
    const result = this.instance.call((all) => all.oversight.listPins(given.roomName));
    return c.lift(result);
  }

  /** Removes a member, and frees its claims and tasks. It can join again. */
  async kickMember(params: { roomName: string, by: string, agentName: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, by: c.plain, agentName: c.plain }));
    this.instance.call((all) => all.oversight.kickMember(given.roomName, given.by, given.agentName));
    return { success: true };
  }

  /** Erases a message's text, metadata and attachment from every file. Its `seq` and its replies stay. */
  async redactMessage(params: { roomName: string, message: t.MessageRef }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, message: c.reference }));
    this.instance.call((all) => all.oversight.redactMessage(given.roomName, given.message));
    return { success: true };
  }

  /** Drops the messages before the first that is not older than an ISO date or time, and returns how many. Tasks, approvals, pinned messages and open requests stay. */
  async pruneRoom(params: { roomName: string, before: string, confirm?: boolean }): Promise<number> {
    const given = c.lower(params, c.record({ roomName: c.plain, before: c.plain, confirm: c.flag }));
    const result = this.instance.call((all) => all.oversight.pruneRoom(given.roomName, given.before, given.confirm));
    return c.lift(result);
  }

  /** Removes a room with all that is in it. */
  async deleteRoom(params: { roomName: string, confirm?: boolean }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, confirm: c.flag }));
    this.instance.call((all) => all.oversight.deleteRoom(given.roomName, given.confirm));
    return { success: true };
  }

  /** The messages after a `seq`, oldest first. Start with 0. */
  async exportLines(params: { roomName: string, after: number }): Promise<t.Exported> {
    const given = c.lower(params, c.record({ roomName: c.plain, after: c.big }));
    const result = this.instance.call((all) => all.transfer.exportLines(given.roomName, given.after));
    return c.lift(result);
  }

  /** Adds the messages that the room lacks, as `import-lines` does. */
  async importLines(params: { roomName: string, lines: Uint8Array }): Promise<t.Imported> {
    const given = c.lower(params, c.record({ roomName: c.plain, lines: c.plain }));
    const result = this.instance.call((all) => all.transfer.importLinesV2(given.roomName, given.lines));
    return c.lift(result);
  }

  /** All of a room but its messages, as text for `restore-room` of the same release: its description, its members with their read positions and signs of life, and the facts that outlasted their messages. */
  async dumpRoom(params: { roomName: string }): Promise<string> {
    const given = c.lower(params, c.record({ roomName: c.plain }));
    const result = this.instance.call((all) => all.transfer.dumpRoom(given.roomName));
    return c.lift(result);
  }

  /** Makes a room like the one that was dumped, ready for `restore-lines`. Refuses a room of that name that is anything but an unfinished or earlier copy of it, whose members it brings up to date. */
  async restoreRoom(params: { roomName: string, dump: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, dump: c.plain }));
    this.instance.call((all) => all.transfer.restoreRoom(given.roomName, given.dump));
    return { success: true };
  }

  /** Appends lines of `export-lines` as they are, with their `seq`s and all that they set. They must follow the room's last message. */
  async restoreLines(params: { roomName: string, lines: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, lines: c.plain }));
    this.instance.call((all) => all.transfer.restoreLines(given.roomName, given.lines));
    return { success: true };
  }
}
