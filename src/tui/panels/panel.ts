import type { Phrase } from "../../i18n/phrase.ts";
import type { Key } from "../input/keys.ts";

export interface Drawing {
  lines: string[];
  cursor?: { x: number; y: number };
}

/** Something that takes the keyboard until it has an answer. */
export interface Panel {
  /** In place of the input, of the trace pane, or of everything. */
  readonly place: "input" | "trace" | "screen";
  /** The keys that it takes. */
  readonly hint: Phrase;
  draw(columns: number, height: number): Drawing;
  press(key: Key): void;
}

export type Done<Value> = (value: Value | undefined) => void;
