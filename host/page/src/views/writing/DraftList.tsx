// All that is written and not sent. Text can be found here even if its place is gone, as when its room is deleted.

import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

import { ownWords } from '../../state/draft';
import type { KeptDraft } from '../../state/drafts';
import { identity, useStore } from '../../state/store';
import { Markdown } from '../../text/Markdown';
import { Pending } from './Pending';

function Entry({ id, draft, onLeave }: { id: string; draft: KeptDraft; onLeave: () => void }): VNode {
  const store = useStore();
  const { roomName, name, link } = draft.origin ?? {};
  const room = store.room(roomName);
  const isGone = roomName !== undefined && !(room && id.startsWith(identity(room)));
  const title = [roomName && `# ${roomName}`, name].filter(Boolean).join(' · ') || 'Chat';
  return (
    <li class="card">
      <div class="byline">
        {isGone || !link ? (
          <b>{title}</b>
        ) : (
          <a href={link} onClick={onLeave}>
            {title}
          </a>
        )}
        {isGone && <small>The room was deleted.</small>}
        <span class="actions">
          <button class="link" onClick={() => store.drafts.discard(id)}>
            Discard
          </button>
        </span>
      </div>
      <Markdown text={ownWords(draft)} />
      {draft.attachmentName && <span class="attachment">{draft.attachmentName}</span>}
    </li>
  );
}

function Dialog({ onClose }: { onClose: () => void }): VNode {
  const { drafts, outbox } = useStore();
  const dialog = useRef<HTMLDialogElement>(null);
  const close = (): void => dialog.current!.close();
  useLayoutEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class="drafts"
      aria-label="Drafts"
      onClose={onClose}
      // Escape closes this dialog, and must not also close the panel behind it.
      onKeyDown={(event) => event.stopPropagation()}
    >
      <div class="buttons">
        <h2>Drafts</h2>
        <button class="button" onClick={close}>
          Close
        </button>
      </div>
      <ul>
        {outbox.of().map(([id, outgoing]) => (
          <li key={id} class="card">
            <b># {outgoing.roomName}</b>
            <Pending id={id} outgoing={outgoing} />
          </li>
        ))}
        {drafts.all().map(([id, draft]) => (
          <Entry key={id} id={id} draft={draft} onLeave={close} />
        ))}
      </ul>
      {!drafts.all().length && !outbox.of().length && <p class="empty">Nothing is unsent.</p>}
    </dialog>
  );
}

export function DraftList(): VNode {
  const { drafts, outbox } = useStore();
  const [isOpen, setIsOpen] = useState(false);
  const stopped = outbox.of().filter(([, one]) => !outbox.isSending(one)).length;
  const count = drafts.all().length + outbox.of().length;
  return (
    <>
      <button class="place drafts" aria-haspopup="dialog" onClick={() => setIsOpen(true)}>
        <span>Drafts</span> {count > 0 && <small class={stopped ? 'problem' : undefined}>{count}</small>}
      </button>
      {isOpen && <Dialog onClose={() => setIsOpen(false)} />}
    </>
  );
}
