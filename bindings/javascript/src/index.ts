// Every rule is in the component, and its WIT documents each operation. This only adds the waiting.

import { setTimeout as sleep } from 'node:timers/promises';
import { Instance, type Options } from './instance.js';
import { Operations } from './operations.js';
import type * as t from './types.js';

export { AgentRoomsError, RoomNotFoundError, StorageError, ValidationError } from './errors.js';
export type * from './types.js';
export type { Options };
export type SendMessageParams = t.Draft;
export type SendMessageResponse = t.Success & t.Receipt;
export type GetMessagesParams = t.PageQuery;
export type MessageListResponse = t.Page;
export type WaitParams = t.UnreadQuery & { /** Seconds. */ timeout?: number; signal?: AbortSignal };
export type Mail = t.WaitResult;

const STAT_EVERY_MS = 20;
const LOOK_EVERY_MS = 2000;

/** The files that change when these rooms get a message, or an agent joins any room. */
function logsOf(rooms: string[]): string[] {
  return ['.joined', ...rooms.map((room) => `${room}/messages.jsonl`)];
}

/** The rooms of one data directory, which any number of other processes may use at the same time. */
export class MessagingAPI extends Operations {
  /** The agents whose mail is being handled. */
  readonly #reading = new Set<string>();

  constructor(dataDir: string, options: Options = {}) {
    super(new Instance(dataDir, options));
  }

  override async createRoom(room: string | { roomName: string; description?: string }): Promise<t.Success & { roomName: string }> {
    const params = typeof room === 'string' ? { roomName: room } : room;
    return { ...(await super.createRoom(params)), roomName: params.roomName };
  }

  override async clearRoomMessages(params: { roomName: string; confirm?: boolean }): Promise<t.Success & { roomName: string; clearedCount: number }> {
    return { ...(await super.clearRoomMessages(params)), roomName: params.roomName };
  }

  override searchMessages(params: t.SearchQuery & { from?: string }): Promise<t.SearchPage> {
    return super.searchMessages({ sender: params?.from, ...params });
  }

  /** Waits for unread messages, and marks them read once `handle` has succeeded. An aborted wait consumes nothing. */
  async receive<T>({ signal, ...query }: WaitParams, handle: (mail: Mail) => T | Promise<T>): Promise<T> {
    const deadline = performance.now() + (await this.beginWait(query));
    for (let watched = logsOf([]); !signal?.aborted; ) {
      if (this.#reading.has(query.agentName)) {
        await sleep(STAT_EVERY_MS);
        continue;
      }
      const before = this.instance.fingerprint(watched);
      this.#reading.add(query.agentName);
      try {
        const { mail, token, rooms } = await this.pollWait({ ...query, isLast: performance.now() >= deadline });
        if (mail) {
          const outcome = await handle(mail);
          if (token) await this.markRead({ token });
          return outcome;
        }
        watched = logsOf(rooms);
      } finally {
        this.#reading.delete(query.agentName);
      }
      await this.#awaitChange(watched, before, deadline, signal);
    }
    await this.endWait(query);
    throw signal.reason;
  }

  async #awaitChange(files: string[], before: unknown, deadline: number, signal?: AbortSignal): Promise<void> {
    const lookAt = Math.min(deadline, performance.now() + LOOK_EVERY_MS);
    while (performance.now() < lookAt && !signal?.aborted && this.instance.fingerprint(files) === before) {
      await sleep(STAT_EVERY_MS);
    }
  }

  /** Takes a task, and waits up to `timeout` seconds (30) for one. */
  override async takeTask(params: Parameters<Operations['takeTask']>[0] & { timeout?: number }): Promise<t.Taken> {
    const deadline = performance.now() + (await this.timeoutMs(params));
    let taken = await super.takeTask(params);
    const watched = logsOf([params.roomName]);
    for (let isLast = false; taken.timedOut && !isLast; ) {
      const before = this.instance.fingerprint(watched);
      isLast = performance.now() >= deadline;
      taken = await this.pollTask({ ...params, isLast });
      if (taken.timedOut) await this.#awaitChange(watched, before, deadline);
    }
    return taken;
  }

  /** Claims tasks or paths, all or none, and waits up to `timeout` seconds for those that others hold. */
  override async claim(params: Parameters<Operations['claim']>[0] & { timeout?: number }): Promise<t.ClaimOutcome> {
    const deadline = performance.now() + (await this.timeoutMs({ timeout: params?.timeout ?? 0 }));
    let outcome = await super.claim(params);
    if (outcome.granted || performance.now() >= deadline) return outcome;
    const watched = [`${params.roomName}/messages.jsonl`, `${params.roomName}/.released`];
    for (;;) {
      const before = this.instance.fingerprint(watched);
      outcome = await this.pollClaim(params);
      if (outcome.granted || outcome.warning || performance.now() >= deadline) break;
      const lapseMs = await this.claimsLapseInMs(params);
      await sleep(STAT_EVERY_MS);
      await this.#awaitChange(watched, before, Math.min(deadline, performance.now() + lapseMs));
    }
    if (!outcome.granted) await this.endWait({ agentName: params.agentName, roomName: params.roomName });
    return outcome;
  }

  /** Like `receive`, but marks the messages read before it returns them. */
  waitForMessages(params: WaitParams): Promise<Mail> {
    return this.receive(params, (mail) => mail);
  }
}
