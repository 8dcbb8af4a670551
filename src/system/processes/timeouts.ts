const SLICE_MS = 250;
/** If a timer fires later than this, Reins was suspended or its event loop was blocked. */
const MAX_LATENESS_MS = 100;

/**
 * Like `setTimeout`, but the time during which Reins is suspended does not count. A program may have ended meanwhile,
 * or may be waiting for Reins to read its output. Returns the function that cancels it.
 */
export function startTimeout(ms: number, onTimeout: () => void): () => void {
  let leftMs = ms;
  let timer: NodeJS.Timeout;
  const wait = (): void => {
    const sliceMs = Math.min(leftMs, SLICE_MS);
    const dueAt = performance.now() + sliceMs;
    timer = setTimeout(() => {
      leftMs -= sliceMs;
      // Node runs timers before it reports process exits, so a delayed timer must not trigger the timeout.
      if (performance.now() - dueAt > MAX_LATENESS_MS) leftMs = Math.max(leftMs, SLICE_MS);
      if (leftMs > 0) wait();
      else onTimeout();
    }, sliceMs);
  };
  wait();
  return () => clearTimeout(timer);
}
