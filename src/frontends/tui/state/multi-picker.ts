import type { Choice, MultipleChoice } from "../../../session/commands/prompter.ts";
import type { Phrase } from "../../../util/phrase.ts";
import type { Key } from "../input/keys.ts";
import { texts } from "../texts.ts";
import { type Done, withEscape } from "./panel.ts";
import { Picker } from "./picker.ts";

/** A list in which Space ticks any number of choices. */
export class MultiPicker<Value> extends Picker<Value> {
  readonly #ticked: Set<Value>;

  constructor(
    question: MultipleChoice<Value>,
    private readonly finish: Done<Value[]>,
  ) {
    super(question, () => finish(undefined));
    this.#ticked = new Set(question.ticked);
  }

  override get hint(): Phrase {
    return withEscape(texts.pickSeveral, this.question);
  }

  override get choices(): Choice<Value>[] {
    return this.question.choices.map(({ label, note, value }) => ({
      label: `[${this.#ticked.has(value) ? "x" : " "}] ${label}`,
      note,
      value,
    }));
  }

  override press(key: Key): void {
    const values = this.question.choices.map(({ value }) => value);
    const text = key.text.normalize("NFKC").toLowerCase();
    if (key.name === "enter") this.finish(values.filter((value) => this.#ticked.has(value)));
    else if (text === " ") this.#toggle(values.slice(this.selected, this.selected + 1));
    else if (text === "a") this.#toggle(values);
    else super.press(key);
  }

  /** Ticks all the values, or unticks them if all are already ticked. */
  #toggle(values: Value[]): void {
    const allTicked = values.every((value) => this.#ticked.has(value));
    for (const value of values) {
      if (allTicked) this.#ticked.delete(value);
      else this.#ticked.add(value);
    }
  }
}
