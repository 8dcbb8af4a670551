import type { Card } from "../../../views/card.ts";
import type { Choice } from "../../../views/card-choices.ts";
import { drawCardBody } from "../draw/card.ts";
import { type Key, scrollOf } from "../input/keys.ts";
import type { LazyLine } from "../text/lines.ts";
import { DrawCache } from "./draw-cache.ts";
import { LineWindow, type VisibleLines } from "./line-window.ts";

/** An approval card ignores its answer keys until it has been visible, with no key pressed, for this long. */
export const KEY_DELAY_MS = 400;

/** The state of an approval card. Typing ahead and pasting can never answer it. */
export class Approval {
  /** The user pressed Tab, so the card gets the keys even though the input box has a draft. */
  focused = false;
  selected: number;
  #stillSince?: number;
  /** The version of the card that is not shown now: with or without its explanations. */
  #otherForm?: Card;
  readonly #body = new DrawCache<LazyLine[]>();
  readonly #window = new LineWindow();

  constructor(
    public card: Card,
    private readonly done: (choice: Choice) => void,
    whole = card,
  ) {
    const isShortened = whole.hints.length + whole.verdicts.length > card.hints.length + card.verdicts.length;
    if (isShortened) this.#otherForm = whole;
    this.selected = card.choices.findIndex(({ key }) => key === card.preferred);
  }

  get canExplain(): boolean {
    return this.#otherForm !== undefined;
  }

  /** Marks the card as not visible. Called while something else covers it or has keyboard focus. */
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
    // Ignore an arrow key or Enter that comes too early. Otherwise the input box would recall or send a message.
    return !hasDraft && ["up", "down", "enter"].includes(key.name);
  }

  /** Returns the visible lines, and how many are hidden above and below. From now on the card counts as seen. */
  show(columns: number, room: number): VisibleLines {
    this.#stillSince ??= performance.now();
    const lines = this.#body.get([this.card, columns], () => drawCardBody(this.card, columns));
    return this.#window.show(lines, room);
  }

  #take({ name, text }: Key): boolean {
    const other = this.#otherForm;
    if (other && text.normalize("NFKC") === "?") {
      this.#otherForm = this.card;
      this.card = other;
      return true;
    }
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
