import type { Verdict } from '../server/types';

/** A message that is being written, with the fields of `send_message`. */
export interface Draft {
  message: string;
  replyTo?: number;
  /** The sender of the message in `replyTo`. It is shown in the composer, and not sent. */
  replyToName?: string;
  expectsReply?: boolean;
  attachment?: string;
  attachmentName?: string;
  verdict?: Verdict;
}

export const EMPTY_DRAFT: Draft = { message: '' };

const MAX_ATTACHMENT_BYTES = 1 << 20;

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
