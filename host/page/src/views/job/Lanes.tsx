import type { VNode } from 'preact';

export function Lanes(): VNode | null {
  return null;
}
