// The one composer, for every message, answer, note and verdict. It sends what it shows, to whom it shows.

import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import type { Room } from '../../server/types';
import { attach, type Draft, MOVED_NAME, moveToAttachment, ownWords, type Parent, putBack } from '../../state/draft';
import { keyOfPlace, type Place } from '../../state/drafts';
import { useAttempt } from '../../state/loading';
import { readQuotes, type Written, written } from '../../state/quotes';
import { useStore } from '../../state/store';
import { mentionsIn } from '../../text/completion';
import { closePanel, Problem } from '../parts';
import { Quotes, useQuoted } from './Quotes';
import { ReplyLine, useReply } from './ReplyLine';
import { TextBox, useNames } from './TextBox';

/** A button that does something else with the text than posting it. The draft stays until `act` has succeeded. */
export interface Action {
  label: string;
  act: (written: Written) => Promise<unknown>;
  isPrimary?: boolean;
  /** If present, the action needs some text, and this says so. */
  ifEmpty?: string;
}

interface Props {
  place: Place & { room: Room };
  label?: string;
  placeholder?: string;
  /** The message that this composer replies to. */
  replyTo?: Parent;
  /** The label of the button that posts the text as a message. With `false` there are only the `actions`. */
  send?: string | false;
  actions?: Action[];
  /** Whether the text can have an attachment. By default it can if it can be posted. */
  attaches?: boolean;
  /** The limit of the text, if it is not that of a message. */
  maxChars?: number;
  /** More buttons, which come before the composer's own. */
  children?: ComponentChildren;
}

const NO_FILE = { attachment: undefined, attachmentName: undefined };

export function Composer(props: Props): VNode {
  const { place, label = 'Message', placeholder = 'Message; @ mentions someone', send = 'Send', actions = [] } = props;
  const store = useStore();
  const { drafts } = store;
  const { attaches = send !== false, maxChars = send ? store.me.maxMessageChars : Infinity } = props;
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const attempt = useAttempt();
  const draft = drafts.get(place);
  const names = useNames(place.room, draft);
  const quoted = useQuoted(place.room, draft);
  const reply = useReply(place, props.replyTo, names, send !== false && !actions.length);
  const over = [...written(draft, quoted).message].length - maxChars;
  const change = (fields: Partial<Draft>): void => drafts.change(place, { ...fields, parent: props.replyTo });

  const isWanted = drafts.wanted.value === keyOfPlace(place);
  useLayoutEffect(() => {
    if (!isWanted) return;
    drafts.wanted.value = undefined;
    const focus = (): void => box.current?.focus();
    // On a narrow screen an open panel hides the chat, so the panel must close before its composer gets the focus.
    if (box.current!.offsetParent || place.name) return focus();
    addEventListener('hashchange', () => setTimeout(focus), { once: true });
    closePanel();
  }, [isWanted]);

  const post = (): void => {
    const now = drafts.get(place);
    if (!written(now, quoted).message && !now.quotes?.length) return;
    const parent = reply.parentOf(now);
    store.outbox.send(place.room, { ...now, replyTo: parent?.seq, replyToName: parent?.name });
    drafts.clear(place);
    // Empty the box now, before the next render, so that a key pressed straight after sending finds it empty.
    box.current!.value = '';
  };
  const perform = ({ act, ifEmpty }: Action): void =>
    attempt.run(async () => {
      const sent = drafts.get(place);
      const text = written(sent, await readQuotes(store.client, place.room.name, sent));
      if (ifEmpty && !text.message) throw new Error(ifEmpty);
      await act(text);
      drafts.clearSent(place, sent);
    });
  // Enter never chooses between several buttons, so it cannot give a verdict.
  const choices = [...actions.map((action) => () => perform(action)), ...(send ? [post] : [])];
  const onEnter = choices.length === 1 ? choices[0] : undefined;

  const takeFile = (files: FileList | null | undefined, event: Event): void => {
    if (!files?.[0] || !attaches) return;
    event.preventDefault();
    // A message has one attachment, so text that was attached instead comes back into the box.
    store.report(attach(files[0]).then((file) => change({ ...putBack(drafts.get(place)), ...file })));
    picker.current!.value = '';
  };
  const attachInstead = (): void => {
    const whole = putBack(drafts.get(place));
    drafts.compose(place, moveToAttachment(whole, mentionsIn(ownWords(whole), names)));
  };

  return (
    <div class="composer">
      <ReplyLine place={place} reply={reply} />
      {draft.attachmentName && (
        <button type="button" class="chip" title="Remove the attachment" onClick={() => change(NO_FILE)}>
          Attached: {draft.attachmentName} ✕
        </button>
      )}
      {draft.moved && (
        <button type="button" class="chip" onClick={() => drafts.compose(place, putBack(draft))}>
          Attached: your text, as {MOVED_NAME}. Put it back
        </button>
      )}
      <Quotes draft={draft} quoted={quoted} onChange={change} />
      <TextBox
        {...{ box, label, names, onEnter }}
        placeholder={draft.quotes?.length ? 'Comment on these lines' : placeholder}
        value={draft.message}
        onChange={(message) => change({ message })}
        onEscape={reply.parent && reply.parent !== props.replyTo ? reply.cancel : undefined}
        onFiles={takeFile}
      />
      {over > 0 && (
        <p class="problem" role="alert">
          {over} characters too many.{' '}
          {attaches && !draft.attachmentName && (
            <button type="button" onClick={attachInstead}>
              Attach it instead
            </button>
          )}
        </p>
      )}
      <Problem text={attempt.problem} />
      <div class="buttons">
        {send && !actions.length && (
          <label>
            <input
              type="checkbox"
              checked={Boolean(draft.expectsReply)}
              onChange={(event) => change({ expectsReply: event.currentTarget.checked })}
            />{' '}
            Needs a reply
          </label>
        )}
        {props.children}
        {attaches && (
          <>
            <input ref={picker} type="file" hidden onChange={(event) => takeFile(event.currentTarget.files, event)} />
            <button type="button" onClick={() => picker.current!.click()}>
              Attach
            </button>
          </>
        )}
        {send && (
          <button type="button" class={actions.length ? 'button' : 'primary'} onClick={post}>
            {send}
          </button>
        )}
        {actions.map((action) => (
          <button
            key={action.label}
            type="button"
            class={action.isPrimary ? 'primary' : 'button'}
            aria-busy={attempt.isBusy}
            onClick={() => perform(action)}
          >
            {action.label}
          </button>
        ))}
      </div>
    </div>
  );
}
