import type { Phrase } from "../../../util/phrase.ts";
import type { Key } from "../input/keys.ts";

/** The state of something that takes the keyboard until it has an answer. Each has a component that shows it. */
export interface Panel {
  /** In place of the input, of the trace pane, or of everything. */
  readonly place: "input" | "trace" | "screen";
  /** The keys that it takes. */
  readonly hint: Phrase;
  press(key: Key): void;
}

export type Done<Value> = (value: Value | undefined) => void;
