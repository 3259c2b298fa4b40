// The verdicts on an attachment that is no task's, and the composer for one more.

import type { VNode } from 'preact';

import type { Attachment, Room } from '../../server/types';
import type { Place } from '../../state/drafts';
import { useStore } from '../../state/store';
import { shortSha } from '../chat/MessageView';
import { type Action, Composer } from '../writing/Composer';
import { Pending } from '../writing/Pending';

interface Props {
  seq: number;
  sender: string;
  attachment: Attachment;
  place: Place & { room: Room };
}

export function Verdict({ seq, sender, attachment: { standing, sha256 }, place }: Props): VNode {
  const store = useStore();
  const given = standing.approved ? 'approve' : standing.reason.startsWith('Rejected') ? 'reject' : undefined;
  const judge =
    (verdict: string, words: string): Action['act'] =>
    ({ message, ...file }) =>
      store.act('send_message', place.room.name, { ...file, replyTo: seq, verdict, message: message || words });
  const actions = [
    { label: 'Reject', act: judge('reject', 'Rejected.') },
    { label: 'Approve', act: judge('approve', 'Approved.'), isPrimary: true },
  ];
  const comments = store.outbox.of(place.room.name).filter(([, { draft }]) => draft.replyTo === seq);
  return (
    <>
      <p class="standing" role="status">
        <span class={`verdict ${given ?? ''}`}>{given ? standing.reason : 'No verdict yet'}</span>{' '}
        <small>
          on version <code title={`SHA-256 ${sha256}`}>{shortSha(sha256)}</code>
        </small>
      </p>
      {comments.map(([id, outgoing]) => (
        <Pending key={id} id={id} outgoing={outgoing} place={place} />
      ))}
      <Composer
        place={place}
        replyTo={{ seq, name: sender }}
        label="Note with the verdict"
        placeholder="Note (optional)"
        send="Comment"
        actions={store.isMe(sender) ? [] : actions}
      />
    </>
  );
}
