// The token goes in a header and never in a cookie, so no other site can use it.

import { Failure, failureOf, unreachable } from './failure';
import type { Attachment, Message, Page } from './types';

const TIMEOUT_MS = 10_000;
/** The time-out for slow requests: searches, long texts, and actions that rewrite a room. */
export const LONG_TIMEOUT_MS = 120_000;
const LONG_BODY_CHARS = 100_000;
/** A stream that is silent for this long is dead, because the server sends something every 15 seconds. */
const SILENCE_MS = 35_000;

export class Client {
  /** How many requests have been made, apart from streams. */
  requestCount = 0;
  private readonly open = new Set<Promise<unknown>>();

  constructor(
    readonly token: string,
    private readonly onSignedOut?: () => void,
  ) {}

  get<T>(path: string, timeoutMs: number = TIMEOUT_MS): Promise<T> {
    return this.json(path, {}, timeoutMs);
  }

  post<T>(path: string, value: object, timeoutMs?: number): Promise<T> {
    const body = JSON.stringify(value);
    const usualMs = body.length > LONG_BODY_CHARS ? LONG_TIMEOUT_MS : TIMEOUT_MS;
    return this.json(path, { method: 'POST', body }, timeoutMs ?? usualMs);
  }

  tool<T>(name: string, args: object, timeoutMs?: number): Promise<T> {
    return this.post(`tools/${name}`, args, timeoutMs);
  }

  async message(roomName: string, seq: number): Promise<Message | undefined> {
    const { messages } = await this.tool<Page>('get_messages', { roomName, after: seq - 1, limit: 1 });
    return messages.find((message) => message.seq === seq);
  }

  /** Resolves when the requests that are now open have ended. */
  settled(): Promise<unknown> {
    return Promise.allSettled(this.open);
  }

  attachment(roomName: string, seq: number): Promise<Attachment> {
    return this.get(`attachments/${roomName}/${seq}`, LONG_TIMEOUT_MS);
  }

  /** Reads a stream until it breaks or falls silent. Of events that arrive together, only the latest is passed on. */
  async follow<T>(path: string, stop: AbortSignal, onEvent: (event: T) => void): Promise<void> {
    const silence = new AbortController();
    const orSilence = <R>(step: Promise<R>, ms: number): Promise<R> => {
      const timer = setTimeout(() => silence.abort(), ms);
      return step.finally(() => clearTimeout(timer));
    };
    const response = await orSilence(
      this.request(path, { signal: AbortSignal.any([stop, silence.signal]) }),
      TIMEOUT_MS,
    );
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    for (let unfinished = ''; ;) {
      const { value, done } = await orSilence(reader.read(), SILENCE_MS);
      if (done) return;
      const lines = (unfinished + value).split('\n');
      unfinished = lines.pop() ?? '';
      const latest = lines.findLast((line) => line.startsWith('data:'));
      if (latest) onEvent(JSON.parse(latest.slice('data:'.length)));
    }
  }

  private async json<T>(path: string, options: RequestInit, timeoutMs: number): Promise<T> {
    const response = this.request(path, { ...options, signal: AbortSignal.timeout(timeoutMs) });
    const answer = response.then((whole) => whole.json());
    this.requestCount++;
    this.open.add(answer);
    try {
      return await answer;
    } catch (error) {
      throw error instanceof Failure ? error : unreachable();
    } finally {
      this.open.delete(answer);
    }
  }

  private async request(path: string, options: RequestInit): Promise<Response> {
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' };
    // Firefox would hold back a stream while another tab has one with the same URL open, in the hope of caching it.
    const response = await fetch(`api/${path}`, { ...options, headers, cache: 'no-store' });
    if (response.status === 401) this.onSignedOut?.();
    if (!response.ok) throw failureOf(response.status, await response.text());
    return response;
  }
}
