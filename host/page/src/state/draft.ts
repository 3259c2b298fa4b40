// What a person has written and not yet sent.

import type { Quote } from './quotes';

/** A person's words, with the lines that they quote. */
export interface Writing {
  /** Each quote carries the words that come before it. */
  quotes?: Quote[];
  /** The words after the last quote. */
  message: string;
}

export interface Parent {
  seq: number;
  name?: string;
}

export interface Draft extends Writing {
  replyTo?: number;
  /** The sender of the message in `replyTo`. It is shown in the composer, and not sent. */
  replyToName?: string;
  /** What its composer replies to unless `replyTo` says otherwise. A draft that is set aside keeps that reader. */
  parent?: Parent;
  expectsReply?: boolean;
  attachment?: string;
  attachmentName?: string;
  /** Writing that was too long for a message, and is sent as its attachment. `cover` replaced it in the composer. */
  moved?: Writing & { cover: string };
  /** The composer takes this draft for an answer only to questions up to this `seq`. It is 0 once that is declined. */
  mayAnswerUpTo?: number;
}

export const EMPTY_DRAFT: Draft = { message: '' };
export const MOVED_NAME = 'message.md';

const MAX_ATTACHMENT_BYTES = 1 << 20;

export function joined(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join('\n');
}

/** All that the person typed, without what they quoted. */
export function ownWords(draft: Draft): string {
  const { quotes = [], message } = putBack(draft);
  return joined(...quotes.map((quote) => quote.before), message);
}

export function hasContent(draft: Draft): boolean {
  return Boolean(draft.message || draft.quotes?.length || draft.moved || draft.attachmentName);
}

/** Takes a quote out, and leaves the words around it. */
export function withoutQuote<T extends Writing>(writing: T, at: number): T {
  const quotes = [...writing.quotes!];
  const { before } = quotes.splice(at, 1)[0]!;
  const next = quotes[at];
  if (!next) return { ...writing, quotes, message: joined(before, writing.message) };
  return { ...writing, quotes: quotes.with(at, { ...next, before: joined(before, next.before) }) };
}

/** Makes the writing an attachment. Its mentions stay in the message, because an attachment addresses nobody. */
export function moveToAttachment(draft: Draft, mentions: string[]): Draft {
  const cover = mentions.map((mention) => `${mention} `).join('');
  return {
    ...draft,
    quotes: undefined,
    message: cover,
    moved: { quotes: draft.quotes, message: draft.message, cover },
  };
}

/** Undoes `moveToAttachment`. What was written since then follows the text that comes back. */
export function putBack(draft: Draft): Draft {
  const { moved, message, quotes: [first, ...others] = [] } = draft;
  if (!moved) return draft;
  const followed = (words: string = ''): string => joined(moved.message, words === moved.cover ? '' : words);
  if (!first) return { ...draft, moved: undefined, quotes: moved.quotes, message: followed(message) };
  const quotes = [...(moved.quotes ?? []), { ...first, before: followed(first.before) }, ...others];
  return { ...draft, moved: undefined, quotes };
}

/** Reads a file as an attachment. It keeps every byte, even a byte order mark, because approvals are of exact bytes. */
export async function attach(file: File): Promise<Partial<Draft>> {
  if (file.size > MAX_ATTACHMENT_BYTES) throw new Error(`${file.name} is larger than the limit of 1 MiB.`);
  const bytes = await file.arrayBuffer();
  try {
    return {
      attachment: new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes),
      attachmentName: file.name,
    };
  } catch {
    throw new Error(`${file.name} is not UTF-8 text, and only that can be attached.`);
  }
}
