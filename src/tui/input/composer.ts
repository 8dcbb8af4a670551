import { printable } from "../../core/text.ts";
import { input } from "../../i18n/input.ts";
import type { Language } from "../../i18n/phrase.ts";
import { drawChoices } from "../draw/choices.ts";
import type { Drawing } from "../panels/panel.ts";
import { cut } from "../text/lines.ts";
import { bold, cyan, dim, yellow } from "../text/style.ts";
import type { Completion, Completions } from "./completions.ts";
import { Editor } from "./editor.ts";
import { drawEditor, moveByRow } from "./editor-view.ts";
import type { InputHistory } from "./history.ts";
import type { Key } from "./keys.ts";

/** Past these sizes a text folds to a chip. */
const PASTED = { lines: 8, characters: 1000 };
const RECALLED = { lines: 40, characters: 4000 };
const PROMPT_COLUMNS = 2;

/** The input: an editor with history, paste chips and a menu of completions. */
export class Composer {
  readonly editor = new Editor();
  #columns = 80;
  #selected = 0;
  /** The text for which the user closed the menu. */
  #dismissed?: string;
  /** The text that an undo gave back, until the next key. */
  #returned?: string;

  constructor(
    readonly history: InputHistory,
    private readonly completions: Completions,
    private readonly language: Language,
  ) {}

  get menu(): Completion[] {
    return this.#dismissed === this.editor.text || this.history.recalling ? [] : this.completions.for(this.editor);
  }

  set(text: string): void {
    this.editor.set("");
    this.editor.chips.clear();
    this.#insert(text, RECALLED);
  }

  /** Clears the input. Up brings the text back, but it is not stored. */
  shelve(): void {
    this.history.remember(this.editor.value);
    this.set("");
  }

  /** Puts a message back, ahead of any draft. A slash typed next replaces it, so that `/undo` can follow `/undo`. */
  giveBack(message: string): void {
    const draft = this.editor.value;
    this.set([message, draft].filter(Boolean).join("\n"));
    this.#returned = draft ? undefined : this.editor.text;
  }

  /** False if the key is not the input's. Enter is the input's only while it completes a path. */
  press(key: Key): boolean {
    if (key.name === "text" && key.text.startsWith("/") && this.editor.text === this.#returned) this.set("");
    this.#returned = undefined;
    const { editor, menu } = this;
    const by = { up: -1, "ctrl+p": -1, down: 1, "ctrl+n": 1 }[key.name];
    const choice = menu[this.#selected];
    if (by && choice) this.#selected = (this.#selected + by + menu.length) % menu.length;
    else if (by) this.#moveOrRecall(by);
    else if (choice && key.name === "escape") this.#dismissed = editor.text;
    else if (choice && (key.name === "tab" || key.name === "enter")) {
      const typedWhole = editor.text.slice(choice.from, editor.caret) === choice.text.trimEnd();
      editor.replace(choice.from, choice.text.startsWith("/") ? editor.text.length : editor.caret, choice.text);
      this.#selected = 0;
      return key.name === "tab" || !(typedWhole || choice.text.startsWith("/"));
    } else {
      const before = editor.text;
      if (key.name === "paste") this.#insert(printable(key.text), PASTED);
      else if (!editor.press(key)) return false;
      if (editor.text !== before) this.history.leave();
      this.#selected = 0;
    }
    return true;
  }

  draw(columns: number, height: number): Required<Drawing> {
    const { editor } = this;
    this.#columns = columns - PROMPT_COLUMNS;
    const { lines, cursor } = drawEditor(editor, this.#columns, height);
    const prompt = (editor.text.startsWith("!") ? yellow : cyan)(bold("› "));
    const shown = editor.text ? lines : [cut(dim(input.placeholder[this.language]), this.#columns)];
    return {
      lines: shown.map((line, i) => (i === 0 ? prompt : "  ") + line),
      cursor: { x: cursor.x + PROMPT_COLUMNS, y: cursor.y },
    };
  }

  drawMenu(columns: number, height: number): string[] {
    return drawChoices(this.menu, this.#selected, columns, height);
  }

  #moveOrRecall(by: number): void {
    if (moveByRow(this.editor, by, this.#columns)) return;
    const entry = this.history.step(-by, this.editor.value);
    if (entry !== undefined) this.set(entry);
  }

  #insert(text: string, limit: typeof PASTED): void {
    const { editor } = this;
    const lines = text.trimEnd().split("\n").length;
    const long = lines > limit.lines || text.length > limit.characters;
    const label = `[${input.chip(editor.chips.size + 1, lines, text.length)[this.language]}]`;
    if (long) editor.chips.set(label, text);
    editor.insert(long ? label : text);
  }
}
