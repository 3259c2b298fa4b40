/**
 * The rest after a run grows with the time that it took, so that slow work never makes up most of the server's load.
 */
const REST_PER_WORK = 3;
const MAX_REST_MS = 5000;

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Ends each rest that is under way. */
const wakers = new Set<() => void>();
let hurries = 0;

function rest(ms: number): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      wakers.delete(wake);
      resolve();
    };
    wakers.add(wake);
    setTimeout(wake, ms);
  });
}

/** While `work` runs, whatever is requested through `oneAtATime` is done without a rest before it. */
export async function withoutRests(work: () => Promise<void>): Promise<void> {
  hurries++;
  wakers.forEach((wake) => wake());
  await work().finally(() => hurries--);
}

/**
 * Returns a function that requests a run of `work`. Runs never overlap, and all the requests that are made during one
 * run are served by a single further run.
 */
export function oneAtATime(work: () => Promise<void>, restMs: number): () => void {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    for (isRunning = true; isWanted;) {
      isWanted = false;
      const began = performance.now();
      await work();
      if (restMs && !hurries)
        await rest(Math.min(MAX_REST_MS, Math.max(restMs, REST_PER_WORK * (performance.now() - began))));
    }
    isRunning = false;
  };
}
