const SLICE_MS = 250;
/** A timer that is later than this was held up: Reins was suspended, or too busy to notice anything. */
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
      // Timers run before exits are noticed, so one that was held up never ends the wait.
      if (performance.now() - dueAt > MAX_LATENESS_MS) leftMs = Math.max(leftMs, SLICE_MS);
      if (leftMs > 0) wait();
      else onTimeout();
    }, sliceMs);
  };
  wait();
  return () => clearTimeout(timer);
}
