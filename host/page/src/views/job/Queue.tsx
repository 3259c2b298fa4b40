import type { VNode } from 'preact';

export function Queue(): VNode | null {
  return null;
}
