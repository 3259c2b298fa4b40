import type { VNode } from 'preact';

import type { Move, TaskRecord, Version } from '../../server/histories';
import type { Room } from '../../server/types';
import type { Place } from '../../state/drafts';
import { useStore } from '../../state/store';
import { useRoom } from '../room';
import { type Action, Composer } from '../writing/Composer';
import { makeMove } from './record';

const MAX_NOTE_CHARS = 4000;
const VERDICTS: (Omit<Action, 'act'> & { move: Move })[] = [
  { move: 'reject', label: 'Reject', ifEmpty: 'Say what must change.' },
  { move: 'overrule', label: 'Land anyway' },
  { move: 'approve', label: 'Approve', isPrimary: true },
];

/** A task has one draft for all its versions, so comments stay at hand when a newer version comes. */
export function placeOfNote(room: Room, id: string): Place & { room: Room } {
  return { room, name: `Task ${id}: note` };
}

/** Writes a note on a task, or a verdict on the version that is `shown`. */
export function TaskComposer({ record, shown }: { record: TaskRecord; shown?: Version }): VNode {
  const [store, { room }] = [useStore(), useRoom()];
  const { id } = record.task;
  // This also holds for a task of whose versions the room has no trace, so that it can still be judged.
  const isLast = shown === record.versions.at(-1);
  const addNote: Action = {
    label: 'Add note',
    ifEmpty: 'Write the note first.',
    act: ({ message, attachment }) => store.act('update_task', room.name, { id, note: message, attachment }),
  };
  const verdicts = VERDICTS.filter(({ move }) => isLast && record.moves.includes(move)).map(
    ({ move, ...button }): Action => ({
      ...button,
      act: ({ message, attachment }) => makeMove(store, room.name, id, move, shown, { note: message, attachment }),
    }),
  );
  return (
    <Composer
      place={placeOfNote(room, id)}
      label={shown ? 'Note with the verdict' : 'Note on the task'}
      placeholder={shown && verdicts.length ? `Note with your verdict on version ${shown.number}` : `Note on ${id}`}
      send={false}
      attaches
      maxChars={MAX_NOTE_CHARS}
      actions={[addNote, ...verdicts]}
    />
  );
}
