// Tells when what the page has loaded of a room no longer holds, because text was erased or the room was restored.

import { signal } from '@preact/signals';

import type { Client } from '../server/client';
import { oneAtATime } from '../server/repeat';
import type { Landmark, Room } from '../server/types';

const CHECK_REST_MS = 500;

export class Editions {
  /** How often each room has been rewritten since this tab signed in. */
  private readonly counts = signal<ReadonlyMap<string, number>>(new Map());
  private readonly listeners = new Set<(roomName: string) => void>();
  private rooms = new Map<string, Room>();
  /** For each room, a message that it has had. It still has that message, unless it was restored from a copy. */
  private readonly landmarks = new Map<string, Landmark>();
  private readonly check = oneAtATime(() => this.checkLandmarks(), CHECK_REST_MS);

  constructor(
    private readonly client: Client,
    private readonly onLost: (room: Room, landmark: Landmark) => void,
  ) {}

  /** A number that rises whenever the room is rewritten or deleted. With no name, whenever any room is. */
  of(roomName: string | undefined): number {
    const counts = this.counts.value;
    if (roomName !== undefined) return counts.get(roomName) ?? 0;
    return [...counts.values()].reduce((sum, count) => sum + count, 0);
  }

  /** Calls `listener` whenever a room is rewritten or deleted, until the returned function is called. */
  onChange(listener: (roomName: string) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  takeIn(rooms: Room[]): void {
    const before = this.rooms;
    this.rooms = new Map(rooms.map((room) => [room.name, room]));
    for (const [name, old] of before) {
      const room = this.rooms.get(name);
      if (!room || room.edition !== old.edition || room.lastSeq < old.lastSeq) this.advance(name);
    }
    for (const { name, newest } of rooms) if (newest && !this.landmarks.has(name)) this.landmarks.set(name, newest);
    this.check();
  }

  private advance(roomName: string): void {
    const counts = this.counts.peek();
    this.counts.value = new Map(counts).set(roomName, (counts.get(roomName) ?? 0) + 1);
    for (const listener of this.listeners) listener(roomName);
  }

  /** A copy of a room's files has the same edition, and may have grown to any length before the page hears of it. */
  private async checkLandmarks(): Promise<void> {
    for (const [name, landmark] of [...this.landmarks]) {
      const room = this.rooms.get(name);
      if (!room || room.newest?.id === landmark.id) continue;
      try {
        if ((await this.client.message(name, landmark.seq))?.id !== landmark.id) {
          this.advance(name);
          this.onLost(room, landmark);
        }
      } catch {
        // The landmark stays, and is checked again with the next list of rooms.
        continue;
      }
      if (room.newest) this.landmarks.set(name, room.newest);
      else this.landmarks.delete(name);
    }
  }
}
