import type { VNode } from 'preact';

import { useStored } from '../../state/loading';
import type { Need } from '../../state/needs';
import { link } from '../../state/route';
import { useStore } from '../../state/store';
import { Markdown } from '../../text/Markdown';
import { Composer } from '../writing/Composer';
import { Pending } from '../writing/Pending';

function Answer({ need: { roomName, seq, agentName } }: { need: Need }): VNode | null {
  const store = useStore();
  const room = store.room(roomName);
  if (!room) return null;
  const place = { room, name: `Answer to #${seq}` };
  const unsent = store.outbox.of(roomName).filter(([, { draft }]) => draft.replyTo === seq);
  return (
    <>
      {unsent.map(([id, outgoing]) => (
        <Pending key={id} id={id} outgoing={outgoing} place={place} />
      ))}
      <Composer
        place={place}
        replyTo={{ seq: seq!, name: agentName! }}
        label={`Answer to ${agentName}`}
        placeholder="Answer"
        send="Reply"
      />
    </>
  );
}

/** A request in full. The board has only the start of its text, so this loads the whole message. */
export function Question({ need }: { need: Need }): VNode {
  const { roomName, seq, text, mark, attachmentSeq, waitingFor } = need;
  const { client } = useStore();
  const whole = useStored(roomName, () => client.message(roomName, seq!)).value;
  return (
    <>
      <Markdown text={whole?.message ?? text} mentions={whole?.mentions} />
      {attachmentSeq !== undefined && (
        <a class="attachment" href={link({ room: roomName, attachment: String(attachmentSeq) })}>
          {whole?.attachment?.name ?? 'Attachment'}{' '}
          {whole?.attachment && <small>· {whole.attachment.lines} lines</small>}
        </a>
      )}
      {mark === 'question' ? (
        <Answer need={need} />
      ) : (
        <small>Waits for {waitingFor?.join(', ')}. An agent that is offline cannot answer.</small>
      )}
    </>
  );
}
