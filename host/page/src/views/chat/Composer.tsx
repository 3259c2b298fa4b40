import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

import { attach, type Draft } from '../../state/draft';
import { useStore } from '../../state/store';
import { completionAt, isComposing } from '../../text/completion';
import { closePanel, Form } from '../parts';
import { useRoom } from '../room';

const NO_REPLY = { replyTo: undefined, replyToName: undefined };
const NO_ATTACHMENT = { attachment: undefined, attachmentName: undefined };

export function Composer(): VNode {
  const [store, { room, users = [] }] = [useStore(), useRoom()];
  const [box, picker] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  /** Where the last letter was typed. Completion ends when the caret is anywhere else. */
  const [typedAt, setTypedAt] = useState<number>();
  const [chosen, setChosen] = useState(0);
  const [draft, names] = [store.draft(room), users.map(({ name }) => name).filter((name) => !store.isMe(name))];
  const completion = typedAt === undefined ? undefined : completionAt(draft.message, typedAt, names);
  const over = [...draft.message].length - store.me.maxMessageChars;
  const change = (fields: Partial<Draft>): void => store.changeDraft(room, fields);

  const askedBefore = useRef(store.composing.peek());
  useLayoutEffect(() => {
    if (store.composing.peek() === askedBefore.current) return;
    const focus = (): void => box.current?.focus();
    // On a narrow screen an open panel hides the composer, so the panel must close before the composer gets the focus.
    if (box.current!.offsetParent) return focus();
    addEventListener('hashchange', () => setTimeout(focus), { once: true });
    closePanel();
  }, [store.composing.value]);

  const send = (): void => {
    const written = store.draft(room);
    const message = written.message.trim() ? written.message : written.attachmentName;
    if (!message) return;
    store.outbox.send(room, { ...written, message });
    store.changeDraft(room, null);
    // Empty the box now, before the next render, so that a key pressed straight after sending finds it empty.
    box.current!.value = '';
  };
  const complete = (name: string): void => {
    box.current!.setRangeText(`@${name} `, completion!.start, typedAt!, 'end');
    change({ message: box.current!.value });
    setTypedAt(undefined);
  };
  const onInput = (): void => {
    change({ message: box.current!.value });
    setTypedAt(box.current!.selectionStart);
    setChosen(0);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isComposing(event)) return;
    const { key, shiftKey } = event;
    const offered = (box.current!.selectionStart === typedAt && !shiftKey && completion?.names) || [];
    const step = { ArrowDown: 1, ArrowUp: offered.length - 1 }[key];
    // A phone has no Shift+Enter, so there Enter starts a new line.
    const sends = event.ctrlKey || event.metaKey || (!shiftKey && !matchMedia('(pointer: coarse)').matches);
    if (offered.length && step !== undefined) setChosen((chosen + step) % offered.length);
    else if (offered.length && (key === 'Enter' || key === 'Tab')) complete(offered[chosen] ?? offered[0]!);
    else if (offered.length && key === 'Escape') setTypedAt(undefined);
    else if (key === 'Escape' && draft.replyTo) change(NO_REPLY);
    else if (key === 'Enter' && sends) send();
    else return;
    event.preventDefault();
  };
  const endCompletionIfMoved = (): void => void (box.current!.selectionStart !== typedAt && setTypedAt(undefined));
  const take = (files: FileList | null | undefined, event: Event): void => {
    if (!files?.[0]) return;
    event.preventDefault();
    store.report(attach(files[0]).then(change));
    picker.current!.value = '';
  };

  return (
    <Form class="composer" onSubmit={send}>
      {completion && (
        <ul id="completions" role="listbox" aria-label="Mention">
          {completion.names.map((name, at) => (
            <li
              key={name}
              id={`completion-${at}`}
              role="option"
              aria-selected={at === chosen}
              onMouseDown={(event) => (event.preventDefault(), complete(name))}
            >
              @{name}
            </li>
          ))}
        </ul>
      )}
      {draft.replyTo && (
        <button type="button" class="chip" title="Cancel the reply" onClick={() => change(NO_REPLY)}>
          Replying to {draft.replyToName} #{draft.replyTo} ✕
        </button>
      )}
      {draft.attachmentName && (
        <button type="button" class="chip" title="Remove the attachment" onClick={() => change(NO_ATTACHMENT)}>
          Attached: {draft.attachmentName} ✕
        </button>
      )}
      <textarea
        ref={box}
        rows={Math.min(8, draft.message.split('\n').length)}
        value={draft.message}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={completion && 'completions'}
        aria-activedescendant={completion && `completion-${chosen}`}
        placeholder="Message; @ mentions someone"
        onKeyUp={endCompletionIfMoved}
        onClick={endCompletionIfMoved}
        onBlur={() => setTypedAt(undefined)}
        onPaste={(event) => take(event.clipboardData?.files, event)}
        onDrop={(event) => take(event.dataTransfer?.files, event)}
        {...{ onInput, onKeyDown }}
      />
      {over > 0 && (
        <p class="problem" role="alert">
          {over} characters too many.{' '}
          {!draft.attachmentName && (
            <button
              type="button"
              onClick={() =>
                store.compose(room, { message: '', attachment: draft.message, attachmentName: 'message.md' })
              }
            >
              Attach it instead
            </button>
          )}
        </p>
      )}
      <div class="buttons">
        <label>
          <input
            type="checkbox"
            checked={Boolean(draft.expectsReply)}
            onChange={(event) => change({ expectsReply: event.currentTarget.checked })}
          />{' '}
          Needs a reply
        </label>
        <input ref={picker} type="file" hidden onChange={(event) => take(event.currentTarget.files, event)} />
        <button type="button" onClick={() => picker.current!.click()}>
          Attach
        </button>
        <button class="primary">Send</button>
      </div>
    </Form>
  );
}
