import type { TextQuestion } from "../../../session/commands/prompter.ts";
import { joined } from "../../../util/format.ts";
import { compose, type Phrase } from "../../../util/phrase.ts";
import type { Key } from "../input/keys.ts";
import { texts } from "../texts.ts";

/** The state of a dialog that has keyboard focus until it is answered. Each kind has a component that draws it. */
export interface Panel {
  /** What the panel replaces: the input box, the trace pane or the whole screen. */
  readonly place: "input" | "trace" | "screen";
  /** The footer text that lists the panel's keys. */
  readonly hint: Phrase;
  press(key: Key): void;
}

export type Done<Value> = (value: Value | undefined) => void;

/** Adds Esc to the keys of a question. A question from the model does not come back: the model goes on without an answer. */
export function withEscape(keys: Phrase, { isFromModel }: TextQuestion): Phrase {
  const last = isFromModel ? texts.escDeclines : texts.escGoesBack;
  return compose((language) => joined([keys[language], last[language]]));
}
