// Generated from the WIT by `make generate`.

import * as c from './convert.js';
import type { Instance } from './instance.js';
import * as r from './results.js';
import type * as t from './types.js';

export const liftDamagedLine = r.record({ line: r.big, reason: r.plain });
export const liftAttachment = r.record({ name: r.plain, bytes: r.plain, lines: r.plain });
export const liftHeldClaim = r.record({ key: r.plain, heldBy: r.plain, expiresAt: r.plain, note: r.option(r.plain) });
export const liftMessage = r.record({ id: r.plain, seq: r.big, agentName: r.plain, roomName: r.plain, message: r.plain, timestamp: r.plain, mentions: r.list(r.plain), metadata: r.option(r.json), replyTo: r.option(r.big), expectsReply: r.unlessEmpty(r.plain), attachment: r.option(liftAttachment), person: r.unlessEmpty(r.plain), verdict: r.option(r.plain) });
export const liftExcerpt = r.record({ seq: r.big, agentName: r.plain, message: r.plain, timestamp: r.plain, attachment: r.option(liftAttachment), waitingFor: r.option(r.list(r.plain)) });
export const liftAttachmentPage = r.record({ name: r.plain, text: r.plain, totalLines: r.plain, hasMore: r.plain, nextOffset: r.option(r.plain) });
export const liftConflict = r.record({ key: r.plain, heldBy: r.plain, expiresAt: r.plain, note: r.option(r.plain), offline: r.unlessEmpty(r.plain) });
export const liftClaimOutcome = r.record({ granted: r.plain, conflicts: r.unlessEmpty(r.list(liftConflict)), warning: r.option(r.plain) });
export const liftUnreadQuery = r.record({ agentName: r.plain, roomName: r.option(r.plain), mentionsOnly: r.option(r.plain), replyTo: r.option(r.plain), limit: r.option(r.plain), maxBytes: r.option(r.plain) });
export const liftUnread = r.record({ messages: r.list(liftMessage), hasMore: r.plain, needsTurn: r.plain, token: r.plain, rooms: r.list(r.plain), warning: r.option(r.plain) });
export const liftSilence = r.record({ warning: r.option(r.plain), waitingAgents: r.unlessEmpty(r.list(r.plain)), hint: r.option(r.plain) });
export const liftWaitResult = r.record({ messages: r.list(liftMessage), hasNewMessages: r.plain, timedOut: r.plain, hasMore: r.plain, storageWarning: r.option(r.plain), warning: r.option(r.plain), waitingAgents: r.unlessEmpty(r.list(r.plain)), hint: r.option(r.plain) });
export const liftLook = r.record({ mail: r.option(liftWaitResult), token: r.option(r.plain), rooms: r.list(r.plain) });
export const liftOccurrences = r.record({ places: r.list(r.plain), count: r.plain, warning: r.option(r.plain) });
export const liftProfile = r.record({ role: r.option(r.plain), description: r.option(r.plain), capabilities: r.option(r.list(r.plain)), metadata: r.option(r.json) });
export const liftUser = r.record({ name: r.plain, status: r.plain, hasLeft: r.unlessEmpty(r.plain), waiting: r.plain, waitingFor: r.unlessEmpty(r.list(r.plain)), lastSeen: r.plain, messageCount: r.big, profile: r.option(liftProfile), claims: r.unlessEmpty(r.list(liftHeldClaim)) });
export const liftUserList = r.record({ roomName: r.plain, users: r.list(liftUser), onlineCount: r.plain, hasMore: r.unlessEmpty(r.plain) });
export const liftDraft = r.record({ agentName: r.plain, roomName: r.plain, message: r.plain, metadata: r.option(r.json), replyTo: r.option(r.plain), expectsReply: r.option(r.plain), idempotencyKey: r.option(r.plain), attachment: r.option(r.plain), attachmentName: r.option(r.plain), verdict: r.option(r.plain), person: r.option(r.plain) });
export const liftReceipt = r.record({ messageId: r.plain, seq: r.big, roomName: r.plain, timestamp: r.plain, mentions: r.list(r.plain), notInRoom: r.unlessEmpty(r.list(r.plain)), unread: r.unlessEmpty(r.plain), replayed: r.unlessEmpty(r.plain), offline: r.unlessEmpty(r.list(r.plain)) });
export const liftBatchItem = r.record({ message: r.plain, metadata: r.option(r.json), replyTo: r.option(r.plain), expectsReply: r.option(r.plain) });
export const liftBatchReceipt = r.record({ count: r.plain, firstSeq: r.big, lastSeq: r.big });
export const liftPageQuery = r.record({ roomName: r.plain, agentName: r.option(r.plain), limit: r.option(r.plain), offset: r.option(r.big), mentionsOnly: r.option(r.plain), before: r.option(r.plain), after: r.option(r.plain), thread: r.option(r.plain) });
export const liftPage = r.record({ roomName: r.plain, messages: r.list(liftMessage), count: r.plain, hasMore: r.plain, warning: r.option(r.plain) });
export const liftRoom = r.record({ name: r.plain, description: r.option(r.plain), createdAt: r.plain, messageCount: r.big, userCount: r.plain, lastSeq: r.big, warning: r.option(r.plain) });
export const liftRoomList = r.record({ rooms: r.list(liftRoom), hasMore: r.unlessEmpty(r.plain) });
export const liftClearing = r.record({ by: r.option(r.plain), at: r.plain, count: r.big });
export const liftRoomStatus = r.record({ name: r.plain, onlineUsers: r.plain, totalMessages: r.big, storageSize: r.big, damagedLines: r.unlessEmpty(r.big), firstDamagedLine: r.option(r.big), lastClear: r.option(liftClearing), warning: r.option(r.plain) });
export const liftStatus = r.record({ rooms: r.list(liftRoomStatus), totalRooms: r.plain, totalOnlineUsers: r.plain, totalMessages: r.big });
export const liftSearchQuery = r.record({ query: r.plain, roomName: r.option(r.plain), sender: r.option(r.plain), since: r.option(r.plain), until: r.option(r.plain), regex: r.option(r.plain), attachments: r.option(r.plain), limit: r.option(r.plain), cursor: r.option(r.plain) });
export const liftTaskMatch = r.record({ roomName: r.plain, id: r.plain });
export const liftSearchPage = r.record({ messages: r.list(liftMessage), count: r.plain, hasMore: r.plain, cursor: r.option(r.plain), tasks: r.unlessEmpty(r.list(liftTaskMatch)), warning: r.option(r.plain) });
export const liftNewTask = r.record({ id: r.plain, text: r.plain, needs: r.option(r.list(r.plain)), paths: r.option(r.list(r.plain)), for: r.option(r.plain), reviewer: r.option(r.plain) });
export const liftNote = r.record({ id: r.option(r.plain), agentName: r.plain, note: r.option(r.plain), attachmentSeq: r.option(r.big) });
export const liftTask = r.record({ id: r.plain, text: r.plain, state: r.plain, needs: r.unlessEmpty(r.list(r.plain)), paths: r.unlessEmpty(r.list(r.plain)), for: r.option(r.plain), reviewer: r.option(r.plain), heldBy: r.option(r.plain), setbacks: r.unlessEmpty(r.plain), commit: r.option(r.plain), landed: r.option(r.plain), lost: r.option(r.plain), outsidePaths: r.unlessEmpty(r.list(r.plain)), changedTests: r.unlessEmpty(r.list(r.plain)), unchanged: r.unlessEmpty(r.plain), tokens: r.unlessEmpty(r.big), cost: r.option(r.plain), notes: r.unlessEmpty(r.list(liftNote)) });
export const liftAdded = r.record({ added: r.list(r.plain), ready: r.list(r.plain) });
export const liftBriefing = r.record({ task: liftTask, results: r.unlessEmpty(r.list(liftNote)), notes: r.unlessEmpty(r.list(liftNote)), handedOverFrom: r.option(r.plain), attachmentSeq: r.option(r.big), diff: r.option(r.plain), unread: r.unlessEmpty(r.plain), warning: r.option(r.plain) });
export const liftNoTask = r.record({ unread: r.unlessEmpty(r.plain), warning: r.option(r.plain) });
export const liftTaken = r.variant({ 'task': liftBriefing, 'mail-first': liftNoTask, 'timed-out': r.flagged('timedOut', liftNoTask), 'finished': r.flagged('finished', liftNoTask), 'standstill': liftNoTask });
export const liftTaskUpdate = r.record({ agentName: r.plain, roomName: r.plain, id: r.plain, state: r.option(r.plain), note: r.option(r.plain), attachment: r.option(r.plain), commit: r.option(r.plain), for: r.option(r.plain), needs: r.option(r.list(r.plain)), text: r.option(r.plain), paths: r.option(r.list(r.plain)), reviewer: r.option(r.plain), attachmentSeq: r.option(r.big), next: r.option(r.plain), person: r.option(r.plain) });
export const liftUpdated = r.record({ state: r.plain, unblocked: r.unlessEmpty(r.list(r.plain)), hint: r.option(r.plain), next: r.option(liftTaken), nextError: r.option(r.plain) });
export const liftTaskCounts = r.record({ blocked: r.plain, ready: r.plain, working: r.plain, checking: r.unlessEmpty(r.plain), review: r.plain, landing: r.unlessEmpty(r.plain), stuck: r.plain, done: r.plain, failed: r.plain, cancelled: r.plain });
export const liftTaskList = r.record({ tasks: r.list(liftTask), counts: liftTaskCounts, hasMore: r.plain, warning: r.option(r.plain) });
export const liftBoardItem = r.record({ kind: r.plain, roomName: r.plain, id: r.option(r.plain), seq: r.option(r.big), agentName: r.option(r.plain), text: r.plain, note: r.option(r.plain), state: r.option(r.plain), waitingFor: r.unlessEmpty(r.list(r.plain)), attachmentSeq: r.option(r.big), changedAt: r.option(r.plain) });
export const liftSpending = r.record({ seconds: r.big, tokens: r.big, cost: r.option(r.plain), maxSeconds: r.option(r.big), maxTokens: r.option(r.big), maxCost: r.option(r.plain) });
export const liftBoardAgent = r.record({ name: r.plain, roomName: r.plain, state: r.plain, task: r.option(r.plain), seconds: r.big, waitsFor: r.option(r.plain), lastAction: r.option(r.plain), tokens: r.big, cost: r.option(r.plain), ownBudget: r.option(liftSpending), jobBudget: r.option(liftSpending), stoppedBy: r.option(r.plain) });
export const liftBoard = r.record({ needsYou: r.list(liftBoardItem), needsOthers: r.unlessEmpty(r.list(liftBoardItem)), stuck: r.list(liftBoardItem), working: r.list(liftBoardItem), ready: r.list(liftBoardItem), done: r.list(liftBoardItem), agents: r.list(liftBoardAgent), stopped: r.list(liftBoardAgent) });
export const liftPlannedTask = r.record({ task: liftTask, blockedBy: r.list(r.plain), attachmentSeq: r.option(r.big), changedAt: r.option(r.plain) });
export const liftPlan = r.record({ tasks: r.list(liftPlannedTask), counts: liftTaskCounts });
export const liftRoomState = r.record({ edition: r.plain, paused: r.option(r.plain), pinned: r.list(liftExcerpt) });
export const liftRoomDigest = r.record({ roomName: r.plain, unread: r.plain, addressed: r.list(liftExcerpt), requestsToYou: r.list(liftExcerpt), requestsFromYou: r.list(liftExcerpt), claims: r.list(liftHeldClaim), online: r.list(r.plain), tasks: r.unlessEmpty(r.list(liftTask)), pinned: r.unlessEmpty(r.list(liftExcerpt)), paused: r.option(r.plain) });
export const liftDigest = r.record({ rooms: r.list(liftRoomDigest), truncated: r.plain, warning: r.option(r.plain) });
export const liftExported = r.record({ lines: r.plain, lastSeq: r.big, hasMore: r.plain, warning: r.option(r.plain) });
export const liftImported = r.record({ added: r.plain, missingAttachments: r.plain, duplicates: r.plain, damaged: r.plain, firstDamaged: r.option(liftDamagedLine), withoutFacts: r.plain });
export const liftApproval = r.record({ approved: r.plain, reason: r.plain });
export const liftJudged = r.record({ seq: r.big, sha256: r.plain });

export class Operations {
  constructor(protected readonly instance: Instance) {}

  /** Reads the attachment of a message (its `seq` or id). Skips `offset` lines, and returns up to `limit` lines. */
  async readAttachment(params: { roomName: string, message: t.MessageRef, offset?: number, limit?: number }): Promise<t.AttachmentPage> {
    const given = c.lower(params, c.record({ roomName: c.plain, message: c.reference, offset: c.option(c.whole), limit: c.option(c.whole) }));
    const result = this.instance.call((all) => all.attachments.readAttachment(given.roomName, given.message, given.offset, given.limit));
    return liftAttachmentPage(result) as t.AttachmentPage;
  }

  /** Claims 1 to 100 keys, all or none; an agent can hold 1000. A key is a task name or a path from a repository's root, in any letter case, and a path covers all below it. `ttl` is in seconds: 1800 if absent, a week at most. `note` has up to 200 characters. Claiming again renews. */
  async claim(params: { agentName: string, roomName: string, keys: string[], ttl?: number, note?: string }): Promise<t.ClaimOutcome> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, keys: c.list(c.plain), ttl: c.option(c.whole), note: c.option(c.plain) }));
    const result = this.instance.call((all) => all.claims.claim(given.agentName, given.roomName, given.keys, given.ttl, given.note));
    return liftClaimOutcome(result) as t.ClaimOutcome;
  }

  /** Tries a claim again, for a member that is waiting for keys. Unlike `claim` it does not join the room, so the wait fails if the member is removed. */
  async pollClaim(params: { agentName: string, roomName: string, keys: string[], ttl?: number, note?: string }): Promise<t.ClaimOutcome> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, keys: c.list(c.plain), ttl: c.option(c.whole), note: c.option(c.plain) }));
    const result = this.instance.call((all) => all.claims.pollClaim(given.agentName, given.roomName, given.keys, given.ttl, given.note));
    return liftClaimOutcome(result) as t.ClaimOutcome;
  }

  /** In how many milliseconds these keys are free for the agent if nobody acts: when the last of the claims and tasks that are in the way has expired or lost its holder. It is 0 if they are free now, and a week at most. */
  async claimsLapseInMs(params: { agentName: string, roomName: string, keys: string[] }): Promise<number> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, keys: c.list(c.plain) }));
    const result = this.instance.call((all) => all.claims.claimsLapseInMs(given.agentName, given.roomName, given.keys));
    return r.big(result) as number;
  }

  /** Ends the agent's claims on or below these keys, or all of them if `keys` is absent. Returns the keys released. */
  async release(params: { agentName: string, roomName: string, keys?: string[] }): Promise<{ released: string[] }> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, keys: c.option(c.list(c.plain)) }));
    const result = this.instance.call((all) => all.claims.release(given.agentName, given.roomName, given.keys));
    return r.record({ released: r.list(r.plain) })({ released: result }) as { released: string[] };
  }

  /** Makes the agent a member of the room, if the query names one, and returns the milliseconds to wait. `timeout` is in seconds: 30 if absent, 0 to look once, 3600 at most. */
  async beginWait(params: { agentName: string, roomName?: string, mentionsOnly?: boolean, replyTo?: t.MessageRef, limit?: number, maxBytes?: number, timeout?: number }): Promise<number> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.option(c.plain), mentionsOnly: c.option(c.flag), replyTo: c.option(c.reference), limit: c.option(c.whole), maxBytes: c.option(c.whole), timeout: c.option(c.plain) }));
    const result = this.instance.call((all) => all.delivery.beginWait(given as never, given.timeout));
    return r.big(result) as number;
  }

  /** Returns the next unread messages, and leaves them unread. With `waiting`, an agent that finds nothing shows as waiting for the next 10 seconds. Fails with `AGENT_NOT_IN_ROOM` if it is no member of the room named. */
  async peekUnread(params: { agentName: string, roomName?: string, mentionsOnly?: boolean, replyTo?: t.MessageRef, limit?: number, maxBytes?: number, waiting?: boolean }): Promise<t.Unread> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.option(c.plain), mentionsOnly: c.option(c.flag), replyTo: c.option(c.reference), limit: c.option(c.whole), maxBytes: c.option(c.whole), waiting: c.flag }));
    const result = this.instance.call((all) => all.delivery.peekUnread(given as never, given.waiting));
    return liftUnread(result) as t.Unread;
  }

  /** Moves read positions past the messages that came with `token`, unless `mark-unread` has since made earlier ones unread. */
  async markRead(params: { token: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ token: c.plain }));
    this.instance.call((all) => all.delivery.markRead(given.token));
    return { success: true };
  }

  /** Undoes `mark-read`, for messages that turn out not to have arrived. Those delivered after them become unread too. */
  async markUnread(params: { token: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ token: c.plain }));
    this.instance.call((all) => all.delivery.markUnread(given.token));
    return { success: true };
  }

  /** Ends a wait that timed out or was abandoned. */
  async endWait(params: { agentName: string, roomName?: string, mentionsOnly?: boolean, replyTo?: t.MessageRef, limit?: number, maxBytes?: number }): Promise<t.Silence> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.option(c.plain), mentionsOnly: c.option(c.flag), replyTo: c.option(c.reference), limit: c.option(c.whole), maxBytes: c.option(c.whole) }));
    const result = this.instance.call((all) => all.delivery.endWait(given as never));
    return liftSilence(result) as t.Silence;
  }

  /** Checks for unread messages, and leaves them unread. Ends the wait if there are some, or if `is-last` says that the time is up. */
  async pollWait(params: { agentName: string, roomName?: string, mentionsOnly?: boolean, replyTo?: t.MessageRef, limit?: number, maxBytes?: number, isLast?: boolean }): Promise<t.Look> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.option(c.plain), mentionsOnly: c.option(c.flag), replyTo: c.option(c.reference), limit: c.option(c.whole), maxBytes: c.option(c.whole), isLast: c.flag }));
    const result = this.instance.call((all) => all.delivery.pollWait(given as never, given.isLast));
    return liftLook(result) as t.Look;
  }

  /** Converts a time-out from seconds to milliseconds. It is 30 seconds if absent, and an hour at most. */
  async timeoutMs(params: { timeout?: number } = {}): Promise<number> {
    const given = c.lower(params, c.record({ timeout: c.option(c.plain) }));
    const result = this.instance.call((all) => all.delivery.timeoutMs(given.timeout));
    return r.big(result) as number;
  }

  /** Erases a message's text, metadata and attachment from every file, with the task text, paths or note that it set. Its `seq` and its replies stay. The `seq` of a pruned or cleared message still names what it set. A message that added several tasks is refused; see `redact-task`. */
  async redactMessage(params: { roomName: string, message: t.MessageRef }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, message: c.reference }));
    this.instance.call((all) => all.erasing.redactMessage(given.roomName, given.message));
    return { success: true };
  }

  /** Erases one task's text, paths and notes, with the messages that brought the notes. Its state stays. */
  async redactTask(params: { roomName: string, id: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, id: c.plain }));
    this.instance.call((all) => all.erasing.redactTask(given.roomName, given.id));
    return { success: true };
  }

  /** Finds a text, in any letter case, in all that users can write in a room. With `confirm`, it erases each message, task text, path, note, claim, part of a profile and description that holds it. */
  async redactText(params: { roomName: string, text: string, confirm?: boolean }): Promise<t.Occurrences> {
    const given = c.lower(params, c.record({ roomName: c.plain, text: c.plain, confirm: c.flag }));
    const result = this.instance.call((all) => all.erasing.redactText(given.roomName, given.text, given.confirm));
    return liftOccurrences(result) as t.Occurrences;
  }

  /** Drops the messages that are older than an ISO date or time, and returns how many. Tasks, approvals, pinned messages, open requests, the hand-ins of held tasks and unread mail that addresses a member stay. */
  async pruneRoom(params: { roomName: string, before: string, confirm?: boolean }): Promise<number> {
    const given = c.lower(params, c.record({ roomName: c.plain, before: c.plain, confirm: c.flag }));
    const result = this.instance.call((all) => all.erasing.pruneRoom(given.roomName, given.before, given.confirm));
    return r.big(result) as number;
  }

  /** Removes a room with all that is in it. */
  async deleteRoom(params: { roomName: string, confirm?: boolean }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, confirm: c.flag }));
    this.instance.call((all) => all.erasing.deleteRoom(given.roomName, given.confirm));
    return { success: true };
  }

  /** Makes an agent a member. The room's newest 50 messages count as unread for it, and so do older ones that name it. Entering again, even after leaving, keeps its read position, and keeps its profile unless another is given. Returns a warning for the name `all`, which cannot be mentioned on its own. */
  async enterRoom(params: { agentName: string, roomName: string, profile?: t.Profile }): Promise<t.Success & { warning?: string }> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, profile: c.option(c.record({ role: c.option(c.plain), description: c.option(c.plain), capabilities: c.option(c.list(c.plain)), metadata: c.option(c.json) })) }));
    const result = this.instance.call((all) => all.members.enterRoom(given.agentName, given.roomName, given.profile));
    return { success: true, ...(r.record({ warning: r.option(r.plain) })({ warning: result }) as { warning?: string }) };
  }

  /** Ends a membership and its claims. Fails with `AGENT_NOT_IN_ROOM` for an agent that never was a member, and with `ROOM_PAUSED` in a pause. */
  async leaveRoom(params: { agentName: string, roomName: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain }));
    this.instance.call((all) => all.members.leaveRoom(given.agentName, given.roomName));
    return { success: true };
  }

  /** Who is in a room. `limit` and `offset` are as in `rooms.list-rooms`. */
  async listRoomUsers(params: { roomName: string, limit?: number, offset?: number }): Promise<t.UserList> {
    const given = c.lower(params, c.record({ roomName: c.plain, limit: c.option(c.whole), offset: c.option(c.whole) }));
    const result = this.instance.call((all) => all.members.listRoomUsers(given.roomName, given.limit, given.offset));
    return liftUserList(result) as t.UserList;
  }

  /** Removes a member, and frees its claims and the tasks that it works on. What it has handed in goes on, and keeps its paths. It can join again. `by` is the person who does so. A host does not offer this to agents as a tool. */
  async kickMember(params: { roomName: string, by: string, agentName: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, by: c.plain, agentName: c.plain }));
    this.instance.call((all) => all.members.kickMember(given.roomName, given.by, given.agentName));
    return { success: true };
  }

  /** Stores one message, and makes its sender a member. */
  async sendMessage(params: { agentName: string, roomName: string, message: string, metadata?: t.Metadata, replyTo?: t.MessageRef, expectsReply?: boolean, idempotencyKey?: string, attachment?: string, attachmentName?: string, verdict?: t.Verdict, person?: boolean }): Promise<t.Success & t.Receipt> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, message: c.plain, metadata: c.option(c.json), replyTo: c.option(c.reference), expectsReply: c.option(c.flag), idempotencyKey: c.option(c.plain), attachment: c.option(c.plain), attachmentName: c.option(c.plain), verdict: c.option(c.oneOf(["approve", "reject", "withdraw"])), person: c.option(c.flag) }));
    const result = this.instance.call((all) => all.messages.sendMessage(given as never));
    return { success: true, ...(liftReceipt(result) as t.Receipt) };
  }

  /** Stores 1 to 1000 messages, either all or none. No other message comes between them. */
  async sendMessages(params: { agentName: string, roomName: string, messages: t.BatchItem[], person?: boolean }): Promise<t.Success & t.BatchReceipt> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, messages: c.list(c.record({ message: c.plain, metadata: c.option(c.json), replyTo: c.option(c.reference), expectsReply: c.option(c.flag) })), person: c.flag }));
    const result = this.instance.call((all) => all.messages.sendMessages(given.agentName, given.roomName, given.messages, given.person));
    return { success: true, ...(liftBatchReceipt(result) as t.BatchReceipt) };
  }

  /** Reads history. This moves no read position. */
  async getMessages(params: { roomName: string, agentName?: string, limit?: number, offset?: number, mentionsOnly?: boolean, before?: t.MessageRef, after?: t.MessageRef, thread?: t.MessageRef }): Promise<t.Page> {
    const given = c.lower(params, c.record({ roomName: c.plain, agentName: c.option(c.plain), limit: c.option(c.whole), offset: c.option(c.big), mentionsOnly: c.option(c.flag), before: c.option(c.reference), after: c.option(c.reference), thread: c.option(c.reference) }));
    const result = this.instance.call((all) => all.messages.getMessages(given as never));
    return liftPage(result) as t.Page;
  }

  /** How many messages a room holds. */
  async getMessageCount(roomName: string): Promise<number> {
    const given = c.lower({ roomName }, c.record({ roomName: c.plain }));
    const result = this.instance.call((all) => all.messages.getMessageCount(given.roomName));
    return r.big(result) as number;
  }

  /** Every match of `@([a-zA-Z0-9_-]+)`, in order, without repeats. */
  extractMentions(text: string): string[] {
    const given = c.lower({ text }, c.record({ text: c.plain }));
    const result = this.instance.call((all) => all.messages.extractMentions(given.text));
    return r.list(r.plain)(result) as string[];
  }

  /** Pauses a room: agents cannot send, claim, leave, or add or take tasks. They can record progress, and can reply to a person, who alone gets that reply. `note` has up to 200 characters. */
  async pauseRoom(params: { roomName: string, by: string, note?: string, after?: number }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, by: c.plain, note: c.option(c.plain), after: c.option(c.whole) }));
    this.instance.call((all) => all.pauses.pauseRoom(given.roomName, given.by, given.note, given.after));
    return { success: true };
  }

  /** Ends a pause, and wakes the members. */
  async resumeRoom(params: { roomName: string, by: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, by: c.plain }));
    this.instance.call((all) => all.pauses.resumeRoom(given.roomName, given.by));
    return { success: true };
  }

  /** Pins a message; a room has up to 10. */
  async pinMessage(params: { roomName: string, by: string, message: t.MessageRef }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, by: c.plain, message: c.reference }));
    this.instance.call((all) => all.pins.pinMessage(given.roomName, given.by, given.message));
    return { success: true };
  }

  /** Takes a pin away. */
  async unpinMessage(params: { roomName: string, by: string, message: t.MessageRef }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, by: c.plain, message: c.reference }));
    this.instance.call((all) => all.pins.unpinMessage(given.roomName, given.by, given.message));
    return { success: true };
  }

  /** The pinned messages, in the order in which they were pinned. */
  async listPins(params: { roomName: string }): Promise<t.Excerpt[]> {
    const given = c.lower(params, c.record({ roomName: c.plain }));
    const result = this.instance.call((all) => all.pins.listPins(given.roomName));
    return r.list(liftExcerpt)(result) as t.Excerpt[];
  }

  /** Says that the agent's server is running. Call this before the agent's first call, and then every 5 seconds. After 25 seconds without it, the agent is offline. */
  async keepAlive(params: { agentName: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ agentName: c.plain }));
    this.instance.call((all) => all.presence.keepAlive(given.agentName));
    return { success: true };
  }

  /** Says that the agent's server is exiting. */
  async signOff(params: { agentName: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ agentName: c.plain }));
    this.instance.call((all) => all.presence.signOff(given.agentName));
    return { success: true };
  }

  /** Makes a room, with a description of up to 200 characters. Fails with `ROOM_ALREADY_EXISTS` if a room has that name in any letter case. If several callers make the same room at once, exactly one succeeds. */
  async createRoom(params: { roomName: string, description?: string }): Promise<t.Success> {
    const given = c.lower(params, c.record({ roomName: c.plain, description: c.option(c.plain) }));
    this.instance.call((all) => all.rooms.createRoom(given.roomName, given.description));
    return { success: true };
  }

  /** Lists all rooms, or those that an agent is in, sorted by name. `limit` is 1 to 1000, and 50 if only `offset` is given. With neither, the whole list is returned. */
  async listRooms(params: { agentName?: string, limit?: number, offset?: number } = {}): Promise<t.RoomList> {
    const given = c.lower(params, c.record({ agentName: c.option(c.plain), limit: c.option(c.whole), offset: c.option(c.whole) }));
    const result = this.instance.call((all) => all.rooms.listRooms(given.agentName, given.limit, given.offset));
    return liftRoomList(result) as t.RoomList;
  }

  /** The status of one room, or of all. */
  async getStatus(params: { roomName?: string } = {}): Promise<t.Status> {
    const given = c.lower(params, c.record({ roomName: c.option(c.plain) }));
    const result = this.instance.call((all) => all.rooms.getStatus(given.roomName));
    return liftStatus(result) as t.Status;
  }

  /** Deletes a room's messages and attachments, and returns how many messages it deleted. Tasks, approvals, pinned messages, open requests and the hand-ins of held tasks stay. `by` is recorded in the room's status. Fails with `CONFIRMATION_REQUIRED` unless `confirm` is true, and in a pause with `ROOM_PAUSED` unless `person` is. */
  async clearRoomMessages(params: { roomName: string, confirm?: boolean, by?: string, person?: boolean }): Promise<t.Success & { clearedCount: number }> {
    const given = c.lower(params, c.record({ roomName: c.plain, confirm: c.flag, by: c.option(c.plain), person: c.flag }));
    const result = this.instance.call((all) => all.rooms.clearRoomMessages(given.roomName, given.confirm, given.by, given.person));
    return { success: true, ...(r.record({ clearedCount: r.big })({ clearedCount: result }) as { clearedCount: number }) };
  }

  /** Searches one room or all. */
  async searchMessages(params: { query: string, roomName?: string, sender?: string, since?: string, until?: string, regex?: boolean, attachments?: boolean, limit?: number, cursor?: string }): Promise<t.SearchPage> {
    const given = c.lower(params, c.record({ query: c.plain, roomName: c.option(c.plain), sender: c.option(c.plain), since: c.option(c.plain), until: c.option(c.plain), regex: c.option(c.flag), attachments: c.option(c.flag), limit: c.option(c.whole), cursor: c.option(c.plain) }));
    const result = this.instance.call((all) => all.search.searchMessages(given as never));
    return liftSearchPage(result) as t.SearchPage;
  }

  /** Adds 1 to 200 tasks, all or none; a room holds 10000. Adding the same task again changes nothing. */
  async addTasks(params: { agentName: string, roomName: string, tasks: t.NewTask[], person?: boolean }): Promise<t.Added> {
    const given = c.lower(params, c.strictRecord({ agentName: c.plain, roomName: c.plain, tasks: c.list(c.strictRecord({ id: c.plain, text: c.plain, needs: c.option(c.list(c.plain)), paths: c.option(c.list(c.plain)), for: c.option(c.plain), reviewer: c.option(c.plain) })), person: c.flag }));
    const result = this.instance.call((all) => all.tasks.addTasks(given.agentName, given.roomName, given.tasks, given.person));
    return liftAdded(result) as t.Added;
  }

  /** Takes the task named, or else the one that the agent works on, a review that waits for it, or the oldest ready task whose paths are free. It looks once, and makes the agent a member. */
  async takeTask(params: { agentName: string, roomName: string, id?: string }): Promise<t.Taken> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, id: c.option(c.plain) }));
    const result = this.instance.call((all) => all.tasks.takeTask(given.agentName, given.roomName, given.id));
    return liftTaken(result) as t.Taken;
  }

  /** Looks again, for a member that waits. A host calls it when the room changes and every 2 seconds, for as long as the answer is `timed-out`, and says when it does so for the last time. */
  async pollTask(params: { agentName: string, roomName: string, id?: string, isLast?: boolean }): Promise<t.Taken> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.plain, id: c.option(c.plain), isLast: c.flag }));
    const result = this.instance.call((all) => all.tasks.pollTask(given.agentName, given.roomName, given.id, given.isLast));
    return liftTaken(result) as t.Taken;
  }

  /** Changes a task, or records a note on it. A verdict fails with `HAND_IN_CHANGED` if there has been more than one version of the hand-in, and the reviewer has neither taken nor named the last. */
  async updateTask(params: { agentName: string, roomName: string, id: string, state?: t.TaskState, note?: string, attachment?: string, commit?: string, for?: string, needs?: string[], text?: string, paths?: string[], reviewer?: string, attachmentSeq?: number, next?: boolean, person?: boolean }): Promise<t.Updated> {
    const given = c.lower(params, c.strictRecord({ agentName: c.plain, roomName: c.plain, id: c.plain, state: c.option(c.oneOf(["blocked", "ready", "working", "checking", "review", "landing", "stuck", "done", "failed", "cancelled"])), note: c.option(c.plain), attachment: c.option(c.plain), commit: c.option(c.plain), for: c.option(c.plain), needs: c.option(c.list(c.plain)), text: c.option(c.plain), paths: c.option(c.list(c.plain)), reviewer: c.option(c.plain), attachmentSeq: c.option(c.big), next: c.option(c.flag), person: c.option(c.flag) }));
    const result = this.instance.call((all) => all.tasks.updateTask(given as never));
    return liftUpdated(result) as t.Updated;
  }

  /** A room's tasks, or those in one state, after `offset` of them. With `id`, that one whole. */
  async listTasks(params: { roomName: string, id?: string, state?: t.TaskState, offset?: number }): Promise<t.TaskList> {
    const given = c.lower(params, c.record({ roomName: c.plain, id: c.option(c.plain), state: c.option(c.oneOf(["blocked", "ready", "working", "checking", "review", "landing", "stuck", "done", "failed", "cancelled"])), offset: c.option(c.whole) }));
    const result = this.instance.call((all) => all.tasks.listTasks(given.roomName, given.id, given.state, given.offset));
    return liftTaskList(result) as t.TaskList;
  }

  /** The board of one room, or of all. `by` is the viewer. Without it, `needs-you` lists what waits for anyone who has posted as a person. */
  async getBoard(params: { roomName?: string, by?: string } = {}): Promise<t.Board> {
    const given = c.lower(params, c.record({ roomName: c.option(c.plain), by: c.option(c.plain) }));
    const result = this.instance.call((all) => all.board.getBoard(given.roomName, given.by));
    return liftBoard(result) as t.Board;
  }

  /** A room's plan. A task that has failed or is stuck has the start of its last note. */
  async getPlan(params: { roomName: string }): Promise<t.Plan> {
    const given = c.lower(params, c.record({ roomName: c.plain }));
    const result = this.instance.call((all) => all.board.getPlan(given.roomName));
    return liftPlan(result) as t.Plan;
  }

  /** A room's state. A reader that keeps messages on a screen must load them again when `edition` changes. */
  async getRoomState(params: { roomName: string }): Promise<t.RoomState> {
    const given = c.lower(params, c.record({ roomName: c.plain }));
    const result = this.instance.call((all) => all.board.getRoomState(given.roomName));
    return liftRoomState(result) as t.RoomState;
  }

  /** What an agent needs to resume, in one room or in all of its rooms. Moves no read position. */
  async catchUp(params: { agentName: string, roomName?: string }): Promise<t.Digest> {
    const given = c.lower(params, c.record({ agentName: c.plain, roomName: c.option(c.plain) }));
    const result = this.instance.call((all) => all.digests.catchUp(given.agentName, given.roomName));
    return liftDigest(result) as t.Digest;
  }

  /** The newest 1000 open requests among a room's last 10000 requests and replies. A message with `expects-reply` is open until each agent it addresses has replied to it or left the room, or until its sender has left. `@all` addresses those who were members when it was sent. A request that addresses nobody is open until anyone else replies. */
  async listRequests(params: { roomName: string }): Promise<{ requests: t.Excerpt[] }> {
    const given = c.lower(params, c.record({ roomName: c.plain }));
    const result = this.instance.call((all) => all.threads.listRequests(given.roomName));
    return r.record({ requests: r.list(liftExcerpt) })({ requests: result }) as { requests: t.Excerpt[] };
  }

  /** The messages after a `seq`, oldest first. Start with 0. */
  async exportLines(params: { roomName: string, after: number }): Promise<t.Exported> {
    const given = c.lower(params, c.record({ roomName: c.plain, after: c.big }));
    const result = this.instance.call((all) => all.transfer.exportLines(given.roomName, given.after));
    return liftExported(result) as t.Exported;
  }

  /** Appends the messages in a piece of an export or of any `messages.jsonl`, either all or none. A piece must consist of whole lines. They keep their ids, senders, times and unknown keys, and get new `seq`s. Give all the pieces of a `messages.jsonl` to the same instance, and end with an empty piece, so that a reply stays linked to a message in an earlier piece. */
  async importLines(params: { roomName: string, lines: Uint8Array }): Promise<t.Imported> {
    const given = c.lower(params, c.record({ roomName: c.plain, lines: c.plain }));
    const result = this.instance.call((all) => all.transfer.importLines(given.roomName, given.lines));
    return liftImported(result) as t.Imported;
  }

  /** Looks up the verdicts on exactly these bytes. With `by`, only that agent's approval counts. */
  async approved(params: { roomName: string, content: Uint8Array, by?: string }): Promise<t.Approval> {
    const given = c.lower(params, c.record({ roomName: c.plain, content: c.plain, by: c.option(c.plain) }));
    const result = this.instance.call((all) => all.verdicts.approved(given.roomName, given.content, given.by));
    return liftApproval(result) as t.Approval;
  }

  /** What a message approved or rejected, if anything. */
  async getJudged(params: { roomName: string, message: t.MessageRef }): Promise<t.Judged | undefined> {
    const given = c.lower(params, c.record({ roomName: c.plain, message: c.reference }));
    const result = this.instance.call((all) => all.verdicts.getJudged(given.roomName, given.message));
    return r.option(liftJudged)(result) as t.Judged | undefined;
  }
}
