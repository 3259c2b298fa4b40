// The items in all rooms that wait for this person.

import { computed, signal } from '@preact/signals';

import type { Board, BoardItem } from '../server/types';
import type { Kept } from './kept';
import { go } from './route';
import type { Store } from './store';

export interface Need extends BoardItem {
  /** The key changes whenever the item does, so a dismissed item comes back once it has changed. */
  key: string;
  isStuck: boolean;
}

export class Needs {
  private readonly all = signal<Need[] | undefined>(undefined);
  readonly open = computed(() => this.all.value?.filter(({ key }) => !this.dismissed.get(key)));
  readonly hidden = computed(() => this.all.value?.filter(({ key }) => this.dismissed.get(key)) ?? []);

  constructor(
    private readonly store: Store,
    private readonly dismissed: Kept<true>,
  ) {}

  dismiss({ key }: Need, isDismissed: boolean): void {
    this.dismissed.set(key, isDismissed || null);
  }

  /** Takes in a new board. `isOwn` says that this tab fetched it, and only that tab shows notifications. */
  takeIn({ needsYou, stuck }: Board, isOwn: boolean): void {
    const need = (item: BoardItem, isStuck: boolean): Need => {
      const { roomName, kind, id, seq, agentName, state, changedAt, text } = item;
      const about = id ?? seq ?? text;
      return { ...item, isStuck, key: JSON.stringify([roomName, kind, about, agentName, state, changedAt]) };
    };
    const isMine = ({ waitingFor }: BoardItem): boolean => waitingFor?.some((name) => this.store.isMe(name)) ?? true;
    const before = this.all.value && new Set(this.all.value.map(({ key }) => key));
    const all = [...needsYou.filter(isMine).map((item) => need(item, false)), ...stuck.map((item) => need(item, true))];
    this.all.value = all;
    if (!isOwn) return;
    const keys = new Set(all.map(({ key }) => key));
    for (const [key] of this.dismissed.entries()) if (!keys.has(key)) this.dismissed.set(key, null);
    if (before) notify(all.filter(({ key }) => !before.has(key)));
  }
}

function notify([first, ...others]: Need[]): void {
  if (!first || document.hasFocus() || globalThis.Notification?.permission !== 'granted') return;
  const title = `${first.agentName ?? 'agent-rooms'} in ${first.roomName}${others.length ? `, and ${others.length} more` : ''}`;
  try {
    new Notification(title, { body: first.text, tag: first.key }).onclick = () => {
      focus();
      go({ view: 'needs' });
    };
  } catch {
    // Phones allow only a service worker to show notifications.
  }
}
