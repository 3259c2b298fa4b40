// The composer's box, with its keys and the completion of mentions.

import type { RefObject, VNode } from 'preact';
import { useContext, useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';

import type { Room, User } from '../../server/types';
import { type Draft, ownWords } from '../../state/draft';
import { useStore } from '../../state/store';
import { completionAt, isComposing } from '../../text/completion';
import { RoomContext } from '../room';

interface Props {
  box: RefObject<HTMLTextAreaElement | null>;
  label: string;
  placeholder: string;
  value: string;
  names: string[];
  onChange: (value: string) => void;
  /** Without it, Enter starts a new line. */
  onEnter?: () => void;
  onEscape?: () => void;
  onFiles: (files: FileList | null | undefined, event: Event) => void;
}

/** The space between the list of completions and the box, or the edge of the screen. */
const GAP_PX = 6;

/** The room's other members. Outside the room's own view, they are asked for only once the person types an `@`. */
export function useNames(room: Room, draft: Draft): string[] {
  const store = useStore();
  const around = useContext(RoomContext);
  const [asked, setAsked] = useState<User[]>([]);
  // The room's view drops what it holds while it reloads, and no mention may be overlooked meanwhile.
  const lastKnown = useRef<User[]>(undefined);
  lastKnown.current = around?.users ?? lastKnown.current;
  const mustAsk = !around && /[@＠]/.test(ownWords(draft));
  useEffect(() => {
    if (!mustAsk) return;
    const answer = store.client.tool<{ users: User[] }>('list_room_users', { roomName: room.name });
    // If this fails, names can still be typed in full.
    answer.then(({ users }) => setAsked(users.filter((user) => !user.hasLeft))).catch(() => {});
  }, [mustAsk]);
  return (lastKnown.current ?? asked).map(({ name }) => name).filter((name) => !store.isMe(name));
}

/** Puts the list on the roomier side of the box, within the part of the screen that a phone's keyboard leaves. */
function placeBeside(list: HTMLElement, box: HTMLElement): void {
  const { top, bottom, left } = box.getBoundingClientRect();
  const { offsetTop, height, width } = visualViewport!;
  const [above, below] = [top - offsetTop, offsetTop + height - bottom];
  list.style.maxHeight = `${Math.max(above, below) - 2 * GAP_PX}px`;
  list.style.maxWidth = `${width - left - GAP_PX}px`;
  // Browsers differ in what a fixed box is placed against, so its origin is measured.
  list.style.inset = '0 auto auto 0';
  const origin = list.getBoundingClientRect();
  list.style.left = `${left - origin.left}px`;
  list.style.top = `${(above > below ? top - GAP_PX - origin.height : bottom + GAP_PX) - origin.top}px`;
  const chosen = list.querySelector<HTMLElement>('[aria-selected=true]');
  if (chosen) list.scrollTop = chosen.offsetTop + chosen.offsetHeight + GAP_PX - list.clientHeight;
}

export function TextBox({ box, label, placeholder, value, names, onChange, onEnter, onEscape, onFiles }: Props): VNode {
  const id = useId();
  const list = useRef<HTMLUListElement>(null);
  /** Where the last letter was typed. Completion ends when the caret is anywhere else. */
  const [typedAt, setTypedAt] = useState<number>();
  const [chosen, setChosen] = useState(0);
  const completion = typedAt === undefined ? undefined : completionAt(value, typedAt, names);

  useLayoutEffect(() => {
    if (!completion) return;
    const place = (): void => placeBeside(list.current!, box.current!);
    place();
    visualViewport!.addEventListener('resize', place);
    return () => visualViewport!.removeEventListener('resize', place);
  });

  const complete = (name: string): void => {
    box.current!.setRangeText(`@${name} `, completion!.start, typedAt!, 'end');
    onChange(box.current!.value);
    setTypedAt(undefined);
  };
  const onInput = (): void => {
    onChange(box.current!.value);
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
    else if (key === 'Escape' && onEscape) onEscape();
    else if (key === 'Enter' && sends && onEnter) onEnter();
    else return;
    event.preventDefault();
  };
  const endCompletionIfMoved = (): void => void (box.current!.selectionStart !== typedAt && setTypedAt(undefined));

  return (
    <>
      {completion && (
        <ul ref={list} id={id} class="completions" role="listbox" aria-label="Mention" tabIndex={-1}>
          {completion.names.map((name, at) => (
            <li
              key={name}
              id={`${id}-${at}`}
              role="option"
              aria-selected={at === chosen}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => complete(name)}
            >
              @{name}
            </li>
          ))}
        </ul>
      )}
      <textarea
        ref={box}
        rows={Math.min(8, value.split('\n').length)}
        aria-label={label}
        aria-autocomplete="list"
        aria-controls={completion && id}
        aria-activedescendant={completion && `${id}-${chosen}`}
        onKeyUp={endCompletionIfMoved}
        onClick={endCompletionIfMoved}
        onBlur={() => setTypedAt(undefined)}
        onPaste={(event) => onFiles(event.clipboardData?.files, event)}
        onDrop={(event) => onFiles(event.dataTransfer?.files, event)}
        {...{ value, placeholder, onInput, onKeyDown }}
      />
    </>
  );
}
