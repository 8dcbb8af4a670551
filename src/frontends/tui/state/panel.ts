import type { Phrase } from "../../../util/phrase.ts";
import type { Key } from "../input/keys.ts";

/** The state of something that takes the keyboard until it has an answer. Each has a component that shows it. */
export interface Panel {
  /** What the panel replaces: the input box, the trace pane or the whole screen. */
  readonly place: "input" | "trace" | "screen";
  /** The footer text that lists the panel's keys. */
  readonly hint: Phrase;
  press(key: Key): void;
}

export type Done<Value> = (value: Value | undefined) => void;
