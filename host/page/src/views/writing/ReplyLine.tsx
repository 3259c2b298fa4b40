// Which message a draft replies to. Only a reply closes a question, so a draft that names its asker is taken for one.

import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';

import type { Excerpt } from '../../server/types';
import { type Draft, ownWords, type Parent } from '../../state/draft';
import type { Place } from '../../state/drafts';
import { useStore } from '../../state/store';
import { mentionsIn } from '../../text/completion';
import { RoomContext } from '../room';

interface Reply {
  parent?: Parent;
  parentOf: (draft: Draft) => Parent | undefined;
  /** The composer's own parent, which cannot be cancelled. */
  fixed?: Parent;
  /** The open questions of those whom the draft names. */
  questions: Excerpt[];
  cancel: () => void;
}

const MAX_OFFERED = 3;

export function useReply(place: Place, fixed: Parent | undefined, names: string[], mayAnswer: boolean): Reply {
  const store = useStore();
  const requests = useContext(RoomContext)?.requests ?? [];
  const isForMe = ({ waitingFor, agentName }: Excerpt): boolean =>
    !store.isMe(agentName) && (!waitingFor?.length || waitingFor.some((name) => store.isMe(name)));
  const questionsOf = (draft: Draft): Excerpt[] => {
    const named = mayAnswer ? mentionsIn(ownWords(draft), names).map((mention) => mention.slice(1).toLowerCase()) : [];
    return requests.filter((request) => isForMe(request) && named.includes(request.agentName.toLowerCase()));
  };
  const parentOf = (draft: Draft): Parent | undefined => {
    if (draft.replyTo && draft.replyTo !== fixed?.seq) return { seq: draft.replyTo, name: draft.replyToName };
    const [only, another] = questionsOf(draft);
    const isPlain = only && !another && only.waitingFor?.length && only.seq <= (draft.mayAnswerUpTo ?? 0);
    return fixed ?? (isPlain ? { seq: only.seq, name: only.agentName } : undefined);
  };
  const draft = store.drafts.get(place);
  return {
    parent: parentOf(draft),
    parentOf,
    fixed,
    questions: questionsOf(draft),
    cancel: () => store.drafts.change(place, { replyTo: undefined, replyToName: undefined, mayAnswerUpTo: 0 }),
  };
}

export function ReplyLine({ place, reply }: { place: Place; reply: Reply }): VNode {
  const { drafts } = useStore();
  const { parent, fixed, questions, cancel } = reply;
  const answered = questions.find(({ seq }) => seq === parent?.seq);
  const words = parent && ['Replying to', parent.name, `#${parent.seq}`].filter(Boolean).join(' ');
  const offered = answered ? [] : questions.toSorted((a, b) => b.seq - a.seq).slice(0, MAX_OFFERED);
  return (
    <div class="reply-line" aria-live="polite">
      {parent && parent === fixed && <small>{words}</small>}
      {parent && parent !== fixed && (
        <button type="button" class="chip" title="Cancel the reply" onClick={cancel}>
          {words} {answered && <q>{answered.message}</q>} ✕
        </button>
      )}
      {offered.map(({ seq, agentName, message }) => (
        <button
          key={seq}
          type="button"
          class="chip offer"
          onClick={() => drafts.compose(place, { replyTo: seq, replyToName: agentName })}
        >
          Make this the answer to #{seq} <q>{message}</q>
        </button>
      ))}
    </div>
  );
}
