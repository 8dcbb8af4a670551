import { setImmediate, setTimeout as sleep } from "node:timers/promises";

const SLICE_MS = 2;
/** An empty turn of the event loop is far shorter than this. */
const BUSY_TURN_MS = 0.15;
const BACKOFF_MS = 20;

/** Call it often during long work. It waits for the event loop only once a time slice is used up. */
export type YieldToEventLoop = () => Promise<void> | undefined;

/** Lets key presses, drawing and requests run during long work, and throws to end that work once `signal` aborts. */
export function createYielder(signal?: AbortSignal): YieldToEventLoop {
  let sliceEnd = 0;
  return () => {
    signal?.throwIfAborted();
    if (performance.now() < sliceEnd) return undefined;
    return setImmediate().then(() => {
      sliceEnd = performance.now() + SLICE_MS;
    });
  };
}

/**
 * Like `createYielder`, for work that nobody is waiting for. While the event loop has other work, this takes about a
 * tenth of the time. Otherwise each step of that other work would wait for a whole slice.
 */
export function createBackgroundYielder(signal: AbortSignal): YieldToEventLoop {
  let sliceEnd = performance.now() + SLICE_MS;
  const pause = async (): Promise<void> => {
    const pausedAt = performance.now();
    await setImmediate();
    if (performance.now() - pausedAt > BUSY_TURN_MS) await sleep(BACKOFF_MS, undefined, { signal });
    sliceEnd = performance.now() + SLICE_MS;
  };
  return () => {
    signal.throwIfAborted();
    return performance.now() < sliceEnd ? undefined : pause();
  };
}

/** Blocks the thread. It is for short waits inside work that must not be interleaved with anything else. */
export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
