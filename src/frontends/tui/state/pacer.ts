const FRAME_MS = 1000 / 30;
/** The fraction of time that drawing may use: `soon` for the program's updates, and `now` for the user's input. */
const SHARE = { soon: 0.2, now: 0.5 };
/** Limits the pause after a frame. If the machine slept during a frame, that frame seems to have taken hours. */
const MAX_REST_MS = 1000;

/** Decides when to draw: keys at once, streams at a steady pace, never while nothing changes, and always within a budget. */
export class Pacer {
  /** Goes up for each frame. */
  frame = 0;
  #listener?: () => void;
  #cancel?: () => void;
  #dueAt = Infinity;
  #last = { startedAt: -Infinity, cost: 0 };

  /** `tickMs` says how soon the screen changes by itself, if it does. */
  constructor(private readonly tickMs: () => number | undefined) {}

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listener = listener;
    return () => {
      this.#listener = undefined;
      this.#cancel?.();
    };
  };

  readonly now = (): void => this.#at(this.#earliest(SHARE.now, 0));

  readonly soon = (): void => this.#at(this.#earliest(SHARE.soon, FRAME_MS));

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
    this.frame++;
    this.#listener?.();
    // React draws in a microtask, which comes before this one.
    queueMicrotask(() => {
      this.#last = { startedAt, cost: performance.now() - startedAt };
      this.#dueAt = Infinity;
      const tick = this.tickMs();
      if (tick !== undefined) this.#at(this.#earliest(SHARE.soon, tick));
    });
  };
}
