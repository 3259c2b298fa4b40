// The fields of a task, for a new one and for an edit.

import type { VNode } from 'preact';

import type { Task } from '../../server/types';
import { type DraftField, useDraft } from '../../state/drafts';
import { useRoom } from '../room';

export type Part = 'text' | 'needs' | 'paths' | 'for' | 'reviewer';
export type Drafted = Record<Part, DraftField>;

export function useTaskDraft(title: string, task?: Task): Drafted {
  const { room } = useRoom();
  const place = (part: Part): Parameters<typeof useDraft>[0] => ({ room, name: `${title}: ${part}` });
  return {
    text: useDraft(place('text'), task?.text),
    needs: useDraft(place('needs'), task?.needs?.join(', ')),
    paths: useDraft(place('paths'), task?.paths?.join(', ')),
    for: useDraft(place('for'), task?.for),
    reviewer: useDraft(place('reviewer'), task?.reviewer),
  };
}

/** The parts that the person has changed, as `add_tasks` and `update_task` take them. */
export function changesIn(drafted: Drafted): Partial<Pick<Task, Part>> {
  const changed = <T,>(part: Part, parse: (text: string) => T): T | undefined =>
    drafted[part].isChanged ? parse(drafted[part].value.trim()) : undefined;
  return {
    text: changed('text', (text) => text),
    needs: changed('needs', (text) => text.split(/[\s,]+/).filter(Boolean)),
    // A comma between braces, as in `src/*.{c,h}`, is part of its path.
    paths: changed('paths', (text) => text.split(/\s*,(?![^{]*})\s*/).filter(Boolean)),
    for: changed('for', (name) => name || 'all'),
    reviewer: changed('reviewer', (name) => name || 'all'),
  };
}

/** A name is chosen and not typed, because a task for a mistyped name would wait for ever. */
function Member({ label, nobody, draft }: { label: string; nobody: string; draft: DraftField }): VNode {
  const members = useRoom().users ?? [];
  const names = new Set([...members.map((user) => user.name), draft.value].filter(Boolean));
  return (
    <label>
      {label}
      <select aria-label={label} {...draft.field}>
        <option value="">{nobody}</option>
        {[...names].map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

export function TaskFields({ drafted }: { drafted: Drafted }): VNode {
  return (
    <>
      <label class="whole">
        What is to be done <textarea rows={2} required {...drafted.text.field} />
      </label>
      <Member label="For" nobody="anyone" draft={drafted.for} />
      <Member label="Reviewer" nobody="nobody" draft={drafted.reviewer} />
      <label>
        Needs <input placeholder="ids, with commas" autocomplete="off" {...drafted.needs.field} />
      </label>
      <label>
        Paths <input placeholder="src/, README.md" autocomplete="off" {...drafted.paths.field} />
      </label>
    </>
  );
}
