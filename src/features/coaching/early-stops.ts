import type { EventOf } from "../../core/events.ts";
import { CLAIMS_CHANGE, WRITING_TOOLS } from "./false-claims.ts";

const ADVICE = {
  failed: "The last call failed. Read its error, and call a tool again with better arguments.",
  unread: "The project's files hold what you need. Call read_file or search now.",
  unchanged: "No file has changed. If the user asked for a change, call a tool to make it now.",
};

const GIVES_UP =
  /\b(?:sorry|unable|cannot|can['’]t|not able|(?:do not|don['’]t) have|(?:please|could you|can you) (?:please )?(?:provide|share|paste))\b|抱歉|无法|请.{0,4}提供/i;

/** Follows the results of one turn, to notice that a small model stops before it has done the work. */
export class EarlyStops {
  #last?: EventOf<"result">;
  #hasWritten = false;
  #wasRefused = false;
  readonly #given = new Set<string>();

  add(result: EventOf<"result">): void {
    this.#last = result;
    this.#hasWritten ||= result.status === "ok" && [...WRITING_TOOLS, "run_command"].includes(result.name);
    this.#wasRefused ||= result.status === "denied";
  }

  /**
   * Returns advice for the model if the turn should not end yet. Each piece of advice is given once, and none after a
   * refusal.
   */
  advise(answer: string): string | undefined {
    const advice = this.#wasRefused ? undefined : this.#choose(answer);
    if (!advice || this.#given.has(advice)) return undefined;
    this.#given.add(advice);
    return advice;
  }

  #choose(answer: string): string | undefined {
    // A command that ran and failed may be just what the user asked about.
    if (this.#last?.status === "failed" && this.#last.exitCode === undefined) return ADVICE.failed;
    if (!this.#last && GIVES_UP.test(answer)) return ADVICE.unread;
    if (!this.#hasWritten && (answer.includes("```") || CLAIMS_CHANGE.test(answer))) return ADVICE.unchanged;
    return undefined;
  }
}
