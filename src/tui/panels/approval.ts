import { consent } from "../../i18n/consent.ts";
import { panels } from "../../i18n/panels.ts";
import type { Language } from "../../i18n/phrase.ts";
import type { Card, Choice } from "../../views/card.ts";
import { readDiff } from "../../views/diff.ts";
import { BOX_COLUMNS, box } from "../draw/box.ts";
import { drawDiffLine } from "../draw/diff.ts";
import { type Key, scrollOf } from "../input/keys.ts";
import { clean, hang, pack, wrap } from "../text/lines.ts";
import { bold, dim, green, inverse, type Paint, plain, red, yellow } from "../text/style.ts";
import width from "../text/width.ts";

/** A card takes no key until it has been shown, and the keyboard still, for this long. */
const STILL_MS = 400;

/** The card that asks for consent. Typing ahead and pasting can never answer it. */
export class ApprovalCard {
  /** The user pressed Tab, so keys come here although the input holds a draft. */
  focused = false;
  #selected: number;
  #stillSince?: number;
  #body = { columns: 0, lines: [] as string[] };
  #scrolled = 0;
  #room = Infinity;

  constructor(
    private readonly card: Card,
    private readonly language: Language,
    private readonly done: (choice: Choice) => void,
  ) {
    this.#selected = card.choices.findIndex(({ key }) => key === card.preferred);
  }

  /** Called while something else has the screen or the keys. */
  hide(): void {
    this.#stillSince = undefined;
  }

  /** False if the key is not the card's. */
  press(key: Key, hasDraft: boolean): boolean {
    const scroll = scrollOf(key, this.#room);
    if (scroll) {
      this.#scrolled += scroll;
      return this.#body.lines.length > this.#room;
    }
    if (key.name === "tab" && hasDraft) {
      this.focused = !this.focused;
      return true;
    }
    const still = this.#stillSince !== undefined && performance.now() - this.#stillSince >= STILL_MS;
    if (still && !key.burst && (this.focused || !hasDraft) && this.#take(key)) return true;
    this.#stillSince &&= performance.now();
    if (key.text) this.focused = false;
    // An early arrow or Enter does nothing, rather than recall or send a message.
    return !hasDraft && ["up", "down", "enter"].includes(key.name);
  }

  draw(columns: number, height: number, hasDraft: boolean): string[] {
    const { language } = this;
    const inner = columns - BOX_COLUMNS;
    this.#stillSince ??= performance.now();
    if (this.#body.columns !== inner) this.#body = { columns: inner, lines: this.#drawBody(inner) };
    const { lines } = this.#body;
    const choices =
      hasDraft && !this.focused ? wrap(yellow(consent.tabToAnswer[language]), inner) : this.#drawChoices(inner);
    const gap = lines.length + choices.length + 3 <= height ? [""] : [];
    this.#room = Math.max(1, height - 2 - choices.length);
    this.#scrolled = Math.max(0, Math.min(this.#scrolled, lines.length - this.#room));
    const below = lines.length - this.#room - this.#scrolled;
    const unseen = lines.length > this.#room ? yellow(bold(panels.outOfView(this.#scrolled, below)[language])) : "";
    const shown = lines.slice(this.#scrolled, this.#scrolled + this.#room);
    return box(this.card.question, [...shown, ...gap, ...choices], columns, this.card.risky ? red : yellow, unseen);
  }

  #take({ name, text }: Key): boolean {
    const { length } = this.card.choices;
    const by = { left: -1, up: -1, right: 1, down: 1, tab: 1 }[name];
    const choice =
      name === "enter"
        ? this.card.choices[this.#selected]
        : this.card.choices.find(({ key }) => key === text.normalize("NFKC").toLowerCase());
    if (by) this.#selected = (this.#selected + by + length) % length;
    // Nothing is given unseen, so the key first turns the pages.
    else if (choice?.reaches && this.#scrolled + this.#room < this.#body.lines.length) this.#scrolled += this.#room;
    else if (choice) this.done(choice);
    return Boolean(by ?? choice);
  }

  #drawBody(columns: number): string[] {
    const { subject, verdicts, diff, later, notes } = this.card;
    const changes = readDiff(diff ?? "").slice(1);
    const widest = Math.max(0, ...verdicts.map(({ text }) => width(clean(text))).filter((size) => size < columns / 2));
    return [
      ...wrap(bold(clean(subject)), columns),
      ...verdicts.flatMap((verdict) => {
        const { text, why } = verdict;
        const { mark, paint } = lookOf(verdict);
        const part = text && clean(text) + " ".repeat(Math.max(0, widest - width(clean(text))) + 2);
        return hang(`${paint(mark)} `, part + paint(clean(why)), columns);
      }),
      ...changes.flatMap((_, i) => drawDiffLine(changes, i, columns)),
      ...later.flatMap((line, i) =>
        i === 0 ? [dim(line)] : hang(`${yellow(String(i + 1))} `, bold(clean(line)), columns),
      ),
      ...notes.flatMap((note) => wrap(dim(clean(note)), columns)),
    ];
  }

  #drawChoices(columns: number): string[] {
    const labels = this.card.choices.map(({ key, label }, i) =>
      (i === this.#selected ? inverse : plain)(` ${bold(key)} ${label} `),
    );
    return pack(labels, " ", columns);
  }
}

function lookOf({ action, risky }: Card["verdicts"][number]): { mark: string; paint: Paint } {
  if (risky) return { mark: "!", paint: red };
  return action === "allow" ? { mark: "✓", paint: green } : { mark: "?", paint: yellow };
}
