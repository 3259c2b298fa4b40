// Preact hooks for a view's requests. Give a view a new `key` when it shows a different thing, so that it never shows a
// late answer about the previous one.

import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

import { isRefusal, wordsFor } from '../server/failure';
import { oneAtATime } from '../server/repeat';
import { useStore } from './store';

const REST_MS = 150;

export interface Loaded<T> {
  value?: T;
  problem?: string;
  reload: () => void;
}

/**
 * Holds what `load` gives about a room, or about all rooms if none is named. It loads again after any change of the
 * room's log, an action or a reconnection, and every `everyMs` while the tab is in view. When text is erased from the
 * room, or the room is restored, the value is dropped at once. So a view must keep no copy of the server's text.
 */
export function useLive<T>(roomName: string | undefined, load: () => Promise<T>, everyMs?: number): Loaded<T> {
  const store = useStore();
  const rooms = roomName === undefined ? store.rooms.value : [store.room(roomName)];
  const loaded = useEdition(roomName, load, `${store.version.value} ${JSON.stringify(rooms)}`);
  useEffect(() => {
    const isIdle = (): boolean => document.hidden || store.hasTeamEnded.peek();
    const timer = everyMs && setInterval(() => isIdle() || loaded.reload(), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return loaded;
}

/** Like `useLive`, for what no later message can change, such as the text of one message. It costs fewer requests. */
export function useStored<T>(roomName: string, load: () => Promise<T>): Loaded<T> {
  return useEdition(roomName, load, useStore().version.value);
}

/** Loads again when `version` changes, and gives only what was asked for in the room's present edition. */
function useEdition<T>(roomName: string | undefined, load: () => Promise<T>, version: unknown): Loaded<T> {
  const edition = `${roomName} ${useStore().editions.of(roomName)}`;
  const [held, setHeld] = useState<{ edition?: string; value?: T; problem?: string }>({});
  const latest = useRef<{ load: typeof load; edition: string } | undefined>(undefined);
  latest.current = { load, edition };
  const [reload] = useState(() =>
    oneAtATime(async () => {
      if (!latest.current) return;
      const { load, edition } = latest.current;
      try {
        setHeld({ edition, value: await load() });
      } catch (error) {
        const stillHolds = (old: typeof held): boolean => old.edition === edition && !isRefusal(error);
        setHeld((old) => ({ edition, value: stillHolds(old) ? old.value : undefined, problem: wordsFor(error) }));
      }
    }, REST_MS),
  );
  // A hidden tab runs plain effects late, and a server that is stopping would not wait for them.
  useLayoutEffect(() => void reload(), [edition, version]);
  useEffect(() => () => (latest.current = undefined), []);
  return held.edition === edition ? { value: held.value, problem: held.problem, reload } : { reload };
}

export interface Attempt {
  isBusy: boolean;
  problem?: string;
  /** Starts `work`, unless the previous work is still under way. */
  run: (work: () => Promise<unknown>) => void;
}

export function useAttempt(): Attempt {
  const [state, setState] = useState<Omit<Attempt, 'run'>>({ isBusy: false });
  const isBusy = useRef(false);
  const run = async (work: () => Promise<unknown>): Promise<void> => {
    if (isBusy.current) return;
    setState({ isBusy: (isBusy.current = true) });
    const problem = await work().then(() => undefined, wordsFor);
    setState({ isBusy: (isBusy.current = false), problem });
  };
  return { ...state, run };
}
