import { join } from "node:path";
import { readState, writeState } from "../../host/files.ts";
import { type Phrase, phraseOf } from "../../i18n/phrase.ts";

const MOST_ENTRIES = 500;
const LONGEST_STORED = 20_000;

const withNewest = (entries: string[], text: string): string[] =>
  [...entries.filter((entry) => entry !== text), text].slice(-MOST_ENTRIES);

/** Earlier messages in this workspace, kept across runs. */
export class InputHistory {
  readonly #file: string;
  #warned = false;
  #entries?: string[];
  /** How far back the user has gone, and the draft that they left. */
  #recall?: { back: number; draft: string };

  constructor(
    store: string,
    private readonly warn: (phrase: Phrase) => void,
  ) {
    this.#file = join(store, "input.json");
  }

  get recalling(): boolean {
    return this.#recall !== undefined;
  }

  add(text: string): void {
    this.remember(text);
    if (text.length <= LONGEST_STORED)
      this.#orWarn(() => writeState(this.#file, { entries: withNewest(this.#read(), text) }));
  }

  /** For this run only. */
  remember(text: string): void {
    this.#entries = withNewest(this.#entries ?? this.#orWarn(() => this.#read()) ?? [], text);
    this.#recall = undefined;
  }

  /** The entry one further back (1) or forward (-1), and last the draft. Undefined at either end. */
  step(by: number, draft: string): string | undefined {
    this.#entries ??= this.#orWarn(() => this.#read()) ?? [];
    const recall = this.#recall ?? { back: 0, draft };
    const back = recall.back + by;
    if (back < 0 || back > this.#entries.length) return undefined;
    this.#recall = back === 0 ? undefined : { ...recall, back };
    return back === 0 ? recall.draft : this.#entries.at(-back);
  }

  /** An entry that the user changes is the new draft. */
  leave(): void {
    this.#recall = undefined;
  }

  /** The history is a convenience, so its failure costs one notice and never a message. */
  #orWarn<Value>(work: () => Value): Value | undefined {
    try {
      return work();
    } catch (error) {
      if (!this.#warned) this.warn(phraseOf(error));
      this.#warned = true;
      return undefined;
    }
  }

  #read(): string[] {
    return (readState<{ entries: unknown[] }>(this.#file).entries ?? []).filter((entry) => typeof entry === "string");
  }
}
