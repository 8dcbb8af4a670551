import type { Failure } from "../core/events/reply.ts";
import { parseContextWindow } from "./errors.ts";
import type { Quirks } from "./lessons.ts";

const MIN_GUESSED_WINDOW = 4000;

/** What is known about the size of one model's context window, in tokens. */
export class ContextLimit {
  /** The context window size that the endpoint's model list states. */
  stated?: number;
  /** The size learned in this run, from a rejected request or from the token counts that the endpoint reported. */
  found?: number;
  /**
   * True if an error message stated the size in `found`. Only such a size is stored: a guess may be wrong, and a rate
   * limit may soon be raised.
   */
  #named = false;

  /**
   * `chosen` is the window size that the user set. It is lowered only if the endpoint rejects a request as too long.
   */
  constructor(readonly chosen?: number) {}

  size({ window, statedWindow = window }: Quirks): number | undefined {
    const outdated = this.stated !== undefined && this.stated !== statedWindow;
    const learned = this.found ?? (outdated ? undefined : window);
    if (this.chosen) return Math.min(this.chosen, learned ?? Infinity);
    return learned ?? this.stated;
  }

  /** Learns from an endpoint that refused a request of `sent` tokens as too long. */
  learn({ raw = "" }: Failure, sent: number, suspected?: number): void {
    const window = parseContextWindow(raw);
    this.#named = window !== undefined && !/Request too large/i.test(raw);
    this.found = window ?? suspected ?? Math.max(MIN_GUESSED_WINDOW, sent);
  }

  /** Returns what was newly learned about the context window, so that it can be stored. It is returned only once. */
  takeLesson(): Quirks | undefined {
    const named = this.#named;
    this.#named = false;
    return named ? { window: this.found, statedWindow: this.stated } : undefined;
  }
}
