/** Work that takes long is repeated less often, so that it is never most of the server's load. */
const REST_PER_WORK = 3;
const MAX_REST_MS = 5000;

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Gives a function that asks for `work`. Runs never overlap, and all who ask during one share the next. */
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
