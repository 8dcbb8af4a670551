import { printable } from "../../../util/text.ts";
import { graphemes } from "../text/lines.ts";
import type { Key } from "./keys.ts";

/** How many characters a cursor movement examines. No word or grapheme is longer. */
const MAX_LOOKAHEAD = 200;
/**
 * Tab does not expand a paste longer than this, because the input box lays out the caret's whole line on every key. The
 * user can edit such a paste in an external editor.
 */
const MAX_UNFOLDED_LENGTH = 50_000;

/** Matches what may be the label of a paste or an image. */
export const CHIP = /(\[[^[\]]+\])/g;

export const lineStart = ({ text }: Editor, at: number): number => text.slice(0, at).lastIndexOf("\n") + 1;

export const lineEnd = ({ text }: Editor, at: number): number =>
  text.includes("\n", at) ? text.indexOf("\n", at) : text.length;

/** A text with a caret, edited by readline's keys. */
export class Editor {
  text = "";
  caret = 0;
  /**
   * Maps each label in the text to the long paste that it stands for, or to "" for an image. The caret skips a label,
   * and deletes it whole.
   */
  readonly chips = new Map<string, string>();
  /** The width at the last draw, which is needed to move up and down by rows. */
  columns = 80;
  #killed = "";

  /** The typed text and the long pastes, alternating. Each paste is shown as a short label. */
  get parts(): string[] {
    const parts = [""];
    for (const piece of this.text.split(CHIP)) {
      const pasted = this.chips.get(piece);
      if (pasted) parts.push(pasted, "");
      else parts[parts.length - 1] += piece;
    }
    return parts;
  }

  get value(): string {
    return this.parts.join("");
  }

  /** The collapsed paste that is next to the caret, if there is one. */
  get pasteAtCaret(): { from: number; to: number; text: string } | undefined {
    for (const [label, text] of this.chips) {
      const from = this.text.lastIndexOf(label, this.caret);
      const to = from + label.length;
      if (text && text.length <= MAX_UNFOLDED_LENGTH && from >= 0 && this.caret <= to) return { from, to, text };
    }
    return undefined;
  }

  set(text: string): void {
    this.text = text;
    this.caret = text.length;
  }

  insert(text: string): void {
    this.replace(this.caret, this.caret, text);
  }

  replace(from: number, to: number, text: string): void {
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
    this.caret = from + text.length;
  }

  /** Handles an editing key. Returns false for any other key. */
  press({ name, text }: Key): boolean {
    const move = this.findTarget(name);
    const kill = this.findTarget(DELETE_KEYS[name] ?? "");
    if (name === "text" || name === "paste") this.insert(printable(text));
    else if (["ctrl+j", "shift+enter", "alt+enter"].includes(name)) this.insert("\n");
    else if (name === "ctrl+y") this.insert(this.#killed);
    else if (move !== undefined) this.caret = move;
    else if (kill === undefined) return false;
    else {
      const from = Math.min(kill, this.caret);
      const to = Math.max(kill, this.caret);
      if (!["left", "right"].includes(DELETE_KEYS[name] ?? "") && to > from) this.#killed = this.text.slice(from, to);
      this.replace(from, to, "");
    }
    return true;
  }

  /** Returns the offset in the text to which a movement would take the caret. */
  findTarget(movement: string, caret = this.caret): number | undefined {
    const { text } = this;
    const before = text.slice(Math.max(0, caret - MAX_LOOKAHEAD), caret);
    const after = text.slice(caret, caret + MAX_LOOKAHEAD);
    const chips = [...this.chips.keys()];
    const back = (length = 0): number => caret - (chips.find((chip) => before.endsWith(chip))?.length ?? length);
    const on = (length = 0): number => caret + (chips.find((chip) => after.startsWith(chip))?.length ?? length);
    switch (ALIASES[movement] ?? movement) {
      case "left":
        return back(graphemes(before).at(-1)?.length);
      case "right":
        return on(graphemes(after)[0]?.length);
      case "alt+left":
        return back(before.length - (listWords(before).at(-1)?.index ?? 0));
      case "alt+right": {
        const word = listWords(after)[0];
        return on(word ? word.index + word.segment.length : after.length);
      }
      case "blank":
        return back(/\S*\s*$/.exec(before)?.[0].length);
      case "home":
        return lineStart(this, caret);
      case "end":
        return lineEnd(this, caret);
      case "rest":
        return text[caret] === "\n" ? caret + 1 : lineEnd(this, caret);
      default:
        return undefined;
    }
  }
}

function listWords(text: string): Intl.SegmentData[] {
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text);
  return [...segments].filter(({ isWordLike }) => isWordLike);
}

const ALIASES: Record<string, string> = {
  "ctrl+b": "left",
  "ctrl+f": "right",
  "ctrl+a": "home",
  "ctrl+e": "end",
  "alt+b": "alt+left",
  "alt+f": "alt+right",
  "ctrl+left": "alt+left",
  "ctrl+right": "alt+right",
};

/** Maps each delete key to the movement whose range it deletes. */
const DELETE_KEYS: Record<string, string> = {
  backspace: "left",
  "shift+backspace": "left",
  "ctrl+h": "left",
  delete: "right",
  "ctrl+d": "right",
  "ctrl+w": "blank",
  "alt+backspace": "alt+left",
  "ctrl+backspace": "alt+left",
  "alt+d": "alt+right",
  "ctrl+u": "home",
  "ctrl+k": "rest",
};
