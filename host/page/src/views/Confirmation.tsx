import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { useDraft } from '../state/drafts';
import { useAttempt } from '../state/loading';
import { route } from '../state/route';
import { type Question, useStore } from '../state/store';
import { Form, Problem } from './parts';

export function Confirmation({ question: { title, detail, verb, field, act } }: { question: Question }): VNode {
  const [store, attempt, dialog] = [useStore(), useAttempt(), useRef<HTMLDialogElement>(null)];
  const close = (): void => dialog.current?.close();
  const text = useDraft({ room: store.room(route.value.room), name: title });
  useLayoutEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby="question" onClose={() => (store.question.value = undefined)}>
      <Form onSubmit={() => attempt.run(() => act(text.value.trim()).then(text.clear).then(close))}>
        <h2 id="question">{title}</h2>
        <p>{detail}</p>
        {field && (
          <label>
            {field} <input {...text.field} autocomplete="off" />
          </label>
        )}
        <Problem text={attempt.problem} />
        <div class="buttons">
          <button type="button" class="button" onClick={close}>
            Go back
          </button>
          <button class={field ? 'primary' : 'primary danger'} aria-busy={attempt.isBusy}>
            {verb}
          </button>
        </div>
      </Form>
    </dialog>
  );
}
