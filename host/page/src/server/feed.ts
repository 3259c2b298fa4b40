// Keeps the list of rooms and the board up to date. A browser allows only six connections to a server, so among the
// tabs that share a token only one holds a stream, and passes its news to the others. That is the tab that was last
// looked at, because the browser will not have put it to sleep.

import type { Client } from './client';
import { Ending } from './ending';
import type { Marks } from './marks';
import { oneAtATime, sleep } from './repeat';
import type { Room } from './types';

const RETRY_MS = 1000;
const POLL_MS = 2000;
/** The board is polled, because it can change as time passes. Each answer also shows that the server is up. */
const BOARD_EVERY_MS = 5000;
const BOARD_REST_MS = 300;
/** A timer that fires this late means that the machine was asleep, and the stream is probably dead. */
const SLEPT_MS = 70_000;

interface Update {
  rooms: Room[];
  /** The team has ended, and its server is about to stop. */
  isLast: boolean;
}

export interface News extends Partial<Update> {
  marks?: Marks;
  isOnline?: boolean;
}

export class Feed {
  private readonly others: BroadcastChannel;
  private readonly name: string;
  private readonly ending: Ending;
  private lookAtBoard?: () => void;
  private turn?: AbortController;

  constructor(
    private readonly client: Client,
    private readonly ended: AbortSignal,
    private readonly loadMarks: () => Promise<Marks>,
    private readonly onNews: (news: News, isOwn: boolean) => void,
  ) {
    this.name = `feed ${client.token}`;
    this.ending = new Ending(client, ended);
    this.others = new BroadcastChannel(this.name);
    this.others.onmessage = ({ data }) => (data === 'look' ? this.lookAtBoard?.() : this.takeIn(data, false));
    ended.addEventListener('abort', () => this.others.close());
    const takeOver = (): void => void (document.hidden || this.lead(true));
    document.addEventListener('visibilitychange', takeOver, { signal: ended });
    addEventListener('online', takeOver, { signal: ended });
    void this.lead(true);
  }

  /** Fetches the board again. Call it after an action that changes the board but not the list of rooms. */
  refresh(): void {
    if (this.lookAtBoard) this.lookAtBoard();
    else if (!this.ended.aborted) this.others.postMessage('look');
  }

  private async lead(steal: boolean): Promise<void> {
    this.turn?.abort();
    const turn = (this.turn = new AbortController());
    const stop = AbortSignal.any([this.ended, turn.signal]);
    // Browsers offer locks only in a secure context. Without them every tab polls, which keeps no connection open.
    if (!navigator.locks) return this.serve(stop);
    try {
      await navigator.locks.request(this.name, steal ? { steal } : { signal: stop }, () => this.serve(stop));
    } catch {
      if (!stop.aborted) void this.lead(false);
    }
  }

  private async serve(stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      await this.connect(stop).catch(() => {});
      if (stop.aborted) return;
      this.tell({ isOnline: false });
      await sleep(RETRY_MS);
    }
  }

  private async connect(stop: AbortSignal): Promise<void> {
    const broken = new AbortController();
    const over = AbortSignal.any([stop, broken.signal]);
    const close = (): void => broken.abort();
    const tell = (news: News): void => void (over.aborted || this.tell(news));
    const lookAtBoard = oneAtATime(async () => {
      if (over.aborted) return;
      await this.loadMarks().then((marks) => tell({ marks }), close);
    }, BOARD_REST_MS);
    const onUpdate = (update: Update): void => {
      if (update.isLast) this.ending.allHaveCaughtUp(over).then(close, close);
      tell({ ...update, isOnline: true });
      lookAtBoard();
    };
    let lastTick = Date.now();
    const ticks = setInterval(() => {
      if (Date.now() - lastTick > SLEPT_MS) broken.abort();
      lastTick = Date.now();
      lookAtBoard();
    }, BOARD_EVERY_MS);
    this.lookAtBoard = lookAtBoard;
    try {
      if (navigator.locks) return await this.client.follow('events', over, onUpdate);
      for (; !over.aborted; await sleep(POLL_MS)) onUpdate(await this.client.get('rooms'));
    } finally {
      broken.abort();
      clearInterval(ticks);
      if (this.lookAtBoard === lookAtBoard) this.lookAtBoard = undefined;
    }
  }

  private takeIn(news: News, isOwn: boolean): void {
    this.onNews(news, isOwn);
    if (news.isLast) void this.ending.catchUp();
  }

  private tell(news: News): void {
    this.takeIn(news, true);
    if (navigator.locks) this.others.postMessage(news);
  }
}
