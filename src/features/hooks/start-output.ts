import type { Event, EventOf } from "../../core/events.ts";
import type { Kept } from "../../core/kept.ts";

/** Builds from events what each `start` hook printed when it last ran, for compaction to keep. */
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
