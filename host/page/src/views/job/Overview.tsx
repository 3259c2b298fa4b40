// The Job tab: all that a person who comes back to a team wants to know, on one screen.

import type { VNode } from 'preact';

import { Lanes } from './Lanes';
import { Queue } from './Queue';

export function Overview(): VNode {
  return (
    <div class="scroller job">
      <Queue />
      <Lanes />
    </div>
  );
}
