import { join } from "node:path";
import { messageOf } from "../core/text.ts";
import { readState, writeState } from "../host/files.ts";
import { consent } from "../i18n/consent.ts";
import type { Phrase } from "../i18n/phrase.ts";

/** The rules that the user saved with "always" in one workspace. */
export class SavedRules {
  all: readonly string[];
  readonly #file: string;

  constructor(
    store: string,
    private readonly warn: (phrase: Phrase) => void,
  ) {
    this.#file = join(store, "rules.json");
    this.all = this.#read();
  }

  add(rules: string[]): void {
    this.#change((saved) => [...new Set([...saved, ...rules])]);
  }

  remove(rule: string): void {
    this.#change((saved) => saved.filter((other) => other !== rule));
  }

  /** Starts from the file, since another Reins may have changed it. */
  #change(change: (saved: readonly string[]) => string[]): void {
    this.all = change(this.all);
    try {
      this.all = change(this.#read());
      writeState(this.#file, { allow: this.all });
    } catch (error) {
      this.warn(consent.rulesNotSaved(messageOf(error)));
    }
  }

  #read(): string[] {
    const { allow } = readState<{ allow: unknown }>(this.#file);
    return Array.isArray(allow) ? allow.filter((rule) => typeof rule === "string") : [];
  }
}
