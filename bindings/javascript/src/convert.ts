// Between the values of the WIT and those that JavaScript programs expect.

import { ValidationError } from './errors.js';

/** A message's `seq` or its `id`. */
export type MessageRef = number | string;
export type Metadata = Record<string, unknown>;

type RefField = 'before' | 'after' | 'replyTo' | 'thread';

/** A WIT result, with numbers for 64-bit integers and with metadata decoded. */
export type Lifted<T> = T extends bigint
  ? number
  : T extends (infer Item)[]
    ? Lifted<Item>[]
    : T extends object
      ? { [K in keyof T]: K extends 'metadata' ? Metadata : Lifted<T[K]> }
      : T;

/** A WIT argument as callers give it. */
export type Params<T> = { [K in keyof T]: K extends RefField ? MessageRef : K extends 'metadata' ? Metadata : Lifted<T[K]> };

export function lift<T>(value: T): Lifted<T> {
  if (typeof value === 'bigint') return Number(value) as Lifted<T>;
  if (Array.isArray(value)) return value.map(lift) as Lifted<T>;
  if (typeof value !== 'object' || value === null) return value as Lifted<T>;
  const present = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(present.map(([key, field]) => [key, key === 'metadata' ? JSON.parse(field) : lift(field)])) as Lifted<T>;
}

/** The generated code would turn -1 or 1.5 into some other number without a word. */
function whole(value: unknown): number {
  if (typeof value === 'number' && value >>> 0 === value) return value;
  throw new TypeError(`expected a whole number, 0 or more, not ${String(value)}`);
}

const LOWERINGS: Record<string, (value: never) => unknown> = {
  metadata: (value) => JSON.stringify(value),
  limit: whole,
  ttl: whole,
  offset: (value) => BigInt(whole(value)),
  before: String,
  after: String,
  replyTo: String,
  thread: String,
  profile: (profile) => lower(profile),
  messages: (items: Params<{ message: string }>[]) => items.map((item) => lower(item, 'message')),
};

export function lower<T>(params: Params<T>, ...required: (keyof T & string)[]): T {
  const given = Object.entries(params ?? {}).filter(([, value]) => value !== undefined && value !== null);
  const missing = required.find((name) => !given.some(([key]) => key === name));
  if (missing) throw new ValidationError('VALIDATION_ERROR', `${missing} is required`);
  const lowered = given.map(([key, value]) => {
    try {
      return [key, Object.hasOwn(LOWERINGS, key) ? LOWERINGS[key](value as never) : value];
    } catch (error) {
      throw new ValidationError('VALIDATION_ERROR', `${key}: ${(error as Error).message}`);
    }
  });
  return Object.fromEntries(lowered);
}
