// Every rule is in the component, and its WIT documents each operation. This only converts and waits.

import { setTimeout as sleep } from 'node:timers/promises';
import { lift, lower, type Lifted, type MessageRef, type Params } from './convert.js';
import { Instance, type Options } from './instance.js';
import type * as delivery from './interfaces/agent-rooms-messaging-delivery.js';
import type * as members from './interfaces/agent-rooms-messaging-members.js';
import type * as messages from './interfaces/agent-rooms-messaging-messages.js';
import type * as rooms from './interfaces/agent-rooms-messaging-rooms.js';
import type * as search from './interfaces/agent-rooms-messaging-search.js';
import type * as teamwork from './interfaces/agent-rooms-messaging-teamwork.js';

export { AgentRoomsError, RoomNotFoundError, StorageError, ValidationError } from './errors.js';
export type { MessageRef, Metadata } from './convert.js';
export type { Options };
export type Message = Lifted<messages.Message>;
export type SendMessageParams = Params<messages.Draft>;
export type SendMessageResponse = Success & Lifted<messages.ReceiptV2>;
export type GetMessagesParams = Params<messages.PageQuery>;
export type MessageListResponse = Lifted<messages.Page>;
export type WaitParams = Params<delivery.UnreadQuery> & { /** Seconds. */ timeout?: number; signal?: AbortSignal };
export type Mail = { messages: Message[]; hasNewMessages: boolean; timedOut: boolean; hasMore: boolean; storageWarning?: string } & delivery.Silence;

type Success = { success: true };
type Paged = { limit?: number; offset?: number };
type InRoom = { agentName: string; roomName: string };

const STAT_EVERY_MS = 20;
const PEEK_EVERY_MS = 2000;

/** The rooms of one data directory, which any number of other processes may use at the same time. */
export class MessagingAPI {
  readonly #instance: Instance;

  constructor(dataDir: string, options: Options = {}) {
    this.#instance = new Instance(dataDir, options);
  }

  async createRoom(room: string | { roomName: string; description?: string }): Promise<Success & { roomName: string }> {
    type Fields = Exclude<typeof room, string>;
    const { roomName, description } = lower<Fields>(typeof room === 'string' ? { roomName: room } : room, 'roomName');
    this.#instance.call(({ rooms }) => rooms.createRoom(roomName, description));
    return { success: true, roomName };
  }

  async listRooms(params: { agentName?: string } & Paged = {}): Promise<Lifted<rooms.RoomList>> {
    const { agentName, limit, offset } = lower<typeof params>(params);
    return lift(this.#instance.call(({ rooms }) => rooms.listRoomsV2(agentName, limit, lift(offset))));
  }

  async getStatus({ roomName }: { roomName?: string } = {}): Promise<Lifted<rooms.Status>> {
    return lift(this.#instance.call(({ rooms }) => rooms.getStatus(roomName)));
  }

  async clearRoomMessages({ roomName, confirm }: { roomName: string; confirm: boolean }): Promise<Success & { roomName: string; clearedCount: number }> {
    const cleared = this.#instance.call(({ rooms }) => rooms.clearRoomMessages(roomName, confirm === true));
    return { success: true, roomName, clearedCount: lift(cleared) };
  }

  async sendMessage(params: SendMessageParams): Promise<SendMessageResponse> {
    const draft = lower<messages.Draft>(params, 'agentName', 'roomName', 'message');
    return { success: true, ...lift(this.#instance.call(({ messages }) => messages.sendMessageV2(draft))) };
  }

  async sendMessages(params: InRoom & { messages: Params<messages.BatchItemV2>[] }): Promise<Success & Lifted<messages.BatchReceipt>> {
    const batch = lower<InRoom & { messages: messages.BatchItemV2[] }>(params as never, 'agentName', 'roomName', 'messages');
    const receipt = this.#instance.call(({ messages }) => messages.sendMessagesV2(batch.agentName, batch.roomName, batch.messages));
    return { success: true, ...lift(receipt) };
  }

  async getMessages(params: GetMessagesParams): Promise<MessageListResponse> {
    return lift(this.#instance.call(({ messages }) => messages.getMessages(lower<messages.PageQuery>(params, 'roomName'))));
  }

  async getMessageCount(roomName: string): Promise<number> {
    return lift(this.#instance.call(({ messages }) => messages.getMessageCount(roomName)));
  }

  extractMentions(text: string): string[] {
    return this.#instance.call(({ messages }) => messages.extractMentions(text));
  }

  async searchMessages(params: Omit<search.SearchQuery, 'sender'> & { from?: string }): Promise<Lifted<search.SearchPage>> {
    const query = lower<search.SearchQuery>({ ...params, sender: params.from }, 'query');
    return lift(this.#instance.call(({ search }) => search.searchMessages(query)));
  }

  async enterRoom(params: InRoom & { profile?: Lifted<members.Profile> }): Promise<Success & { warning?: string }> {
    const { agentName, roomName, profile } = lower<InRoom & { profile?: members.Profile }>(params, 'agentName', 'roomName');
    return { success: true, ...lift({ warning: this.#instance.call(({ members }) => members.enterRoom(agentName, roomName, profile)) }) };
  }

  async leaveRoom({ agentName, roomName }: InRoom): Promise<Success> {
    this.#instance.call(({ members }) => members.leaveRoom(agentName, roomName));
    return { success: true };
  }

  async listRoomUsers(params: { roomName: string } & Paged): Promise<Lifted<members.UserListV2>> {
    const { roomName, limit, offset } = lower<typeof params>(params, 'roomName');
    return lift(this.#instance.call(({ members }) => members.listRoomUsersV2(roomName, limit, lift(offset))));
  }

  async claim(params: InRoom & { keys: string[]; ttl?: number; note?: string }): Promise<teamwork.ClaimOutcomeV2> {
    const { agentName, roomName, keys, ttl, note } = lower<typeof params>(params, 'agentName', 'roomName', 'keys');
    return lift(this.#instance.call(({ teamwork }) => teamwork.claimV2(agentName, roomName, keys, ttl, note)));
  }

  async release({ agentName, roomName, keys }: InRoom & { keys?: string[] }): Promise<{ released: string[] }> {
    return { released: this.#instance.call(({ teamwork }) => teamwork.release(agentName, roomName, keys)) };
  }

  async readAttachment(params: { roomName: string; message: MessageRef; offset?: number; limit?: number }): Promise<teamwork.AttachmentPage> {
    const { roomName, message, offset = 0, limit } = lower<typeof params>(params, 'roomName', 'message');
    return lift(this.#instance.call(({ teamwork }) => teamwork.readAttachment(roomName, String(message), Number(offset), limit)));
  }

  async listRequests({ roomName }: { roomName: string }): Promise<{ requests: Lifted<teamwork.Excerpt>[] }> {
    return { requests: lift(this.#instance.call(({ teamwork }) => teamwork.listRequests(roomName))) };
  }

  async catchUp({ agentName, roomName }: { agentName: string; roomName?: string }): Promise<Lifted<teamwork.Digest>> {
    return lift(this.#instance.call(({ teamwork }) => teamwork.catchUp(agentName, roomName)));
  }

  /** Waits for unread messages and marks them read. A wait that is aborted consumes nothing. */
  async waitForMessages({ timeout, signal, ...params }: WaitParams): Promise<Mail> {
    const [instance, query] = [this.#instance, lower<delivery.UnreadQuery>(params, 'agentName')];
    const deadline = performance.now() + lift(instance.call(({ delivery }) => delivery.beginWait(query, timeout)));
    let watched: string[] = [];
    let storageWarning: string | undefined;
    while (!signal?.aborted) {
      const before = instance.fingerprint(watched);
      const { messages, hasMore, token, rooms, warning } = instance.call(({ delivery }) => delivery.peekUnread(query, true));
      storageWarning = warning;
      if (messages.length > 0) {
        instance.call(({ delivery }) => delivery.markRead(token));
        return lift({ messages, hasNewMessages: true, timedOut: false, hasMore, storageWarning });
      }
      if (performance.now() >= deadline) break;
      watched = rooms;
      const peekAt = Math.min(deadline, performance.now() + PEEK_EVERY_MS);
      while (performance.now() < peekAt && !signal?.aborted && instance.fingerprint(watched) === before) {
        await sleep(STAT_EVERY_MS);
      }
    }
    const silence = instance.call(({ delivery }) => delivery.endWait(query));
    signal?.throwIfAborted();
    return { messages: [], hasNewMessages: false, timedOut: true, hasMore: false, ...lift({ storageWarning, ...silence }) };
  }
}
