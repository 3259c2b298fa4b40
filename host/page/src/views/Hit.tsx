// One result of a search.

import type { VNode } from 'preact';

import type { Message } from '../server/types';
import { useStored } from '../state/loading';
import { atMessage, link, type Route, route } from '../state/route';
import { useStore } from '../state/store';
import { marking } from '../text/Markdown';
import { Agent, Time } from './parts';

const SHOWN_CHARS = 400;
/** Below this width a panel covers the conversation. The style sheets use the same width, so change them together. */
const NARROW = '(max-width: 62rem)';

interface FoundLine {
  number: number;
  text: string;
}

/** The parts of a query that are marked in a hit: its quoted phrases and its other words. */
function partsOf(query: string): string[] {
  return [...query.matchAll(/["“”]([^"“”]+)["“”](?!\S)|\S+/g)].map(([word, phrase]) => phrase ?? word);
}

function around(text: string, parts: string[]): string {
  const starts = parts.map((part) => text.toLowerCase().indexOf(part.toLowerCase()));
  const first = Math.min(...starts.filter((start) => start >= 0));
  const start = first > SHOWN_CHARS / 2 && first < text.length ? first - SHOWN_CHARS / 4 : 0;
  return `${start ? '…' : ''}${text.slice(start, start + SHOWN_CHARS)}${text.length > start + SHOWN_CHARS ? '…' : ''}`;
}

export function Hit({ message: one, asked }: { message: Message; asked: Route & { search: string } }): VNode {
  const { client } = useStore();
  const { roomName, seq, agentName, timestamp, message, attachment } = one;
  const line = useStored(roomName, async () => {
    if (!asked.attached || !attachment) return null;
    return client.get<FoundLine | null>(`line/${roomName}/${seq}?${new URLSearchParams({ query: asked.search })}`);
  }).value;
  const parts = partsOf(asked.search);
  const panel = line ? { attachment: String(seq), line: String(line.number) } : matchMedia(NARROW).matches ? {} : asked;
  return (
    <a
      class="hit"
      href={link({ ...atMessage(roomName, seq), ...panel })}
      aria-current={roomName === route.value.room && String(seq) === route.value.message}
    >
      <span class="byline">
        <Agent name={agentName} /> <Time at={timestamp} />{' '}
        <small>
          {roomName} #{seq}
        </small>
      </span>
      <span class="text">{marking(around(message, parts), parts)}</span>
      {line && (
        <span class="found-line">
          <small>
            {attachment?.name}:{line.number}
          </small>
          <code>{marking(line.text, parts)}</code>
        </span>
      )}
    </a>
  );
}
