// Which messages the person has seen. The rules say which of the others are unread, and which are mentions.

import { signal } from '@preact/signals';

import type { RoomMarks } from '../server/marks';
import type { Room } from '../server/types';
import type { Kept } from './kept';
import { identity } from './store';

/** The most that the server takes for one room. */
const MAX_RANGES = 1000;

export type Range = [first: number, last: number];

export class Seen {
  private readonly marks = signal<ReadonlyMap<string, RoomMarks>>(new Map());

  /** A number in `kept` stands for all messages up to it. `askAgain` fetches the marks anew. */
  constructor(
    private readonly kept: Kept<Range[] | number>,
    private readonly askAgain: () => void,
  ) {}

  takeIn(rooms: RoomMarks[]): void {
    this.marks.value = new Map(rooms.map((room) => [room.roomName, room]));
  }

  byName(rooms: Room[]): Record<string, Range[]> {
    return Object.fromEntries(rooms.map((room) => [room.name, this.ranges(room)]));
  }

  has(room: Room, seq: number): boolean {
    return this.ranges(room).some(([first, last]) => first <= seq && seq <= last);
  }

  wasOpened(room: Room): boolean {
    return this.ranges(room).length > 0;
  }

  /** The newest of the unread messages, newest first. There are enough of them for a count that ends at "99+". */
  unread(room: Room): number[] {
    return this.marksOf(room)?.unread.filter((seq) => !this.has(room, seq)) ?? [];
  }

  unreadMentions(room: Room): number[] {
    return this.marksOf(room)?.mentions.filter((seq) => !this.has(room, seq)) ?? [];
  }

  isMention(room: Room, seq: number): boolean {
    return this.marksOf(room)?.mentions.includes(seq) ?? false;
  }

  /** Where to go on reading, if anything may be unread. */
  firstUnread(room: Room): number | undefined {
    const marks = this.marksOf(room);
    let seq = 1;
    if (marks && !marks.hasMore) seq = this.unread(room).at(-1) ?? marks.lastSeq + 1;
    for (const [first, last] of this.ranges(room)) if (first <= seq && seq <= last) seq = last + 1;
    return seq <= room.lastSeq ? seq : undefined;
  }

  /** Whether the rules have found an unread message before `seq`. */
  hasUnreadBefore(room: Room, seq: number): boolean {
    return seq <= (this.marksOf(room)?.lastSeq ?? 0) + 1 && (this.firstUnread(room) ?? seq) < seq;
  }

  see(room: Room, ...ranges: Range[]): void {
    const before = this.ranges(room);
    const after = joined([...before, ...ranges]);
    if (String(after) === String(before)) return;
    this.kept.set(identity(room), after);
    if (this.marksOf(room)?.hasMore) this.askAgain();
  }

  /** Records messages that have scrolled by. A mention among them stays unread until it has been in view. */
  pass(room: Room, [first, last]: Range): void {
    const end = Math.min(last, this.marksOf(room)?.lastSeq ?? 0);
    const mentions = this.unreadMentions(room).filter((seq) => first <= seq && seq <= end);
    const stops = [...mentions.toReversed(), end + 1];
    this.see(room, ...stops.map((stop, at): Range => [at ? stops[at - 1]! + 1 : first, stop - 1]));
  }

  /** A restored room gives out some `seq`s again, and the messages that get them have not been seen. */
  forgetAfter(room: Room, keptSeq: number): void {
    if (this.ranges(room).every(([, last]) => last <= keptSeq)) return;
    const ranges = this.ranges(room).map(([first, last]): Range => [first, Math.min(last, keptSeq)]);
    this.kept.set(identity(room), joined(ranges));
    this.askAgain();
  }

  private marksOf(room: Room): RoomMarks | undefined {
    return this.marks.value.get(room.name);
  }

  private ranges(room: Room): Range[] {
    const kept = this.kept.get(identity(room)) ?? [];
    return typeof kept === 'number' ? [[0, kept]] : kept;
  }
}

/** The same messages in as few ranges as possible, oldest first. If they are too many, the oldest gaps are closed. */
function joined(ranges: Range[]): Range[] {
  const all: Range[] = [];
  for (const [first, last] of ranges.filter(([first, last]) => first <= last).sort((a, b) => a[0] - b[0])) {
    const previous = all.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else all.push([first, last]);
  }
  while (all.length > MAX_RANGES) all.splice(0, 2, [all[0]![0], all[1]![1]]);
  return all;
}
