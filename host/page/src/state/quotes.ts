// A draft holds only references to the lines that it quotes. The lines are read from the server whenever they are shown
// or sent, so the browser has no copy that could outlive a redaction.

import { type Client, LONG_TIMEOUT_MS } from '../server/client';
import { isRefusal } from '../server/failure';
import type { Attachment } from '../server/types';
import { asDiff, asPlain, quote } from '../text/diff';
import { type Draft, MOVED_NAME, type Writing } from './draft';

export interface Quote {
  /** The message that has the attachment. */
  seq: number;
  sha256: string;
  /** The indexes of the first and the last row. */
  from: number;
  to: number;
  /** Whether the rows are those of the plain text, although the attachment is a diff. */
  isRaw?: boolean;
  /** The person's words between the previous quote and this one. */
  before?: string;
}

/** The text of each quote, by `keyOf`. It is empty if the lines have been erased. */
export type Quoted = ReadonlyMap<string, string>;

/** A draft as it is sent. */
export interface Written {
  message: string;
  attachment?: string;
  attachmentName?: string;
}

export function keyOf({ seq, sha256, from, to, isRaw }: Quote): string {
  return [seq, sha256, from, to, Boolean(isRaw)].join(' ');
}

export function quotesOf({ quotes = [], moved }: Draft): Quote[] {
  return [...(moved?.quotes ?? []), ...quotes];
}

export async function readQuotes(client: Client, roomName: string, draft: Draft): Promise<Quoted> {
  const quoted = new Map<string, string>();
  const quotes = quotesOf(draft);
  for (const seq of new Set(quotes.map((one) => one.seq))) {
    const attachment = await client
      .get<Attachment>(`attachments/${roomName}/${seq}`, LONG_TIMEOUT_MS)
      .catch((error) => {
        if (!isRefusal(error)) throw error;
      });
    for (const one of quotes.filter((one) => one.seq === seq)) {
      quoted.set(keyOf(one), attachment && attachment.sha256 === one.sha256 ? linesOf(attachment, one) : '');
    }
  }
  return quoted;
}

function linesOf({ name, text }: Attachment, { from, to, isRaw }: Quote): string {
  return quote((!isRaw && asDiff(text)) || asPlain(name, text), from, to);
}

function textOf({ quotes = [], message }: Writing, quoted: Quoted): string {
  const parts = quotes.map((one) => (one.before ? `${one.before}\n` : '') + (quoted.get(keyOf(one)) ?? ''));
  return parts.join('') + message;
}

export function written(draft: Draft, quoted: Quoted): Written {
  const { attachment, attachmentName } = draft.moved
    ? { attachment: textOf(draft.moved, quoted), attachmentName: MOVED_NAME }
    : draft;
  const text = textOf(draft, quoted);
  return { message: text.trim() ? text : (attachmentName ?? ''), attachment, attachmentName };
}
