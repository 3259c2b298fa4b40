// Tells when what the page has loaded of a room no longer holds, because text was erased or the room was restored.

import { signal } from '@preact/signals';

import type { Client } from '../server/client';
import { oneAtATime } from '../server/repeat';
import type { Landmark, Page, Room } from '../server/types';
import type { Kept } from './kept';
import { identity } from './store';

const CHECK_REST_MS = 500;
const MAX_SEQS_REUSED = 1000;

export class Editions {
  /** How often each room has been rewritten since this tab signed in. */
  private readonly counts = signal<ReadonlyMap<string, number>>(new Map());
  private rooms = new Map<string, Room>();
  /** For each room, messages that were its newest. It still has them, unless it has been restored from a copy. */
  private readonly unchecked = new Map<string, Landmark[]>();
  private readonly check = oneAtATime(() => this.checkLandmarks(), CHECK_REST_MS);

  constructor(
    private readonly client: Client,
    /** Each room's newest message when a tab last checked it, since a room may be restored while none is open. */
    private readonly lastChecked: Kept<Landmark>,
    /** Called when the `seq`s after `keptSeq` no longer name the messages that they did. */
    private readonly onLost: (room: Room, keptSeq: number) => void,
  ) {}

  /** A number that rises whenever the room is rewritten or deleted. With no name, whenever any room is. */
  of(roomName: string | undefined): number {
    const counts = this.counts.value;
    if (roomName !== undefined) return counts.get(roomName) ?? 0;
    return [...counts.values()].reduce((sum, count) => sum + count, 0);
  }

  takeIn(rooms: Room[]): void {
    const before = this.rooms;
    this.rooms = new Map(rooms.map((room) => [room.name, room]));
    for (const [name, old] of before) {
      const room = this.rooms.get(name);
      if (!room || room.edition !== old.edition || room.lastSeq < old.lastSeq) this.advance(name);
      if (old.newest && old.newest.id !== room?.newest?.id) this.checkLater(name, [old.newest]);
    }
    for (const room of rooms) {
      const known = before.has(room.name) ? undefined : this.lastChecked.get(identity(room));
      if (known && known.id !== room.newest?.id) this.checkLater(room.name, [known]);
    }
    this.check();
  }

  private advance(roomName: string): void {
    const counts = this.counts.peek();
    this.counts.value = new Map(counts).set(roomName, (counts.get(roomName) ?? 0) + 1);
  }

  /** Of the many landmarks of a busy room, the first and the last are enough to check. */
  private checkLater(roomName: string, landmarks: Landmark[]): void {
    const all = [...(this.unchecked.get(roomName) ?? []), ...landmarks].sort((a, b) => a.seq - b.seq);
    this.unchecked.set(roomName, [...new Set([all[0]!, all.at(-1)!])]);
  }

  private async checkLandmarks(): Promise<void> {
    for (const [name, landmarks] of [...this.unchecked]) {
      const room = this.rooms.get(name);
      if (this.unchecked.get(name) === landmarks) this.unchecked.delete(name);
      // If the server does not answer, they are checked again with the next list of rooms.
      if (room) await this.lookFor(room, landmarks).catch(() => this.checkLater(name, landmarks));
    }
    for (const room of this.rooms.values()) if (!this.unchecked.has(room.name)) this.recordAsChecked(room);
  }

  private recordAsChecked(room: Room): void {
    const key = identity(room);
    if (room.newest && room.newest.id !== this.lastChecked.get(key)?.id) this.lastChecked.set(key, room.newest);
  }

  /** A copy of a room's files has the same edition, and may have grown to any length before the page hears of it. */
  private async lookFor(room: Room, landmarks: Landmark[]): Promise<void> {
    for (const landmark of landmarks) {
      if ((await this.client.message(room.name, landmark.seq))?.id === landmark.id) continue;
      this.advance(room.name);
      return this.onLost(room, await this.lastKeptSeq(room, landmark));
    }
  }

  /** The messages that a room has gained since it was restored are younger than the landmark that it has lost. */
  private async lastKeptSeq({ name, lastSeq }: Room, lost: Landmark): Promise<number> {
    const query = { roomName: name, before: lost.seq + 1, limit: MAX_SEQS_REUSED };
    const { messages } = await this.client.tool<Page>('get_messages', query);
    const firstNew = messages.findLast(({ timestamp }) => Date.parse(timestamp) > Date.parse(lost.timestamp));
    return firstNew ? firstNew.seq - 1 : lastSeq;
  }
}
