// The messages that are loaded: an unbroken stretch of a room's history, which moves as the person scrolls and never
// grows past a limit.

import { signal } from '@preact/signals';

import type { Client } from '../server/client';
import { wordsFor } from '../server/failure';
import type { Message, Page, Room } from '../server/types';

const PAGE = 50;
export const MAX_SHOWN = 300;

export interface Shown {
  messages: Message[];
  hasOlder: boolean;
  /** `messages` has every message from its first one up to this `seq`. */
  upTo: number;
  warning?: string;
}

export class Stretch {
  readonly shown = signal<Shown | undefined>(undefined);
  readonly problem = signal('');
  readonly isBusy = signal(false);
  /** Counts the requests, so that an answer can be ignored if a newer request has been made. */
  private asked = 0;
  /** The shown messages may have been erased, so they must go even if nothing can be loaded in their place. */
  isOutdated = false;

  constructor(
    private readonly client: Client,
    private readonly room: () => Room,
  ) {}

  /** Loads the messages around `seq`, or the newest ones if it is `undefined`. */
  open(seq: number | undefined, onLoaded: () => void): Promise<void> {
    return this.change(async () => {
      const { lastSeq } = this.room();
      if (seq === undefined) return { ...(await this.before(undefined)), upTo: lastSeq };
      const [older, newer] = await Promise.all([this.before(seq), this.after(seq - 1, PAGE)]);
      return { ...older, messages: [...older.messages, ...newer.messages], upTo: newer.upTo };
    }, onLoaded);
  }

  extendUp({ messages, upTo }: Shown): Promise<void> {
    return this.change(async () => {
      const older = await this.before(messages[0]?.seq);
      const all = [...older.messages, ...messages];
      return {
        ...older,
        messages: all.slice(0, MAX_SHOWN),
        upTo: all.length > MAX_SHOWN ? all[MAX_SHOWN - 1]!.seq : upTo,
      };
    });
  }

  extendDown(shown: Shown): Promise<void> {
    return this.change(async () => {
      const newer = await this.after(shown.upTo, PAGE);
      const all = [...shown.messages, ...newer.messages];
      return {
        ...shown,
        messages: all.slice(-MAX_SHOWN),
        hasOlder: shown.hasOlder || all.length > MAX_SHOWN,
        upTo: newer.upTo,
      };
    });
  }

  /** Loads the shown messages again, after a redaction, a prune, a clear or a restore has changed them. */
  reread({ messages }: Shown): Promise<void> {
    return this.change(async () => {
      const first = messages[0]?.seq ?? 1;
      const [older, same] = await Promise.all([
        this.before(first, 1),
        this.after(first - 1, Math.max(PAGE, messages.length)),
      ]);
      return { ...same, hasOlder: older.messages.length > 0, warning: older.warning };
    });
  }

  private page(query: object): Promise<Page> {
    return this.client.tool('get_messages', { roomName: this.room().name, ...query });
  }

  private async before(seq: number | undefined, limit: number = PAGE): Promise<Omit<Shown, 'upTo'>> {
    const { messages, hasMore, warning } = await this.page({ before: seq, limit });
    return { messages: messages.reverse(), hasOlder: hasMore, warning };
  }

  private async after(seq: number, limit: number): Promise<Pick<Shown, 'messages' | 'upTo'>> {
    const { lastSeq } = this.room();
    const { messages, hasMore } = await this.page({ after: seq, limit });
    return { messages, upTo: hasMore ? messages.at(-1)!.seq : lastSeq };
  }

  private async change(load: () => Promise<Shown>, onLoaded?: () => void): Promise<void> {
    const own = ++this.asked;
    this.isBusy.value = true;
    const outcome = await load().catch(wordsFor);
    if (own !== this.asked) return;
    const hasFailed = typeof outcome === 'string';
    if (!hasFailed) {
      this.shown.value = { ...outcome, upTo: Math.max(outcome.upTo, outcome.messages.at(-1)?.seq ?? 0) };
      onLoaded?.();
    } else if (this.isOutdated) this.shown.value = undefined;
    this.isOutdated = false;
    this.problem.value = hasFailed ? outcome : '';
    this.isBusy.value = false;
  }
}
