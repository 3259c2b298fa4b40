// Preact hooks for a view's requests. Give a view a new `key` when it shows a different thing, so that it never shows a
// late answer about the previous one.

import { useEffect, useRef, useState } from 'preact/hooks';

import { isRefusal, wordsFor } from '../server/failure';
import { oneAtATime } from '../server/repeat';
import { useStore } from './store';

const REST_MS = 150;

export interface Loaded<T> {
  value?: T;
  problem?: string;
  reload: () => void;
}

/** Loads again whenever `version` changes, and every `everyMs` while the tab is in view. */
export function useLoaded<T>(load: () => Promise<T>, version?: unknown, everyMs?: number): Loaded<T> {
  const [loaded, setLoaded] = useState<Omit<Loaded<T>, 'reload'>>({});
  const latest = useRef<typeof load | undefined>(load);
  latest.current = load;
  const [reload] = useState(() =>
    oneAtATime(async () => {
      await latest.current?.().then(
        (value) => setLoaded({ value }),
        (error) =>
          setLoaded(({ value }) => ({ value: isRefusal(error) ? undefined : value, problem: wordsFor(error) })),
      );
    }, REST_MS),
  );
  useEffect(() => void reload(), [version, useStore().version.value]);
  useEffect(() => {
    const timer = everyMs && setInterval(() => document.hidden || reload(), everyMs);
    return () => {
      clearInterval(timer);
      latest.current = undefined;
    };
  }, []);
  return { ...loaded, reload };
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
