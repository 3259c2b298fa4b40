// All that the page knows while one person is signed in. Signing out discards all of it.

import { batch, signal } from '@preact/signals';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';

import { type Client, LONG_TIMEOUT_MS } from '../server/client';
import { wordsFor } from '../server/failure';
import { Feed, type News } from '../server/feed';
import type { Marks } from '../server/marks';
import type { Me, Room } from '../server/types';
import { Drafts } from './drafts';
import { Editions } from './editions';
import { Kept } from './kept';
import { Needs } from './needs';
import { keepNotificationsOf } from './notifications';
import { Outbox } from './outbox';
import { Seen } from './seen';

type Action =
  | { action: 'pause'; note?: string }
  | { action: 'pin' | 'unpin' | 'redact'; seq: number }
  | { action: 'kick' | 'stop'; name: string }
  | { action: 'resume' | 'delete' };

export interface Question {
  title: string;
  detail: string;
  verb: string;
  /** If present, the question also asks for a line of text, and this is its label. */
  field?: string;
  act: (text: string) => Promise<unknown>;
}

/** Includes the time of creation, so that a room which is deleted and made again counts as a different room. */
export function identity(room: Room): string {
  return `${room.name} ${room.createdAt}`;
}

export class Store {
  readonly rooms = signal<Room[] | undefined>(undefined);
  readonly isOnline = signal(true);
  /** The server ran beside a team, and has said that it stops because the team has ended. */
  readonly hasTeamEnded = signal(false);
  /** Since the team ended, a server that does not know this tab's token has taken its address. */
  readonly isCutOff = signal(false);
  /** Incremented when everything on the screen should be loaded again: after an action, and after being offline. */
  readonly version = signal(0);
  readonly notice = signal('');
  readonly question = signal<Question | undefined>(undefined);
  readonly drafts: Drafts;
  readonly editions: Editions;
  readonly needs: Needs;
  readonly seen: Seen;
  readonly outbox: Outbox;

  private readonly ended = new AbortController();
  private readonly feed: Feed;

  constructor(
    readonly me: Me,
    readonly client: Client,
  ) {
    this.editions = new Editions(client, this.kept('newest'), (room, keptSeq) => this.seen.forgetAfter(room, keptSeq));
    this.drafts = new Drafts(this.kept('draft'));
    this.seen = new Seen(this.kept('seen'), () => this.feed.refresh());
    this.needs = new Needs(this.kept('dismissed'));
    this.outbox = new Outbox(this, this.kept('outbox'), this.ended.signal);
    const loadMarks = (): Promise<Marks> => client.post('marks', { seen: this.seen.byName(this.rooms.peek() ?? []) });
    this.feed = new Feed(client, this.ended.signal, loadMarks, (news, isOwn) => batch(() => this.takeIn(news, isOwn)));
  }

  end(): void {
    this.ended.abort();
    keepNotificationsOf([]);
  }

  isMe(name: string | undefined): boolean {
    return name?.toLowerCase() === this.me.name.toLowerCase();
  }

  room(name: string | undefined): Room | undefined {
    return this.rooms.value?.find((room) => room.name === name);
  }

  /** Records that a room has a new message. The stream reports that too, but may be slower than the reply to a send. */
  noteMessage(roomName: string, seq: number): void {
    const grown = (room: Room): Room =>
      room.name === roomName && room.lastSeq < seq ? { ...room, lastSeq: seq } : room;
    this.rooms.value = this.rooms.value?.map(grown);
  }

  control(roomName: string, action: Action): Promise<unknown> {
    return this.changing(this.client.post(`actions/${roomName}`, action, LONG_TIMEOUT_MS));
  }

  /** Calls a tool that changes something, under the person's name. */
  act(tool: string, roomName: string, args: object = {}): Promise<unknown> {
    return this.changing(this.client.tool(tool, { agentName: this.me.name, roomName, ...args }));
  }

  /** Shows a failure of `work` in the page's notice. Use it for work that has no place of its own to show one. */
  report(work: Promise<unknown>): void {
    this.notice.value = '';
    work.catch((error) => (this.notice.value = wordsFor(error)));
  }

  /** Loads all that is on the screen again once `work` has ended. */
  changing<T>(work: Promise<T>): Promise<T> {
    return work.finally(() => {
      this.version.value++;
      this.feed.refresh();
    });
  }

  private kept<T>(kind: string): Kept<T> {
    const warn = (): void =>
      void (this.notice.value =
        "The browser's storage is full. Send or discard some drafts before you leave this tab.");
    return new Kept(`${kind} ${JSON.stringify(this.me.name)} `, this.ended.signal, warn);
  }

  private takeIn({ rooms, marks, isOnline, isLast }: News, isOwn: boolean): void {
    if (rooms) {
      this.rooms.value = rooms;
      this.editions.takeIn(rooms);
    }
    if (marks) {
      this.needs.takeIn(marks, isOwn);
      this.seen.takeIn(marks.rooms);
    }
    if (isLast) this.version.value++;
    this.hasTeamEnded.value = isLast ?? this.hasTeamEnded.value;
    if (isOnline && !this.isOnline.value) {
      this.version.value++;
      this.notice.value = '';
    }
    this.isOnline.value = isOnline ?? this.isOnline.value;
  }
}

export const StoreContext = createContext<Store | undefined>(undefined);

export function useStore(): Store {
  return useContext(StoreContext)!;
}
