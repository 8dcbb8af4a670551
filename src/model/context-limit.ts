import type { Failure } from "../core/events.ts";
import { parseContextWindow } from "./errors.ts";
import type { Quirks } from "./lessons.ts";

const SMALLEST_GUESS = 4000;

/** All that is known of one model's window, in tokens. */
export class ContextLimit {
  /** By the endpoint's model list. */
  stated?: number;
  /** Found in this run, from a refusal or from the usage. */
  found?: number;
  /** A refusal has named `found`. A guess or a rate limit is never stored: the user may be about to raise it. */
  #named = false;

  /** `chosen` is the user's own setting. Only a refusal lowers it. */
  constructor(readonly chosen?: number) {}

  size({ window, statedWindow = window }: Quirks): number | undefined {
    const outdated = this.stated !== undefined && this.stated !== statedWindow;
    const learned = this.found ?? (outdated ? undefined : window);
    if (this.chosen) return Math.min(this.chosen, learned ?? Infinity);
    return learned ?? this.stated;
  }

  /** Takes in a refusal of `sent` tokens for their length. */
  learn({ raw = "" }: Failure, sent: number, suspected?: number): void {
    const window = parseContextWindow(raw);
    this.#named = window !== undefined && !/Request too large/i.test(raw);
    this.found = window ?? suspected ?? Math.max(SMALLEST_GUESS, sent);
  }

  /** What there is to store, once. */
  takeLesson(): Quirks | undefined {
    const named = this.#named;
    this.#named = false;
    return named ? { window: this.found, statedWindow: this.stated } : undefined;
  }
}
