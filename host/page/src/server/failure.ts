/** Why a request failed, in words for a person. */
export class Failure extends Error {
  constructor(
    message: string,
    /** An `unreachable` request may or may not have been carried out, and is worth trying again. */
    readonly kind: 'unreachable' | 'refused' | 'signed-out',
  ) {
    super(message);
  }
}

/** The server words these errors as advice to a model, so a person is shown these texts instead. */
const PLAIN_WORDS: Record<string, string> = {
  ROOM_NOT_FOUND: 'This room does not exist.',
  ROOM_ALREADY_EXISTS: 'A room of that name already exists.',
  MESSAGE_NOT_FOUND: 'That message is not in the room. It may have been cleared or pruned.',
  TASK_NOT_FOUND: 'There is no such task in this room.',
  AGENT_NOT_IN_ROOM: 'They are not a member of this room.',
};
const MAY_PASS = ['STORAGE_ERROR', 'BUSY'];

function sentence(text: string): string {
  const plain = text.trim().replace(/\b(room|agent|attachment)Name\b/g, '$1 name');
  return plain.charAt(0).toUpperCase() + plain.slice(1) + (/[.!?]$/.test(plain) ? '' : '.');
}

export function unreachable(): Failure {
  return new Failure('The server is not answering.', 'unreachable');
}

export function failureOf(status: number, body: string): Failure {
  if (status === 401) return new Failure('That token is not valid. It may have been revoked.', 'signed-out');
  if (status >= 500) return unreachable();
  if (status === 413) return new Failure('That is too large for the server.', 'refused');
  const [, code = '', cause = body] = /^([A-Z_]+): (.*)/s.exec(body) ?? [];
  return new Failure(PLAIN_WORDS[code] ?? sentence(cause), MAY_PASS.includes(code) ? 'unreachable' : 'refused');
}

export function wordsFor(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isRefusal(error: unknown): boolean {
  return error instanceof Failure && error.kind === 'refused';
}
