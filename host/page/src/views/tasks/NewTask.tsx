import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { useDraft } from '../../state/drafts';
import { useAttempt } from '../../state/loading';
import { useStore } from '../../state/store';
import { Form, Problem } from '../parts';
import { useRoom } from '../room';
import { changesIn, TaskFields, useTaskDraft } from './fields';

export function NewTask(): VNode {
  const [store, { room }, attempt] = [useStore(), useRoom(), useAttempt()];
  const id = useDraft({ room, name: 'New task: id' });
  const drafted = useTaskDraft('New task');
  const fields = [id, ...Object.values(drafted)];
  const [isOpen, setIsOpen] = useState(fields.some((field) => field.isChanged));
  const add = (): void =>
    attempt.run(async () => {
      await store.act('add_tasks', room.name, { tasks: [{ id: id.value.trim(), ...changesIn(drafted) }] });
      fields.forEach((field) => field.clear());
    });
  return (
    <details class="new-task" open={isOpen} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary class="button">Add a task</summary>
      <Form class="fields card" label="New task" onSubmit={add}>
        <label>
          Id <input placeholder="lexer" autocomplete="off" required {...id.field} />
        </label>
        <TaskFields drafted={drafted} />
        <button class="primary" aria-busy={attempt.isBusy}>
          Add
        </button>
        <Problem text={attempt.problem} />
      </Form>
    </details>
  );
}
