import { join } from "node:path";
import { readState, writeState } from "../../../system/files/files.ts";
import { type Phrase, phraseOf } from "../../../util/phrase.ts";

/** Typed and pasted text, alternating. */
type InputHistoryEntry = string[];

interface State {
  entries: unknown[];
  /** The entries that contain pastes, split into their parts. */
  pasted: unknown[];
}

const MAX_ENTRIES = 500;
const MAX_STORED_LENGTH = 20_000;

const isText = (value: unknown): value is string => typeof value === "string";

function withNewest(entries: InputHistoryEntry[], newest: InputHistoryEntry): InputHistoryEntry[] {
  const isSame = (entry: InputHistoryEntry): boolean =>
    entry.length === newest.length && entry.every((part, i) => part === newest[i]);
  return [...entries.filter((entry) => !isSame(entry)), newest].slice(-MAX_ENTRIES);
}

/** Earlier messages in this workspace, kept across runs. */
export class InputHistory {
  readonly #file: string;
  #warned = false;
  #entries?: InputHistoryEntry[];
  /** While the user browses the history: how many entries back they are, and the draft that they were writing. */
  #recall?: { back: number; draft: InputHistoryEntry };

  constructor(
    store: string,
    private readonly warn: (phrase: Phrase) => void,
  ) {
    this.#file = join(store, "input.json");
  }

  get recalling(): boolean {
    return this.#recall !== undefined;
  }

  /** The history entries, oldest first. */
  get entries(): InputHistoryEntry[] {
    this.#entries ??= this.#orWarn(() => this.#read()) ?? [];
    return this.#entries;
  }

  add(entry: InputHistoryEntry): void {
    this.remember(entry);
    if (entry.join("").length <= MAX_STORED_LENGTH) this.#orWarn(() => this.#write(withNewest(this.#read(), entry)));
  }

  /** Adds an entry to the history without saving it to disk. */
  remember(entry: InputHistoryEntry): void {
    this.#entries = withNewest(this.entries, entry);
    this.#recall = undefined;
  }

  /** Returns the next older (1) or newer (-1) entry; after the newest comes the draft. Undefined at either end. */
  step(by: number, draft: InputHistoryEntry): InputHistoryEntry | undefined {
    const recall = this.#recall ?? { back: 0, draft };
    const back = recall.back + by;
    if (back < 0 || back > this.entries.length) return undefined;
    this.#recall = back === 0 ? undefined : { ...recall, back };
    return back === 0 ? recall.draft : this.entries.at(-back);
  }

  /** Stops browsing the history. Called when the user edits an entry, which then becomes the draft. */
  leave(): void {
    this.#recall = undefined;
  }

  /** The history is optional, so a failure causes one warning and never blocks a message. */
  #orWarn<Value>(work: () => Value): Value | undefined {
    try {
      return work();
    } catch (error) {
      if (!this.#warned) this.warn(phraseOf(error));
      this.#warned = true;
      return undefined;
    }
  }

  #read(): InputHistoryEntry[] {
    const { entries = [], pasted = [] } = readState<State>(this.#file);
    const inParts = pasted.filter((entry): entry is InputHistoryEntry => Array.isArray(entry) && entry.every(isText));
    const partsOf = new Map(inParts.map((entry) => [entry.join(""), entry]));
    return entries.filter(isText).map((text) => partsOf.get(text) ?? [text]);
  }

  #write(entries: InputHistoryEntry[]): void {
    const pasted = entries.filter((entry) => entry.length > 1);
    writeState<State>(this.#file, { entries: entries.map((entry) => entry.join("")), pasted });
  }
}
