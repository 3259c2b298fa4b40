import type { VNode } from 'preact';

import { useAttempt } from '../../state/loading';
import { useStore } from '../../state/store';
import { Form, Problem } from '../parts';
import { useRoom } from '../room';

export function NewTask(): VNode {
  const [store, { room, users }, attempt] = [useStore(), useRoom(), useAttempt()];
  const add = (fields: Record<string, string>, form: HTMLFormElement): void =>
    attempt.run(async () => {
      const one = (name: string): string | undefined => fields[name]!.trim() || undefined;
      const list = (name: string, between: RegExp): string[] | undefined => one(name)?.split(between).filter(Boolean);
      const task = {
        id: one('id'),
        text: one('text'),
        needs: list('needs', /[\s,]+/),
        paths: list('paths', /\s*,\s*/),
        for: one('for'),
        reviewer: one('reviewer'),
      };
      await store.act('add_tasks', room.name, { tasks: [task] });
      form.reset();
    });
  return (
    <details class="new-task">
      <summary class="button">Add a task</summary>
      <Form class="fields card" label="New task" onSubmit={add}>
        <label>
          Id <input name="id" placeholder="lexer" autocomplete="off" required />
        </label>
        <label>
          For <input name="for" placeholder="anyone" list="member-names" />
        </label>
        <label>
          Reviewer <input name="reviewer" placeholder="nobody" list="member-names" />
        </label>
        <label class="whole">
          What is to be done <textarea name="text" rows={2} required />
        </label>
        <label>
          Needs <input name="needs" placeholder="ids, with commas" autocomplete="off" />
        </label>
        <label>
          Paths <input name="paths" placeholder="src/, README.md" autocomplete="off" />
        </label>
        <datalist id="member-names">
          {users?.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <button class="primary" aria-busy={attempt.isBusy}>
          Add
        </button>
        <Problem text={attempt.problem} />
      </Form>
    </details>
  );
}
