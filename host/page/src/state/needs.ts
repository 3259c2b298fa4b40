// What calls for the person's attention in all rooms. The rules decide what that is; the person can only dismiss it.

import { computed, signal } from '@preact/signals';

import type { Mark, MarkedItem } from '../server/marks';
import type { BoardItem } from '../server/types';
import type { Kept } from './kept';
import { keepNotificationsOf, notify } from './notifications';

export type Need = BoardItem & Omit<MarkedItem, 'item'>;

export class Needs {
  private readonly all = signal<Need[] | undefined>(undefined);
  readonly open = computed(() => this.all.value?.filter(({ key }) => !this.dismissed.get(key)));
  readonly hidden = computed(() => this.all.value?.filter(({ key }) => this.dismissed.get(key)) ?? []);
  /** How many items need the person. */
  readonly count = computed(() => this.open.value?.filter(({ needsYou }) => needsYou).length ?? 0);

  constructor(private readonly dismissed: Kept<true>) {}

  /** The items with this mark that are not dismissed, in one room or in all. */
  marked(mark: Mark, roomName?: string): Need[] {
    return this.open.value?.filter((need) => need.mark === mark && need.roomName === (roomName ?? need.roomName)) ?? [];
  }

  /** The item for a request, dismissed or not. */
  ofRequest(roomName: string, seq: number): Need | undefined {
    return this.all.value?.find((need) => need.kind === 'request' && need.seq === seq && need.roomName === roomName);
  }

  dismiss({ key }: Need, isDismissed: boolean): void {
    this.dismissed.set(key, isDismissed || null);
  }

  /** `isOwn` says that this tab fetched the items, and only that tab shows notifications. */
  takeIn(items: MarkedItem[], isOwn: boolean): void {
    const before = this.all.value && new Set(this.all.value.map(({ key }) => key));
    const all = items.map(({ item, ...marks }) => ({ ...item, ...marks }));
    this.all.value = all;
    keepNotificationsOf(all);
    if (!isOwn) return;
    const keys = new Set(all.map(({ key }) => key));
    for (const [key] of this.dismissed.entries()) if (!keys.has(key)) this.dismissed.set(key, null);
    if (before) notify(all.filter(({ key, needsYou }) => needsYou && !before.has(key)));
  }
}
