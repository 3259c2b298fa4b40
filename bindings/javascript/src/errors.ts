/** Any refusal. `code` is stable, like `ROOM_ALREADY_EXISTS`. */
export class AgentRoomsError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
    this.name = new.target.name;
  }
}

/** An argument breaks a rule. The message names it. */
export class ValidationError extends AgentRoomsError {}

/** The room does not exist. */
export class RoomNotFoundError extends AgentRoomsError {}

/** The files could not be read or written. */
export class StorageError extends AgentRoomsError {}

const CLASSES: Record<string, typeof AgentRoomsError> = {
  validation: ValidationError,
  'room-not-found': RoomNotFoundError,
  storage: StorageError,
};

export function fromWit({ kind, code, message }: { kind: string; code: string; message: string }): AgentRoomsError {
  return new (CLASSES[kind] ?? AgentRoomsError)(code, message);
}
