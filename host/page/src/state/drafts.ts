// The one store of all that a person has typed and not yet sent.

import { signal } from '@preact/signals';

import type { Room } from '../server/types';
import { type Draft, EMPTY_DRAFT, hasContent } from './draft';
import type { Kept } from './kept';
import type { Quote } from './quotes';
import { identity, useStore } from './store';

/** Somewhere to type. */
export interface Place {
  room?: Room;
  /**
   * Tells the place from the room's others, in words that can head its draft in a list: "Answer to #12". The room's
   * chat has no name.
   */
  name?: string;
}

export interface KeptDraft extends Draft {
  /** Where it was typed. The place may be gone, as when a question is withdrawn, and the draft must still be found. */
  origin?: { roomName?: string; name?: string; link: string };
}

export function keyOfPlace({ room, name }: Place): string {
  return [room && identity(room), name].filter(Boolean).join(' ');
}

export class Drafts {
  /** The key of the place whose composer is to take the focus, as soon as it is on the screen. */
  readonly wanted = signal<string | undefined>(undefined);

  constructor(private readonly kept: Kept<KeptDraft>) {}

  /** The drafts that have something in them, with their keys. */
  all(): [string, KeptDraft][] {
    return this.kept.entries().filter(([, draft]) => hasContent(draft));
  }

  find(place: Place): Draft | undefined {
    return this.kept.get(keyOfPlace(place));
  }

  get(place: Place): Draft {
    return this.find(place) ?? EMPTY_DRAFT;
  }

  set(place: Place, draft: Draft): void {
    const origin = { roomName: place.room?.name, name: place.name, link: location.hash };
    this.kept.set(keyOfPlace(place), { ...draft, origin });
  }

  change(place: Place, change: Partial<Draft>): void {
    const before = this.get(place);
    const draft = { ...before, ...change };
    // A question that comes while a person is writing is not what they are answering.
    if (!hasContent(before)) draft.mayAnswerUpTo = place.room?.lastSeq;
    if (hasContent(draft) || draft.replyTo || draft.expectsReply) this.set(place, draft);
    else this.clear(place);
  }

  /** Changes a draft from outside its composer, and moves the focus there so that the person can go on writing. */
  compose(place: Place, change?: Partial<Draft>): void {
    if (change) this.change(place, change);
    this.wanted.value = keyOfPlace(place);
  }

  /** Adds quoted lines after what is already written. What is typed next is the comment on them. */
  quote(place: Place, lines: Omit<Quote, 'before'>): void {
    const { quotes = [], message } = this.get(place);
    this.compose(place, { quotes: [...quotes, { ...lines, before: message.trimEnd() || undefined }], message: '' });
  }

  clear(place: Place): void {
    this.discard(keyOfPlace(place));
  }

  /** Clears a draft that the server has taken. Whatever was typed while the request was under way stays. */
  clearSent(place: Place, sent: Draft): void {
    const now = this.get(place);
    const added = now.quotes?.slice(sent.quotes?.length ?? 0) ?? [];
    const rest = (words: string = ''): string =>
      words.startsWith(sent.message) ? words.slice(sent.message.length) : words;
    const quotes = added.map((quote, at) => (at ? quote : { ...quote, before: rest(quote.before) || undefined }));
    this.clear(place);
    this.change(place, { quotes, message: added.length ? now.message : rest(now.message) });
  }

  discard(key: string): void {
    this.kept.set(key, null);
  }
}

export interface DraftField {
  value: string;
  /** The attributes that tie an `input`, `textarea` or `select` to the draft. */
  field: { value: string; onInput: (event: { currentTarget: { value: string } }) => void };
  /** Whether the person has changed the text. */
  isChanged: boolean;
  set: (value: string) => void;
  /** Forgets `value`, once the server has taken it. Text that was typed since this render stays. */
  clear: () => void;
}

/** Keeps the text of a plain field in the store. The field shows `initial` until the person changes it. */
export function useDraft(place: Place, initial: string = ''): DraftField {
  const { drafts } = useStore();
  const draft = drafts.find(place);
  const value = draft?.message ?? initial;
  const set = (message: string): void => (message === initial ? drafts.clear(place) : drafts.set(place, { message }));
  return {
    value,
    field: { value, onInput: (event) => set(event.currentTarget.value) },
    isChanged: draft !== undefined,
    set,
    clear: () => void (drafts.get(place).message === value && drafts.clear(place)),
  };
}
