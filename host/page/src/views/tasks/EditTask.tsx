import type { VNode } from 'preact';

import type { TaskRecord } from '../../server/histories';
import { useAttempt } from '../../state/loading';
import { beside, go } from '../../state/route';
import { useStore } from '../../state/store';
import { Form, Problem } from '../parts';
import { useRoom } from '../room';
import { changesIn, TaskFields, useTaskDraft } from './fields';
import { whatIsLost } from './record';

export function EditTask({ record }: { record: TaskRecord }): VNode {
  const [store, { room }, attempt] = [useStore(), useRoom(), useAttempt()];
  const { task } = record;
  const drafted = useTaskDraft(`Task ${task.id}`, task);
  const changes = changesIn(drafted);
  const close = (): void => {
    Object.values(drafted).forEach((field) => field.clear());
    go(beside({ task: task.id }));
  };
  const save = (): void =>
    attempt.run(() => store.act('update_task', room.name, { id: task.id, ...changes }).then(close));

  const loss = whatIsLost(record);
  const goesToAnother = changes.for !== undefined && ![task.heldBy, 'all'].includes(changes.for);
  const hasNewNeed = changes.needs?.some((need) => !task.needs?.includes(need));
  const cause = goesToAnother ? `If it goes to ${changes.for}` : hasNewNeed && 'If a new need is not done';
  return (
    <Form class="fields card edit-task" label={`Edit ${task.id}`} onSubmit={save}>
      <TaskFields drafted={drafted} />
      {loss && cause && (
        <p class="whole caution" role="alert">
          {cause}: {loss}
        </p>
      )}
      <div class="whole buttons">
        <button class="primary" aria-busy={attempt.isBusy}>
          Save
        </button>
        <button type="button" class="button" onClick={close}>
          Discard changes
        </button>
      </div>
      <Problem text={attempt.problem} />
    </Form>
  );
}
