import { hash } from "node:crypto";
import type { Call } from "./events/reply.ts";
import type { Result } from "./events/result.ts";

export const REPEAT_NOTE =
  "You keep making the same call and getting the same result. Do something different, or tell the user what blocks you.";

const NUDGE_AT = 3;
const STOP_AT = 5;
const MAX_REMEMBERED = 500;
/**
 * If a call is repeated after tools have run for `ms`, the model is probably polling, so the repeat counts only
 * `weight`.
 */
const WAIT = { ms: 1000, weight: 1 / 16 };

/**
 * Counts how often a call gives the same result with no new call in between. This also detects short cycles of calls.
 */
export class Repeats {
  readonly #seen = new Set<string>();
  readonly #counts = new Map<string, { count: number; at: number }>();
  /** The total running time of all calls so far, in milliseconds. */
  #clock = 0;

  add(calls: Call[], results: Result[]): "nudge" | "stop" | undefined {
    const step = hash("sha1", JSON.stringify(calls.map((call, i) => [call.name, call.arguments, results[i]?.text])));
    if (!this.#seen.has(step)) {
      if (this.#seen.size >= MAX_REMEMBERED) this.#seen.clear();
      this.#seen.add(step);
      this.#counts.clear();
    }
    for (const { ms = 0 } of results) this.#clock += ms;
    const last = this.#counts.get(step) ?? { count: 0, at: this.#clock };
    const count = last.count + (this.#clock - last.at >= WAIT.ms ? WAIT.weight : 1);
    this.#counts.set(step, { count, at: this.#clock });
    if (count >= STOP_AT) return "stop";
    return last.count < NUDGE_AT && count >= NUDGE_AT ? "nudge" : undefined;
  }
}
