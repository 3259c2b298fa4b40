// An agent's turns. The view follows new lines while it is scrolled to its end, and otherwise keeps its place.

import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

import type { JournalLine } from '../../server/job';
import { JournalWindow } from '../../state/journal';
import { useLive } from '../../state/loading';
import { useStore } from '../../state/store';
import { printable } from '../../text/output';
import { Progress, Time } from '../parts';
import { useRoom } from '../room';
import { duration } from './axis';
import { usage } from './figures';

const FOLLOW_MS = 700;
const NEAR_END_PX = 24;

export function Journal({ agent }: { agent: string }): VNode {
  const [{ client }, { room }] = [useStore(), useRoom()];
  const [journal] = useState(() => new JournalWindow(client, agent));
  const loaded = useLive(room.name, () => journal.load(), FOLLOW_MS);
  const view = loaded.value;
  const scroller = useRef<HTMLDivElement>(null);
  /** The first line in view and its distance from the top, unless the view is following the end. */
  const anchor = useRef<{ line: HTMLElement; top: number } | undefined>(undefined);
  const lastTop = useRef(0);

  const holdPlace = (): void => {
    const { scrollTop } = scroller.current!;
    const line = [...scroller.current!.querySelectorAll('li')].find(({ offsetTop }) => offsetTop >= scrollTop);
    anchor.current = line && { line, top: line.offsetTop - scrollTop };
  };
  const onScroll = (): void => {
    const { scrollHeight, scrollTop, clientHeight } = scroller.current!;
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX && !view?.hasLater) anchor.current = undefined;
    // The end can also move away by itself, which must not stop the following.
    else if (anchor.current || scrollTop < lastTop.current) holdPlace();
    lastTop.current = scrollTop;
  };
  const restorePlace = (): void => {
    const own = scroller.current!;
    if (!anchor.current?.line.isConnected) anchor.current = undefined;
    own.scrollTop = anchor.current ? anchor.current.line.offsetTop - anchor.current.top : own.scrollHeight;
    lastTop.current = own.scrollTop;
  };
  useLayoutEffect(restorePlace, [view?.lines]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(restorePlace);
    observer.observe(scroller.current!);
    return () => observer.disconnect();
  }, []);

  const goBack = (): void => {
    holdPlace();
    journal.goBack();
    loaded.reload();
  };
  const goToLatest = (): void => {
    anchor.current = undefined;
    journal.goToLatest();
    loaded.reload();
  };
  return (
    <div class="scroller journal" ref={scroller} onScroll={onScroll} tabIndex={0} role="group" aria-label="Turns">
      {view?.hasEarlier && (
        <button class="button more" onClick={goBack}>
          Earlier turns
        </button>
      )}
      <ul>
        {view?.lines.map((line) => (
          <Entry key={`${line.at.file} ${line.at.offset}`} line={line} />
        ))}
      </ul>
      {view?.hasLater && (
        <button class="button more" onClick={goToLatest}>
          Go to the latest
        </button>
      )}
      <Progress of={loaded} />
      {view === null && <p class="empty">Its turns are kept only on the machine that runs it. This server has none.</p>}
      {view?.lines.length === 0 && !view.hasEarlier && <p class="empty">No turn is on record.</p>}
    </div>
  );
}

function Entry({ line }: { line: JournalLine }): VNode {
  return (
    <li data-kind={line.kind}>
      <Time at={line.time} />
      <Words line={line} />
    </li>
  );
}

function Words({ line }: { line: JournalLine }): VNode {
  switch (line.kind) {
    case 'turnStarted':
      return (
        <details>
          <summary>
            <b>Turn {line.turn}</b> {printable(line.reason)} <small>prompt</small>
          </summary>
          <pre>{printable(readable(line.prompt))}</pre>
        </details>
      );
    case 'turnEnded': {
      const { result, milliseconds, inputTokens, outputTokens = 0, microDollars } = line;
      const cost = microDollars === undefined ? undefined : microDollars / 1e6;
      const used = inputTokens === undefined ? '' : `, ${usage({ tokens: inputTokens + outputTokens, cost })}`;
      const trouble = result === 'ended' ? '' : `; ${printable(result)}`;
      return <p>{`The turn took ${duration(milliseconds)}${used}${trouble}`}</p>;
    }
    case 'turnLost':
      return <p>Its last turn was cut off, and it has been started again.</p>;
    default:
      return <p>{printable(line.kind === 'refusal' ? `Refused: ${line.text}` : line.text)}</p>;
  }
}

/** Undoes the escapes that keep a client from acting on a prompt's words. */
function readable(prompt: string): string {
  return prompt.replaceAll('\\u0040', '@').replaceAll('\\u0024', '$').replaceAll('\\u003c', '<');
}
