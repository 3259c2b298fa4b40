// From the arguments that JavaScript programs give to the values of the WIT.

import { ValidationError } from './errors.js';

/** Converts one argument, which has this name. */
type Shape = (value: unknown, name: string) => unknown;

function refuse(message: string): never {
  throw new ValidationError('VALIDATION_ERROR', message);
}

export const plain: Shape = (value, name) => value ?? refuse(`${name} is required`);
export const flag: Shape = (value, name) => (typeof (value ?? false) === 'boolean' ? value === true : refuse(`${name}: expected true or false`));
export const reference: Shape = (value, name) => String(plain(value, name));

/** The generated code would silently turn -1 or 1.5 into some other number. */
export const whole: Shape = (value, name) =>
  typeof value === 'number' && value >>> 0 === value ? value : refuse(`${name}: expected a whole number, 0 or more, not ${String(value)}`);

export const big: Shape = (value, name) => BigInt(whole(value, name) as number);

export const json: Shape = (value, name) => {
  try {
    return JSON.stringify(value);
  } catch (error) {
    return refuse(`${name}: ${(error as Error).message}`);
  }
};

export function oneOf(words: string[]): Shape {
  return (value, name) => {
    const word = String(value).trim().toLowerCase();
    return words.includes(word) ? word : refuse(`${name} must be one of ${words.join(', ')}`);
  };
}

export function option(some: Shape): Shape {
  return (value, name) => (value === undefined || value === null ? undefined : some(value, name));
}

export function list(item: Shape): Shape {
  return (value, name) => (Array.isArray(plain(value, name)) ? (value as unknown[]).map((one) => item(one, name)) : refuse(`${name}: expected a list`));
}

export function record(fields: Record<string, Shape>): Shape {
  return (value) => Object.fromEntries(Object.entries(fields).map(([name, shape]) => [name, shape((value as Record<string, unknown>)?.[name], name)]));
}

/** Like `record`, but refuses a field that it would otherwise drop. */
export function strictRecord(fields: Record<string, Shape>): Shape {
  return (value, name) => {
    const unknown = Object.entries(value ?? {}).find(([key, given]) => !Object.hasOwn(fields, key) && given !== undefined && given !== null);
    if (unknown) refuse(`there is no field "${unknown[0]}", and nothing was changed: the fields are ${Object.keys(fields).join(', ')}`);
    return record(fields)(value, name);
  };
}

/** Arguments for the component, which checks their types itself. */
export function lower(params: unknown, shape: Shape): Record<string, never> {
  return shape(params, 'the argument') as Record<string, never>;
}
