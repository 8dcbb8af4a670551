import type { Event, EventOf } from "../../core/events.ts";
import type { Kept } from "../../core/kept.ts";

/** Tracks the latest output of each `start` hook from the events, so that compaction can preserve it. */
export class StartOutput {
  readonly #outputs = new Map<string, string>();
  #running?: EventOf<"hook">;

  listKept(): Kept[] {
    return [...this.#outputs.values()].map((text) => ({ heading: "The user's start hook said:", text }));
  }

  apply(event: Event): void {
    if (event.type === "hook" && event.on === "start") this.#running = event;
    if (event.type === "hookResult" && event.of === this.#running?.seq && event.status !== "cancelled") {
      this.#outputs.set(this.#running.command, event.text);
    }
  }
}
