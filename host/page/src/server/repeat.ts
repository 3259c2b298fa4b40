/**
 * The rest after a run grows with the time that it took, so that slow work never makes up most of the server's load.
 */
const REST_PER_WORK = 3;
const MAX_REST_MS = 5000;

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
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
      if (restMs) await sleep(Math.min(MAX_REST_MS, Math.max(restMs, REST_PER_WORK * (performance.now() - began))));
    }
    isRunning = false;
  };
}
