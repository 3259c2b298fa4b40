// What a person can do to a task. The server decides what is allowed, and this view offers what it is likely to allow.

import type { VNode } from 'preact';

import type { Task } from '../../server/types';
import { useAttempt } from '../../state/loading';
import { link } from '../../state/route';
import { useStore } from '../../state/store';
import { Problem } from '../parts';

interface Props {
  roomName: string;
  task: Pick<Task, 'id' | 'state' | 'reviewer' | 'for' | 'heldBy'>;
  attachmentSeq?: number;
}

export function TaskActions({ roomName, task, attachmentSeq }: Props): VNode {
  const [store, attempt, { id, state }] = [useStore(), useAttempt(), task];
  const update = (change: object): Promise<unknown> => store.act('update_task', roomName, { id, ...change });
  const offer = (label: string, work: () => Promise<unknown>): VNode => (
    <button class="button" aria-busy={attempt.isBusy} onClick={() => attempt.run(work)}>
      {label}
    </button>
  );
  const ask = (verb: string, detail: string, field: string | undefined, change: (text: string) => object): VNode => (
    <button
      class="button"
      onClick={() =>
        (store.question.value = { title: `${verb}: ${id}`, detail, verb, field, act: (text) => update(change(text)) })
      }
    >
      {verb}
    </button>
  );
  const [isMyReview, hasEnded] = [
    state === 'review' && store.isMe(task.reviewer),
    ['done', 'failed', 'cancelled'].includes(state),
  ];
  const finish = async (): Promise<unknown> => {
    if (state === 'ready') await store.act('take_task', roomName, { id, timeout: 0 });
    return update({ state: 'done' });
  };
  return (
    <div class="buttons">
      {attachmentSeq !== undefined && (
        <a class={isMyReview ? 'primary' : 'button'} href={link({ room: roomName, attachment: String(attachmentSeq) })}>
          {isMyReview ? 'Review' : 'See the diff'}
        </a>
      )}
      {isMyReview && attachmentSeq === undefined && offer('Approve', () => update({ state: 'done' }))}
      {isMyReview &&
        ask('Send back', 'Its holder gets it again.', 'What must change', (note) => ({
          state: 'working',
          note,
          attachmentSeq,
        }))}
      {store.isMe(state === 'ready' ? task.for : state === 'working' ? task.heldBy : undefined) &&
        offer('Mark done', finish)}
      {(hasEnded || state === 'stuck') && offer('Reopen', () => update({ state: 'ready' }))}
      {!hasEnded &&
        ask('Reassign', 'If another agent holds it, that one loses it.', 'To (empty for anyone)', (name) =>
          name ? { for: name } : { for: 'all', state: 'ready' },
        )}
      {state !== 'done' &&
        state !== 'cancelled' &&
        ask('Cancel task', 'Tasks that need it stay blocked. It can be reopened.', undefined, () => ({
          state: 'cancelled',
        }))}
      <Problem text={attempt.problem} />
    </div>
  );
}
