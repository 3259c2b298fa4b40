// What calls for the person's attention in all rooms. The rules decide what that is; the person can only dismiss it.

import { computed, signal } from '@preact/signals';

import type { Mark, MarkedItem, Marks, RoomMarks } from '../server/marks';
import type { BoardItem } from '../server/types';
import type { Kept } from './kept';
import { keepNotificationsOf, notify } from './notifications';

export type Need = BoardItem & Omit<MarkedItem, 'item'>;

export class Needs {
  private readonly all = signal<Need[] | undefined>(undefined);
  private readonly rooms = signal<RoomMarks[]>([]);
  readonly open = computed(() => this.all.value?.filter(({ key }) => !this.dismissed.get(key)));
  readonly hidden = computed(() => this.all.value?.filter(({ key }) => this.dismissed.get(key)) ?? []);
  /** How many items need the person. */
  readonly count = computed(() => this.open.value?.filter(({ needsYou }) => needsYou).length ?? 0);

  constructor(private readonly dismissed: Kept<true>) {}

  /** The items with this mark that are not dismissed, in one room or in all. */
  marked(mark: Mark, roomName?: string): Need[] {
    return this.open.value?.filter((need) => need.mark === mark && need.roomName === (roomName ?? need.roomName)) ?? [];
  }

  /** How many more things are stuck than the server lists, in one room or in all. */
  moreStuck(roomName?: string): number {
    const rooms = this.rooms.value.filter((room) => room.roomName === (roomName ?? room.roomName));
    return rooms.reduce((sum, room) => sum + room.moreStuck, 0);
  }

  /** The item for a request, dismissed or not. */
  ofRequest(roomName: string, seq: number): Need | undefined {
    return this.all.value?.find((need) => need.kind === 'request' && need.seq === seq && need.roomName === roomName);
  }

  dismiss({ key }: Need, isDismissed: boolean): void {
    this.dismissed.set(key, isDismissed || null);
  }

  /** `isOwn` says that this tab fetched the items, and only that tab shows notifications. */
  takeIn({ items, rooms }: Marks, isOwn: boolean): void {
    const before = this.all.value && new Set(this.all.value.map(({ key }) => key));
    const all = items.map(({ item, ...marks }) => ({ ...item, ...marks }));
    this.all.value = all;
    this.rooms.value = rooms;
    keepNotificationsOf(all);
    if (!isOwn) return;
    const keys = new Set(all.map(({ key }) => key));
    for (const [key] of this.dismissed.entries()) if (!keys.has(key)) this.dismissed.set(key, null);
    if (before) notify(all.filter(({ key, needsYou }) => needsYou && !before.has(key)));
  }
}
