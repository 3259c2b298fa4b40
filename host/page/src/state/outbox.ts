// Messages that the person has sent, but that the server has not yet confirmed. Each keeps its idempotency key until
// the server answers, so it is posted only once, however often it is retried and by however many tabs.

import { Failure, isRefusal, wordsFor } from '../server/failure';
import { oneAtATime } from '../server/repeat';
import type { Receipt, Room } from '../server/types';
import type { Draft } from './draft';
import type { Kept } from './kept';
import type { Store } from './store';

const RETRY_MS = 2000;

export interface Outgoing {
  roomName: string;
  roomCreatedAt: string;
  draft: Draft;
  order: number;
  problem?: string;
  /** The server refused the message, so it is not tried again unless the person asks. */
  isRefused?: boolean;
}

export class Outbox {
  private readonly flush = oneAtATime(() => this.sendAll(), 0);

  constructor(
    private readonly store: Store,
    private readonly kept: Kept<Outgoing>,
    private readonly ended: AbortSignal,
  ) {
    const retries = setInterval(this.flush, RETRY_MS);
    ended.addEventListener('abort', () => clearInterval(retries));
  }

  /** The unconfirmed messages of one room or of all rooms, with their keys, oldest first. */
  of(roomName?: string): [string, Outgoing][] {
    const chosen = this.kept.entries().filter(([, one]) => roomName === undefined || one.roomName === roomName);
    return chosen.sort(([, a], [, b]) => a.order - b.order);
  }

  send(room: Room, draft: Draft): void {
    const order = (this.of().at(-1)?.[1].order ?? 0) + 1;
    const key = crypto.getRandomValues(new Uint32Array(4)).join('-');
    this.kept.set(key, { roomName: room.name, roomCreatedAt: room.createdAt, draft, order });
    this.flush();
  }

  discard(key: string): void {
    this.kept.set(key, null);
  }

  private async sendAll(): Promise<void> {
    const heldUp = new Set<string>();
    for (const [key, one] of this.of()) {
      if (this.ended.aborted || !this.store.rooms.value) return;
      if (one.isRefused || heldUp.has(one.roomName) || !this.kept.get(key)) continue;
      try {
        await this.post(key, one);
      } catch (error) {
        const isRefused = isRefusal(error);
        if (this.kept.get(key)) this.kept.set(key, { ...one, problem: wordsFor(error), isRefused });
        // This message will be retried, so later messages to the same room must wait, to keep their order.
        if (!isRefused) heldUp.add(one.roomName);
      }
    }
  }

  private async post(idempotencyKey: string, { roomName, roomCreatedAt, draft }: Outgoing): Promise<void> {
    const { store } = this;
    if (store.room(roomName)?.createdAt !== roomCreatedAt) throw new Failure('Its room was deleted.', 'refused');
    const args = { ...draft, replyToName: undefined, agentName: store.me.name, roomName, idempotencyKey };
    const { seq, notInRoom } = await store.client.tool<Receipt>('send_message', args);
    store.noteMessage(roomName, seq);
    store.notice.value = notInRoom ? `Sent, but ${notInRoom.join(', ')} will not get it: not in this room.` : '';
    this.discard(idempotencyKey);
  }
}
