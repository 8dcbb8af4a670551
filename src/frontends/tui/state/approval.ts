import type { Card, Choice } from "../../../views/card.ts";
import { drawCardBody } from "../draw/card.ts";
import { type Key, scrollOf } from "../input/keys.ts";
import { highlighter } from "../text/highlight.ts";
import { LineWindow, type VisibleLines } from "./line-window.ts";

/** A card ignores keys until it has been visible, with no key pressed, for this long. */
export const KEY_DELAY_MS = 400;

/** The state of the card that asks for consent. Typing ahead and pasting can never answer it. */
export class Approval {
  /** The user pressed Tab, so keys come here although the input holds a draft. */
  focused = false;
  selected: number;
  #stillSince?: number;
  #body: { card?: Card; key: string; lines: string[] } = { key: "", lines: [] };
  readonly #window = new LineWindow();

  constructor(
    public card: Card,
    private readonly done: (choice: Choice) => void,
  ) {
    this.selected = card.choices.findIndex(({ key }) => key === card.preferred);
  }

  /** Called while something else has the screen or the keys. */
  hide(): void {
    this.#stillSince = undefined;
  }

  /** Returns false if the card does not handle the key. */
  press(key: Key, hasDraft: boolean): boolean {
    const stop = key.name === "escape" && this.card.choices.find((choice) => choice.key === "Esc");
    if (stop) {
      this.done(stop);
      return true;
    }
    const scroll = scrollOf(key, this.#window.room);
    if (scroll) {
      this.#window.scroll(scroll);
      return this.#window.overflows;
    }
    if (key.name === "tab" && hasDraft) {
      this.focused = !this.focused;
      return true;
    }
    const still = this.#stillSince !== undefined && performance.now() - this.#stillSince >= KEY_DELAY_MS;
    if (still && !key.burst && (this.focused || !hasDraft) && this.#take(key)) return true;
    this.#stillSince &&= performance.now();
    if (key.text) this.focused = false;
    // An early arrow or Enter does nothing, rather than recall or send a message.
    return !hasDraft && ["up", "down", "enter"].includes(key.name);
  }

  /** The lines in view, and the numbers of those that are not. From here on the card counts as seen. */
  show(columns: number, room: number): VisibleLines {
    this.#stillSince ??= performance.now();
    const key = `${columns} ${highlighter.lowlight !== undefined}`;
    if (this.#body.key !== key || this.#body.card !== this.card)
      this.#body = { card: this.card, key, lines: drawCardBody(this.card, columns) };
    return this.#window.show(this.#body.lines, room);
  }

  #take({ name, text }: Key): boolean {
    const { length } = this.card.choices;
    const by = { left: -1, up: -1, right: 1, down: 1, tab: 1 }[name];
    const choice =
      name === "enter"
        ? this.card.choices[this.selected]
        : this.card.choices.find(({ key }) => key === text.normalize("NFKC").toLowerCase());
    if (by) this.selected = (this.selected + by + length) % length;
    // The user must see all that this choice allows, so the key scrolls down until the end of the card is visible.
    else if (choice?.reaches && !this.#window.isAtEnd) this.#window.scroll(this.#window.room);
    else if (choice) this.done(choice);
    return Boolean(by ?? choice);
  }
}
