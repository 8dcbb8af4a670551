import { panels } from "../../i18n/panels.ts";
import type { Phrase } from "../../i18n/phrase.ts";
import { BOX_COLUMNS, box } from "../draw/box.ts";
import { drawChoices } from "../draw/choices.ts";
import { Editor } from "../input/editor.ts";
import { drawEditor } from "../input/editor-view.ts";
import { type Key, scrollOf } from "../input/keys.ts";
import { clean, wrap } from "../text/lines.ts";
import { cyan, dim } from "../text/style.ts";
import type { Done, Drawing, Panel } from "./panel.ts";

export interface Choice<Value> {
  label: string;
  note?: string;
  value: Value;
  /** One key press that chooses it. */
  key?: string;
}

export interface Question<Value> {
  title: string;
  /** Shown above the choices. */
  text?: string;
  choices: Choice<Value>[];
  selected?: number;
  /** Typing narrows the list. */
  filtered?: boolean;
  /** Offers what was typed as a choice of its own. */
  other?(typed: string): Choice<Value>;
}

const MOST_SHOWN = 12;

export class Picker<Value> implements Panel {
  readonly place = "input";
  readonly #filter = new Editor();
  #selected: number;
  #scrolled = 0;
  #textOverflows = false;

  constructor(
    private readonly question: Question<Value>,
    private readonly done: Done<Value>,
  ) {
    this.#selected = Math.max(0, question.selected ?? 0);
  }

  get hint(): Phrase {
    if (this.#textOverflows) return panels.pickAndScroll;
    return this.question.filtered ? panels.pickOrType : panels.pick;
  }

  get #choices(): Choice<Value>[] {
    const { choices, other } = this.question;
    const typed = this.#filter.text.trim();
    const fitting = choices.filter(({ label, note }) =>
      `${label} ${note ?? ""}`.toLowerCase().includes(typed.toLowerCase()),
    );
    return typed && other && !fitting.some(({ label }) => label === typed) ? [...fitting, other(typed)] : fitting;
  }

  press(key: Key): void {
    const choices = this.#choices;
    const shortcut = key.name === "text" && choices.find((choice) => choice.key === key.text.toLowerCase());
    const scroll = scrollOf(key, MOST_SHOWN);
    const by = { up: -1, "ctrl+p": -1, down: 1, "ctrl+n": 1, tab: 1 }[key.name];
    if (key.name === "escape") this.done(undefined);
    else if (shortcut) this.done(shortcut.value);
    else if (key.name === "enter" && choices.length > 0) this.done(choices[this.#selected]?.value);
    else if (by) this.#selected = (this.#selected + by + choices.length) % Math.max(1, choices.length);
    else if (scroll && this.#textOverflows) this.#scrolled += Math.sign(scroll) * 3;
    else if (scroll) this.#selected = Math.max(0, Math.min(this.#selected + scroll, choices.length - 1));
    else if (this.question.filtered && this.#filter.press(key)) this.#selected = 0;
  }

  draw(columns: number, height: number): Drawing {
    const { title, text, filtered } = this.question;
    const choices = this.#choices;
    const inner = columns - BOX_COLUMNS;
    const room = height - 2 - (filtered ? 1 : 0);
    const all = text ? [...wrap(clean(text), inner), ""] : [];
    const list = drawChoices(
      choices,
      this.#selected,
      inner,
      Math.min(MOST_SHOWN, Math.max(room - all.length, Math.ceil(room / 2))),
    );
    const textRoom = Math.max(0, room - list.length);
    this.#textOverflows = all.length - 1 > textRoom;
    this.#scrolled = Math.max(0, Math.min(this.#scrolled, all.length - textRoom));
    const above = all.slice(this.#scrolled, this.#scrolled + textRoom);
    const below = all.length - 1 - this.#scrolled - textRoom;
    if (below > 0 && textRoom > 1) above[textRoom - 1] = dim(`↓ +${below + 1}  PgDn`);
    const filter = drawEditor(this.#filter, inner - 2, 1);
    const position = list.length < choices.length ? dim(`${this.#selected + 1}/${choices.length}`) : "";
    return {
      lines: box(
        clean(title),
        [...above, ...(filtered ? [`${dim("/")} ${filter.lines[0]}`] : []), ...list],
        columns,
        cyan,
        position,
      ),
      cursor: filtered ? { x: filter.cursor.x + 4, y: above.length + 1 } : undefined,
    };
  }
}
