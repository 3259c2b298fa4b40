import type { VNode } from 'preact';

import type { Attachment, Plan, Task } from '../../server/types';
import { useAttempt } from '../../state/loading';
import { type Store, useStore } from '../../state/store';
import { shortSha } from '../chat/MessageView';
import { Form, Problem } from '../parts';
import { useRoom } from '../room';

/** Finds the task that waits for this person's review, and whose handed-in attachment is in the message `seq`. */
async function taskUnderReview(store: Store, roomName: string, seq: number): Promise<Task | undefined> {
  const { tasks } = await store.client.get<Plan>(`plan/${roomName}`);
  return tasks.find(
    ({ task, attachmentSeq }) => attachmentSeq === seq && task.state === 'review' && store.isMe(task.reviewer),
  )?.task;
}

export function Verdict({ seq, attachment, isOwn }: { seq: number; attachment: Attachment; isOwn: boolean }): VNode {
  const [store, { room }, attempt] = [useStore(), useRoom(), useAttempt()];
  const { approved, reason } = attachment.standing;
  const standing = approved ? 'approve' : reason.startsWith('Rejected') ? 'reject' : undefined;
  const judge = ({ verdict, note }: Record<string, string>, form: HTMLFormElement): void =>
    attempt.run(async () => {
      const [task, approves] = [await taskUnderReview(store, room.name, seq), verdict === 'approve'];
      if (task)
        await store.act('update_task', room.name, {
          id: task.id,
          state: approves ? 'done' : 'working',
          note,
          attachmentSeq: seq,
        });
      else
        await store.act('send_message', room.name, {
          replyTo: seq,
          verdict,
          message: note!.trim() || (approves ? 'Approved.' : 'Rejected.'),
        });
      form.reset();
    });
  return (
    <Form class="fields verdict-form" onSubmit={judge}>
      <p class="whole" role="status">
        <span class={`verdict ${standing ?? ''}`}>{standing ? reason : 'No verdict yet'}</span>{' '}
        <small>
          on version <code title={`SHA-256 ${attachment.sha256}`}>{shortSha(attachment.sha256)}</code>
        </small>
      </p>
      {!isOwn && (
        <>
          <textarea name="note" rows={1} aria-label="Note with the verdict" placeholder="Note (optional)" />
          <button class="button" name="verdict" value="reject" aria-busy={attempt.isBusy}>
            Reject
          </button>
          <button class="primary" name="verdict" value="approve" aria-busy={attempt.isBusy}>
            Approve
          </button>
        </>
      )}
      <Problem text={attempt.problem} />
    </Form>
  );
}
