import type { Verdict } from '../server/types';

/** A message that is being written, with the fields of `send_message`. */
export interface Draft {
  message: string;
  replyTo?: number;
  /** The sender of `replyTo`. It is only shown. */
  replyToName?: string;
  expectsReply?: boolean;
  attachment?: string;
  attachmentName?: string;
  verdict?: Verdict;
}

export const EMPTY_DRAFT: Draft = { message: '' };

const MAX_ATTACHMENT_BYTES = 1 << 20;

/** Keeps every byte, a byte order mark too, since an approval is of exact bytes. */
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
