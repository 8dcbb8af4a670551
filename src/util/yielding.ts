import { setImmediate } from "node:timers/promises";

const SLICE_MS = 2;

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

/** Blocks the thread. It is for short waits inside work that must not be interleaved with anything else. */
export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
