import type { Event } from "../../core/events.ts";
import type { Kept } from "../../core/kept.ts";

/**
 * How many plan mode turns are kept. The last one alone is not enough, because a revised plan is often not written out
 * in full.
 */
const MAX_ROUNDS = 3;
const HEADINGS = {
  request: "In plan mode, the user said:",
  answer: "You answered in plan mode:",
  acceptance:
    "The user then left plan mode. Follow that plan until it is done, unless they have since asked for something else. They said:",
};

/**
 * Tracks, from events, the plan that was agreed in plan mode. Leaving that mode and sending a message accepts the plan.
 */
export class AcceptedPlan {
  #isPlanning = false;
  /** What the user said and what the model answered, for each finished turn in plan mode. */
  #rounds: Kept[][] = [];
  #acceptance?: Kept;
  #said: string[] = [];
  #answer = "";
  #wasCut = false;

  listKept(): Kept[] {
    return [...this.#rounds.flat(), ...(this.#acceptance ? [this.#acceptance] : [])];
  }

  apply(event: Event): void {
    if (event.type === "mode") this.#isPlanning = event.mode === "plan";
    if (event.type === "user") this.#said.push(event.text);
    if (event.type === "user" && !this.#isPlanning && this.#rounds.length > 0) {
      this.#acceptance ??= { heading: HEADINGS.acceptance, text: event.text, isRepeated: true };
    }
    if (event.type === "reply") {
      this.#answer = (this.#wasCut ? this.#answer : "") + event.text;
      this.#wasCut = event.cut === "length" && event.calls.length === 0;
    }
    if (event.type === "hookResult" && event.withheld) this.#withhold();
    if (event.type !== "ended") return;
    if (this.#isPlanning && event.reason === "done") this.#addRound();
    this.#said = [];
  }

  /** Drops a message that a hook blocked, so that it does not reach the model later as part of the saved plan. */
  #withhold(): void {
    if (this.#said.pop() === this.#acceptance?.text) this.#acceptance = undefined;
  }

  #addRound(): void {
    const round = [
      { heading: HEADINGS.request, text: this.#said.join("\n") },
      { heading: HEADINGS.answer, text: this.#answer },
    ];
    const earlier = this.#acceptance ? [] : this.#rounds;
    this.#rounds = [...earlier, round].slice(-MAX_ROUNDS);
    this.#acceptance = undefined;
  }
}
