import { panels } from "../../i18n/panels.ts";
import type { Phrase } from "../../i18n/phrase.ts";
import { BOX_COLUMNS, box } from "../draw/box.ts";
import { Editor } from "../input/editor.ts";
import { drawEditor, moveByRow } from "../input/editor-view.ts";
import type { Key } from "../input/keys.ts";
import { cyan } from "../text/style.ts";
import type { Done, Drawing, Panel } from "./panel.ts";

export interface Request {
  title: string;
  initial?: string;
  /** Shows dots, for a key. */
  hidden?: boolean;
}

/** Asks for a text. */
export class Prompt implements Panel {
  readonly place = "input";
  readonly hint: Phrase;
  readonly #editor = new Editor();
  #columns = 80;

  constructor(
    private readonly request: Request,
    private readonly done: Done<string>,
  ) {
    this.hint = request.hidden ? panels.promptOneLine : panels.prompt;
    this.#editor.set(request.initial ?? "");
  }

  press(key: Key): void {
    if (key.name === "escape") this.done(undefined);
    else if (key.name === "enter") this.done(this.#editor.text.trim());
    else if (key.name === "up" || key.name === "down")
      moveByRow(this.#editor, key.name === "up" ? -1 : 1, this.#columns);
    else this.#editor.press(key);
  }

  draw(columns: number, height: number): Drawing {
    this.#columns = columns - BOX_COLUMNS;
    const { lines, cursor } = drawEditor(this.#editor, this.#columns, Math.max(1, height - 2), this.request.hidden);
    return { lines: box(this.request.title, lines, columns, cyan), cursor: { x: cursor.x + 2, y: cursor.y + 1 } };
  }
}
