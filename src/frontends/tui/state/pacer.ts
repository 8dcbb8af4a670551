import type { Writable } from "node:stream";

const FRAME_MS = 1000 / 30;
/** The fraction of time that drawing may use: `soon` for the program's updates, and `now` for the user's input. */
const SHARE = { soon: 0.2, now: 0.5 };
/** Limits the pause after a frame. If the machine slept during a frame, that frame seems to have taken hours. */
const MAX_REST_MS = 1000;
const EARLY_MS = FRAME_MS / 2;

/**
 * Decides when to draw a frame: at once after a key, at a steady rate while text streams, and never while nothing
 * changes. It also limits the time spent on drawing.
 */
export class Pacer {
  /** The number of the current frame. */
  frame = 0;
  /** The number of the last frame in which more than the streaming reply may have changed. */
  fullFrame = 0;
  readonly #listeners = new Set<() => void>();
  /** From this time on, a frame must be a full one. */
  #fullFrom = 0;
  #cancel?: () => void;
  #dueAt = Infinity;
  #last = { startedAt: -Infinity, cost: 0 };

  /**
   * `tickMs` returns the time until the screen next changes by itself, as with a spinner, or undefined if it will not.
   */
  constructor(
    private readonly tickMs: () => number | undefined,
    private readonly out: Pick<Writable, "cork" | "uncork">,
  ) {}

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.#cancel?.();
    };
  };

  readonly now = (): void => {
    this.#fullFrom = 0;
    this.#at(this.#earliest(SHARE.now, 0));
  };

  readonly soon = (): void => {
    this.#fullFrom = 0;
    this.soonForReply();
  };

  /** Like `soon`, if only the text of the streaming reply has changed. The rest of the screen is then left as it is. */
  soonForReply(): void {
    this.#at(this.#earliest(SHARE.soon, FRAME_MS));
  }

  #earliest(share: number, interval: number): number {
    const { startedAt, cost } = this.#last;
    return startedAt + Math.max(interval, Math.min(cost / share, cost + MAX_REST_MS));
  }

  /** Schedules a frame. It is never drawn synchronously, so that all pending input is read first. */
  #at(time: number): void {
    if (time >= this.#dueAt) return;
    this.#cancel?.();
    this.#dueAt = time;
    const wait = time - performance.now();
    if (wait > 0) {
      const timer = setTimeout(this.#draw, wait).unref();
      this.#cancel = () => clearTimeout(timer);
    } else {
      const immediate = setImmediate(this.#draw);
      this.#cancel = () => clearImmediate(immediate);
    }
  }

  readonly #draw = (): void => {
    const startedAt = performance.now();
    const isFull = startedAt >= this.#fullFrom;
    this.frame++;
    if (isFull) this.fullFrame = this.frame;
    // Ink writes a frame in several parts. One write wakes the terminal only once.
    this.out.cork();
    for (const listener of this.#listeners) listener();
    // This callback runs after the frame is drawn, because React's microtask was queued first.
    queueMicrotask(() => {
      this.out.uncork();
      this.#last = { startedAt, cost: performance.now() - startedAt };
      this.#dueAt = Infinity;
      const tick = this.tickMs();
      // A timer can fire a little early, so a frame that comes just before the tick stands in for it.
      if (isFull) this.#fullFrom = startedAt + (tick ?? Infinity) - EARLY_MS;
      if (tick !== undefined) this.#at(this.#earliest(SHARE.soon, this.#fullFrom + EARLY_MS - startedAt));
    });
  };
}
