// What needs the person in this room, a line for each. A line opens into the card with the ways to move it on.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import type { Need } from '../../state/needs';
import { useStore } from '../../state/store';
import { printable } from '../../text/output';
import { KINDS, NeedCard } from '../needs/NeedCard';
import { useRoom } from '../room';

const LINES_AT_FIRST = 4;

export function Needs(): VNode | null {
  const [{ needs }, { room }] = [useStore(), useRoom()];
  const [showsAll, setShowsAll] = useState(false);
  const open = needs.open.value?.filter((need) => need.needsYou && need.roomName === room.name);
  if (!open) return null;
  const shown = showsAll ? open : open.slice(0, LINES_AT_FIRST);
  return (
    <section class="part job-needs" aria-label="Needs you">
      <h2 class="label">
        Needs you <span>{open.length || ''}</span>
      </h2>
      {open.length === 0 && <p class="quiet">Nothing needs you here.</p>}
      {shown.map((need) => (
        <Line key={need.key} need={need} />
      ))}
      {shown.length < open.length && (
        <button class="link" onClick={() => setShowsAll(true)}>
          Show {open.length - shown.length} more
        </button>
      )}
    </section>
  );
}

function Line({ need }: { need: Need }): VNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <details onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>
        <small>{KINDS[need.kind].name}</small> <b>{need.id ?? need.agentName}</b> <bdi>{printable(need.text)}</bdi>
      </summary>
      {isOpen && (
        <ul>
          <NeedCard need={need} namesRoom={false} />
        </ul>
      )}
    </details>
  );
}
