import type { Phrase } from "../../../util/phrase.ts";
import type { Key } from "../input/keys.ts";

/** The state of a dialog that has keyboard focus until it is answered. Each kind has a component that draws it. */
export interface Panel {
  /** What the panel replaces: the input box, the trace pane or the whole screen. */
  readonly place: "input" | "trace" | "screen";
  /** The footer text that lists the panel's keys. */
  readonly hint: Phrase;
  press(key: Key): void;
}

export type Done<Value> = (value: Value | undefined) => void;
