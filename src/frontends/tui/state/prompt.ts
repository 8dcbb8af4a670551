import type { TextQuestion } from "../../../session/commands/prompter.ts";
import type { Phrase } from "../../../util/phrase.ts";
import { Editor } from "../input/editor.ts";
import { moveByRow } from "../input/editor-view.ts";
import type { Key } from "../input/keys.ts";
import { texts } from "../texts.ts";
import { type Done, type Panel, withEscape } from "./panel.ts";

/** A panel that asks the user to type some text. */
export class Prompt implements Panel {
  readonly place = "input";
  readonly hint: Phrase;
  readonly editor = new Editor();

  constructor(
    readonly request: TextQuestion,
    private readonly done: Done<string>,
  ) {
    this.hint = withEscape(request.hidden ? texts.promptOneLine : texts.prompt, request);
    this.editor.set(request.initial ?? "");
  }

  press(key: Key): void {
    if (key.name === "escape") this.done(undefined);
    else if (key.name === "enter") this.done(this.editor.text.trim());
    else if (key.name === "up" || key.name === "down") moveByRow(this.editor, key.name === "up" ? -1 : 1);
    else this.editor.press(key);
  }
}
