// From the values of the WIT to results that look like those of the tools.

/** Converts one value. A field for which it gives `undefined` is left out. */
type Lift = (value: unknown) => unknown;

export const plain: Lift = (value) => value;
export const big: Lift = (value) => Number(value);
export const json: Lift = (value) => JSON.parse(value as string);

export function option(some: Lift): Lift {
  return (value) => (value === undefined ? undefined : some(value));
}

export function list(item: Lift): Lift {
  return (value) => (value as unknown[]).map(item);
}

export function unlessEmpty(lift: Lift): Lift {
  return (value) => {
    const lifted = lift(value);
    const isEmpty = Array.isArray(lifted) ? lifted.length === 0 : !lifted;
    return isEmpty ? undefined : lifted;
  };
}

export function record(fields: Record<string, Lift>): Lift {
  return (value) => {
    const lifted = Object.entries(fields).map(([name, lift]) => [name, lift((value as Record<string, unknown>)[name])]);
    return Object.fromEntries(lifted.filter(([, field]) => field !== undefined));
  };
}

/** A variant becomes the object that its case holds. */
export function variant(cases: Record<string, Lift>): Lift {
  return (value) => {
    const { tag, val } = value as { tag: string; val: unknown };
    return cases[tag](val);
  };
}

/** For a case that shows as a key of its name. */
export function flagged(name: string, lift: Lift): Lift {
  return (value) => ({ [name]: true, ...(lift(value) as object) });
}
