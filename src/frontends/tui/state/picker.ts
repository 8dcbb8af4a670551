import type { Choice, Question } from "../../../session/commands/prompter.ts";
import type { Phrase } from "../../../util/phrase.ts";
import { Editor } from "../input/editor.ts";
import { type Key, scrollOf } from "../input/keys.ts";
import { texts } from "../texts.ts";
import { LineWindow } from "./line-window.ts";
import { type Done, type Panel, withEscape } from "./panel.ts";

export const MAX_SHOWN = 12;

export class Picker<Value> implements Panel {
  readonly place = "input";
  readonly filter = new Editor();
  selected: number;
  /** The window on the text above the choices. */
  readonly textWindow = new LineWindow();

  constructor(
    readonly question: Question<Value>,
    private readonly done: Done<Value>,
  ) {
    this.selected = Math.max(0, question.selected ?? 0);
  }

  get hint(): Phrase {
    const keys = this.question.filtered ? texts.pickOrType : texts.pick;
    return withEscape(this.textWindow.overflows ? texts.pickAndScroll : keys, this.question);
  }

  get choices(): Choice<Value>[] {
    const { choices, other } = this.question;
    const typed = this.filter.text.trim();
    const wanted = typed.toLowerCase();
    const fits = ({ label, note = "" }: Choice<Value>): boolean => `${label} ${note}`.toLowerCase().includes(wanted);
    const fitting = typed ? choices.filter(fits) : choices;
    return typed && other && !fitting.some(({ label }) => label === typed) ? [...fitting, other(typed)] : fitting;
  }

  press(key: Key): void {
    const choices = this.choices;
    const shortcut = key.name === "text" && choices.find((choice) => choice.key === key.text.toLowerCase());
    const scroll = scrollOf(key, MAX_SHOWN);
    const by = { up: -1, "ctrl+p": -1, down: 1, "ctrl+n": 1, "ctrl+r": 1, tab: 1 }[key.name];
    if (key.name === "escape") this.done(undefined);
    else if (shortcut) this.done(shortcut.value);
    else if (key.name === "enter" && choices.length > 0) this.done(choices[this.selected]?.value);
    else if (by) this.selected = (this.selected + by + choices.length) % Math.max(1, choices.length);
    else if (scroll && this.textWindow.overflows) this.textWindow.scroll(Math.sign(scroll) * 3);
    else if (scroll) this.selected = Math.max(0, Math.min(this.selected + scroll, choices.length - 1));
    else if (this.question.filtered && this.filter.press(key)) this.selected = 0;
  }
}
