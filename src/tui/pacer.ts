/** About 16 frames a second are smooth to read, and each one costs. */
const FRAME_MS = 60;

/** Decides when to draw: keys at once, streams at a steady pace, and never while nothing changes. */
export class Pacer {
  /** Goes up for each frame. */
  frame = 0;
  #listener?: () => void;
  #timer?: NodeJS.Timeout;
  #dueAt = Infinity;
  #notBefore = 0;

  /** `tickMs` says how soon the screen changes by itself, if it does. */
  constructor(private readonly tickMs: () => number | undefined) {}

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listener = listener;
    return () => {
      this.#listener = undefined;
      clearTimeout(this.#timer);
    };
  };

  readonly now = (): void => {
    const startedAt = performance.now();
    clearTimeout(this.#timer);
    this.#dueAt = Infinity;
    this.frame++;
    this.#listener?.();
    // React has drawn by then. Frames that cost much come less often, so that keys still get through.
    this.#notBefore = startedAt + FRAME_MS;
    setImmediate(() => {
      this.#notBefore = startedAt + Math.max(FRAME_MS, Math.min(1000, (performance.now() - startedAt) * 1.5));
    });
    const tick = this.tickMs();
    if (tick !== undefined) this.#at(startedAt + tick);
  };

  readonly soon = (): void => this.#at(this.#notBefore);

  #at(time: number): void {
    if (time >= this.#dueAt) return;
    clearTimeout(this.#timer);
    this.#dueAt = time;
    this.#timer = setTimeout(this.now, Math.max(0, time - performance.now())).unref();
  }
}
