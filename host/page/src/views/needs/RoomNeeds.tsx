import type { VNode } from 'preact';

import type { Mark } from '../../server/marks';
import { useStore } from '../../state/store';
import { NeedCard } from './NeedCard';

const GROUPS: [Mark, string][] = [
  ['question', 'Waiting for your answer'],
  ['action', 'Waiting for you to act'],
  ['stuck', 'Stuck'],
  ['waiting', 'Waiting for a claim'],
];

/** What calls for the person's attention in one room, or in all. It draws nothing if there is nothing. */
export function RoomNeeds({ roomName }: { roomName?: string }): VNode {
  const { needs } = useStore();
  const groups = GROUPS.map(([mark, title]) => ({
    title,
    items: needs.marked(mark, roomName),
    more: mark === 'stuck' ? needs.moreStuck(roomName) : 0,
  }));
  return (
    <>
      {groups.map(
        ({ title, items, more }) =>
          items.length + more > 0 && (
            <section key={title} class="needs" aria-label={title}>
              <h2 class="label">{title}</h2>
              <ul>
                {items.map((need) => (
                  <NeedCard key={need.key} need={need} namesRoom={roomName === undefined} />
                ))}
              </ul>
              {more > 0 && <small>and {more} more</small>}
            </section>
          ),
      )}
    </>
  );
}
