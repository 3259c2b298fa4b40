// Messages that the person has sent, but that the server has not yet confirmed. Each keeps its idempotency key until
// the server answers, so it is posted only once, however often it is retried.
//
// A message is retried only by the tab that it was sent from, and only while that stays signed in. After that it waits
// until the person sends it again, because what was right to say then may be wrong now.

import { signal } from '@preact/signals';

import { Failure, isRefusal, wordsFor } from '../server/failure';
import { oneAtATime } from '../server/repeat';
import type { Receipt, Room } from '../server/types';
import { type Draft, hasContent } from './draft';
import type { KeptDraft, Place } from './drafts';
import type { Kept } from './kept';
import { readQuotes, written } from './quotes';
import type { Store } from './store';

const RETRY_MS = 2000;
/** A reloaded tab goes on with messages up to this age. A browser may restore a tab days after it was closed. */
const MAX_RESUMED_MS = 5 * 60_000;

export interface Outgoing {
  roomName: string;
  roomCreatedAt: string;
  draft: KeptDraft;
  order: number;
  /** The sign-in that is trying to post it. Without one, it waits for the person. */
  signIn?: string;
  queuedAt?: number;
  problem?: string;
  isRefused?: boolean;
  /** A request went out and was not answered, so the server may have the message. */
  mayHaveArrived?: boolean;
}

function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

/** Names this tab's sign-in. The name outlasts a reload, but not the tab, a sign-out or a change of token. */
function signInOfTab(token: string, ended: AbortSignal): string {
  const [keptToken, keptName] = JSON.parse(sessionStorage.getItem('sign-in') ?? '[]') as string[];
  const name = keptToken === token ? keptName! : randomKey();
  const entry = JSON.stringify([token, name]);
  sessionStorage.setItem('sign-in', entry);
  ended.addEventListener('abort', () => {
    if (sessionStorage.getItem('sign-in') === entry) sessionStorage.removeItem('sign-in');
  });
  return name;
}

export class Outbox {
  private readonly flush = oneAtATime(() => this.sendAll(), 0);
  private readonly signIn: string;
  /** Other tabs' messages are listed only if they were queued by this time, so that each does not flash up here. */
  private readonly listedUpTo = signal(Date.now());

  constructor(
    private readonly store: Store,
    private readonly kept: Kept<Outgoing>,
    private readonly ended: AbortSignal,
  ) {
    this.signIn = signInOfTab(store.client.token, ended);
    for (const [key, one] of kept.entries()) {
      if (this.isSending(one) && Date.now() - one.queuedAt! > MAX_RESUMED_MS) this.change(key, { signIn: undefined });
    }
    const retries = setInterval(() => {
      if (kept.entries().length) this.listedUpTo.value = Math.max(this.listedUpTo.peek(), Date.now() - RETRY_MS);
      this.flush();
    }, RETRY_MS);
    ended.addEventListener('abort', () => clearInterval(retries));
  }

  /** The unconfirmed messages of one room or of all rooms, with their keys, oldest first. */
  of(roomName?: string): [string, Outgoing][] {
    const isListed = (one: Outgoing): boolean =>
      !one.signIn || this.isSending(one) || one.queuedAt! <= this.listedUpTo.value;
    return this.kept
      .entries()
      .filter(([, one]) => (roomName === undefined || one.roomName === roomName) && isListed(one))
      .sort(([, a], [, b]) => a.order - b.order);
  }

  isSending(one: Outgoing): boolean {
    return one.signIn === this.signIn;
  }

  /** The room that a message is for, unless that was deleted. */
  roomOf({ roomName, roomCreatedAt }: Outgoing): Room | undefined {
    const room = this.store.room(roomName);
    return room?.createdAt === roomCreatedAt ? room : undefined;
  }

  send(room: Room, draft: Draft): void {
    this.resend(this.setAside(room, draft));
  }

  resend(key: string): void {
    this.change(key, { signIn: this.signIn, queuedAt: Date.now(), problem: undefined, isRefused: false });
    this.flush();
  }

  /** Takes a message back into a composer. A draft that is there is set aside, as it may be for another reader. */
  edit(key: string, place: Place & { room: Room }): void {
    const [{ drafts }, one] = [this.store, this.kept.get(key)];
    if (!one) return;
    const there = drafts.get(place);
    const reader = there.replyTo ? {} : { replyTo: there.parent?.seq, replyToName: there.parent?.name };
    if (hasContent(there)) this.setAside(place.room, { ...there, ...reader });
    drafts.set(place, one.draft);
    drafts.compose(place);
    this.discard(key);
  }

  discard(key: string): void {
    if (this.kept.get(key)?.mayHaveArrived) {
      this.store.notice.value =
        'It is not tried again. If an earlier try reached the server, it will show in the room.';
    }
    this.kept.set(key, null);
  }

  private setAside(room: Room, draft: Draft): string {
    const order = Math.max(0, ...this.kept.entries().map(([, one]) => one.order)) + 1;
    const key = randomKey();
    this.kept.set(key, { roomName: room.name, roomCreatedAt: room.createdAt, draft, order });
    return key;
  }

  private change(key: string, change: Partial<Outgoing>): void {
    const one = this.kept.get(key);
    if (one && !this.ended.aborted) this.kept.set(key, { ...one, ...change });
  }

  private async sendAll(): Promise<void> {
    const heldUp = new Set<string>();
    for (const [key] of this.of()) {
      if (this.ended.aborted || !this.store.rooms.value) return;
      const one = this.kept.get(key);
      if (!one || !this.isSending(one) || heldUp.has(one.roomName)) continue;
      try {
        await this.post(key, one);
      } catch (error) {
        const refusal = isRefusal(error) && { isRefused: true, signIn: undefined, mayHaveArrived: false };
        this.change(key, { problem: wordsFor(error), ...refusal });
        // This message will be retried, so later messages to the same room must wait, to keep their order.
        if (!refusal) heldUp.add(one.roomName);
        else if (!this.roomOf(one)) this.store.notice.value = `${one.roomName} is gone. Your message is under Drafts.`;
      }
    }
  }

  private async post(idempotencyKey: string, one: Outgoing): Promise<void> {
    const { store } = this;
    const { roomName, draft } = one;
    if (!this.roomOf(one)) throw new Failure('Its room was deleted.', 'refused');
    const text = written(draft, await readQuotes(store.client, roomName, draft));
    // The person may have cancelled it or signed out while its quotes were read.
    if (!this.kept.get(idempotencyKey) || this.ended.aborted) return;
    this.change(idempotencyKey, { mayHaveArrived: true });
    const { replyTo, expectsReply } = draft;
    const args = { ...text, replyTo, expectsReply, agentName: store.me.name, roomName, idempotencyKey };
    const { seq, notInRoom } = await store.client.tool<Receipt>('send_message', args);
    store.noteMessage(roomName, seq);
    if (notInRoom)
      store.notice.value = `Sent. Not in this room now: ${notInRoom.join(', ')}. They get it if they join.`;
    this.kept.set(idempotencyKey, null);
  }
}
