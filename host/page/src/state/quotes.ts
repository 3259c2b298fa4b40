// A draft holds only references to the lines that it quotes. The lines are read from the server whenever they are shown
// or sent, so the browser has no copy that could outlive a redaction.

import type { Client } from '../server/client';
import { isRefusal } from '../server/failure';
import type { Attachment } from '../server/types';
import { changesBetween } from '../text/diff/comparing';
import { asPlain, quote } from '../text/diff/files';
import { asDiff } from '../text/diff/parsing';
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
  /** If present, the rows are those of the changes since the diff in this message. */
  sinceSeq?: number;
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

export function keyOf({ seq, sha256, from, to, isRaw, sinceSeq }: Quote): string {
  return [seq, sha256, from, to, Boolean(isRaw), sinceSeq].join(' ');
}

export function quotesOf({ quotes = [], moved }: Draft): Quote[] {
  return [...(moved?.quotes ?? []), ...quotes];
}

export async function readQuotes(client: Client, roomName: string, draft: Draft): Promise<Quoted> {
  const attachments = new Map<number, Attachment>();
  const quotes = quotesOf(draft);
  for (const seq of new Set(quotes.flatMap((one) => [one.seq, one.sinceSeq ?? one.seq]))) {
    try {
      attachments.set(seq, await client.attachment(roomName, seq));
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  }
  return new Map(quotes.map((one) => [keyOf(one), linesOf(attachments, one)]));
}

function linesOf(attachments: Map<number, Attachment>, { seq, sha256, from, to, isRaw, sinceSeq }: Quote): string {
  const [own, earlier] = [attachments.get(seq), attachments.get(sinceSeq ?? seq)];
  if (own?.sha256 !== sha256 || !earlier) return '';
  if (sinceSeq) return quote(changesBetween(earlier.text, own.text), from, to);
  return quote((!isRaw && asDiff(own.text)) || asPlain(own.name, own.text), from, to);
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
