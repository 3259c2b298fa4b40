// Tokens, dollars and time, in words and against their limits.

import type { VNode } from 'preact';

import type { Spending } from '../../server/job';
import { duration } from './axis';

/** From this share of a limit on, its bar warns. */
const NEARLY_SPENT = 0.85;

export interface Figure {
  name: string;
  used: number;
  limit?: number;
  words: (amount: number) => string;
}

export function count(amount: number): string {
  if (amount < 10_000) return String(amount);
  return amount < 1e6 ? `${Math.floor(amount / 1000)} k` : `${Number((amount / 1e6).toFixed(1))} M`;
}

const dollars = (amount: number): string => `$${amount.toFixed(2)}`;

export function usage({ tokens, cost }: { tokens: number; cost?: number }): string {
  return `${count(tokens)} tokens${cost === undefined ? '' : `, ${dollars(cost)}`}`;
}

/** Dollars are left out unless a client has reported some, or there is a limit on them. */
export function figuresOf({ seconds, tokens, cost, maxSeconds, maxTokens, maxCost }: Spending): Figure[] {
  const figures: Figure[] = [
    { name: 'Time', used: seconds, limit: maxSeconds, words: (amount) => duration(amount * 1000) },
    { name: 'Tokens', used: tokens, limit: maxTokens, words: count },
  ];
  if ((cost ?? maxCost) !== undefined) figures.push({ name: 'Cost', used: cost ?? 0, limit: maxCost, words: dollars });
  return figures;
}

/** The words beside it say the same, so it is hidden from screen readers. */
export function Bar({ used, limit, tone }: { used: number; limit?: number; tone?: string }): VNode {
  const share = limit ? Math.min(1, used / limit) : 0;
  const warning = share >= 1 ? 'bad' : share >= NEARLY_SPENT ? 'warm' : undefined;
  return (
    <span class={limit === undefined ? 'gauge unlimited' : 'gauge'} data-tone={tone ?? warning} aria-hidden>
      <i style={{ width: `${share * 100}%` }} />
    </span>
  );
}

export function Meter({ figure, tone }: { figure: Figure; tone?: string }): VNode {
  const { name, used, limit, words } = figure;
  return (
    <div class="meter" role="group" aria-label={name}>
      <span class="label">{name}</span>
      <p>
        <b>{words(used)}</b> <small>{limit === undefined ? 'no limit' : `of ${words(limit)}`}</small>
      </p>
      <Bar used={used} limit={limit} tone={tone} />
    </div>
  );
}
