import { hash } from "node:crypto";
import type { Endpoint } from "./endpoint.ts";
import type { LessonStore, Quirks } from "./lessons.ts";

/**
 * The request adjustments learned from the errors of one endpoint and model. Each is provisional until a request
 * succeeds with it.
 */
export class Learner {
  quirks: Quirks;
  /** The request adjustments that are saved for later runs. */
  stored: Quirks;
  #proven: Quirks;
  #toStore?: Quirks;
  readonly #key: string;

  constructor(
    origin: string,
    { temperature, reasoningEffort, maxOutputTokens, body }: Endpoint,
    private readonly store?: LessonStore,
  ) {
    // What was learned from rejected requests holds only for these settings. An endpoint that rejects one value may
    // accept the next value that the user sets.
    const settings = JSON.stringify([temperature, reasoningEffort, maxOutputTokens, body]);
    this.#key = `${origin} ${hash("sha1", settings).slice(0, 8)}`;
    this.stored = store?.recall(this.#key) ?? {};
    this.quirks = this.stored;
    this.#proven = this.stored;
  }

  try(lesson: Quirks, lasting = true): void {
    this.quirks = { ...this.quirks, ...lesson };
    if (!lasting) return;
    const before = this.#toStore ?? this.stored;
    // Store only the newly learned omissions. The full list may also have fields that are omitted for this run only.
    const omit = lesson.omit && [...(before.omit ?? []), ...lesson.omit.slice(-1)];
    this.#toStore = { ...before, ...lesson, ...(omit && { omit }) };
  }

  confirm(): void {
    this.#proven = this.quirks;
    if (!this.#toStore) return;
    this.stored = this.#toStore;
    this.#toStore = undefined;
    this.store?.keep(this.#key, this.stored);
  }

  giveUp(): void {
    this.quirks = this.#proven;
    this.#toStore = undefined;
  }

  /** Forgets all learned request adjustments, and returns those that had been stored. */
  forget(): Quirks {
    const { stored } = this;
    if (Object.keys(stored).length > 0) this.store?.keep(this.#key, {});
    this.stored = {};
    this.#proven = {};
    this.giveUp();
    return stored;
  }
}
