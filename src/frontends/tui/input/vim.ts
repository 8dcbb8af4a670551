import { type Editor, lineEnd, lineStart } from "./editor.ts";
import type { Key } from "./keys.ts";
import { findMotion, findTextObject, type Span, stepLeft, stepRight } from "./vim-motions.ts";

interface Snapshot {
  text: string;
  caret: number;
}

const MAX_UNDO_STEPS = 100;
const MAX_COUNT = 999;
/** Matches a Vim command: a count, an operator, a second count, and a motion or command. */
const COMMAND = /^([1-9]\d*)?([dcy]?)([1-9]\d*)?(.*)$/su;
const SHORTHANDS = new Map(Object.entries({ x: "dl", X: "dh", D: "d$", C: "c$", s: "cl", S: "cc", Y: "yy" }));

/** Vim's normal mode for an editor. In insert mode, the editor's usual keys apply. */
export class Vim {
  isNormal = false;
  /** The keys of a command that is not complete yet. */
  #pending = "";
  #register = { text: "", isLines: false };
  #undos: Snapshot[] = [];
  #redos: Snapshot[] = [];

  /** `moveOrRecall` does what Up and Down do. */
  constructor(
    private readonly editor: Editor,
    private readonly moveOrRecall: (by: number) => void,
  ) {}

  /** Each new message starts in insert mode. */
  reset(): void {
    this.isNormal = false;
    this.#pending = "";
    this.#undos = [];
    this.#redos = [];
  }

  /** Handles a key in Vim mode. Returns false if the key should get its usual meaning instead. */
  press(key: Key): boolean {
    const { editor } = this;
    if (key.name === "escape") {
      // With nothing to edit or to cancel, Esc still interrupts at once.
      const isTaken = this.#pending !== "" || (!this.isNormal && editor.text !== "");
      if (!this.isNormal) editor.caret = stepLeft(editor, editor.caret);
      this.isNormal = true;
      this.#pending = "";
      return isTaken;
    }
    if (!this.isNormal) return false;
    if (editor.text === "" && /^[/!@]/.test(key.text)) {
      this.isNormal = false;
      return false;
    }
    if (key.name === "ctrl+r" && this.#redos.length > 0) this.#restore(this.#redos, this.#undos);
    else if (key.name === "backspace") this.#type("h");
    else if (key.name === "text") for (const character of key.text) this.#type(character);
    else return false;
    return true;
  }

  #type(character: string): void {
    const { editor } = this;
    if (!this.isNormal) {
      editor.insert(character);
      return;
    }
    const before = { text: editor.text, caret: editor.caret };
    const typed = this.#pending + character;
    const [, first = "1", operator = "", second = "1", name = ""] = COMMAND.exec(typed) ?? [];
    const isIncomplete = /^[fFtTgr]?$/.test(name) || (operator !== "" && /^[ia]$/.test(name));
    this.#pending = isIncomplete ? typed : "";
    if (isIncomplete) return;
    const count = Math.min(Number(first) * Number(second), MAX_COUNT);
    const [shortOperator, shortMotion = ""] = SHORTHANDS.get(name) ?? "";
    if (operator) this.#operate(operator, name, count);
    else if (shortOperator) this.#operate(shortOperator, shortMotion, count);
    else this.#run(name, count);
    if (!/^[ujk]$/.test(operator + name) && (editor.text !== before.text || !this.isNormal)) {
      this.#undos = [...this.#undos.slice(-MAX_UNDO_STEPS), before];
      this.#redos = [];
    }
    // In normal mode the caret is on a character, and never after the last one.
    if (this.isNormal && editor.caret === lineEnd(editor, editor.caret)) editor.caret = stepLeft(editor, editor.caret);
  }

  #run(name: string, count: number): void {
    const { editor } = this;
    const { caret } = editor;
    if (name === "u") this.#restore(this.#undos, this.#redos);
    else if (name === "j" || name === "k") for (let i = 0; i < count; i++) this.moveOrRecall(name === "j" ? 1 : -1);
    else if (name === "p" || name === "P") this.#put(name === "p", count);
    else if (/^[iaIAoO]$/.test(name)) this.#startInserting(name);
    else if (name.startsWith("r") && caret < lineEnd(editor, caret)) {
      editor.replace(caret, stepRight(editor, caret), name.slice(1));
      editor.caret = caret;
    } else editor.caret = findMotion(editor, name, count)?.to ?? caret;
  }

  #startInserting(name: string): void {
    const { editor } = this;
    const motion = { a: "l", A: "$", o: "$", I: "^", O: "0" }[name] ?? "";
    editor.caret = findMotion(editor, motion, 1)?.to ?? editor.caret;
    if (name === "o" || name === "O") editor.insert("\n");
    if (name === "O") editor.caret--;
    this.isNormal = false;
  }

  #operate(operator: string, name: string, count: number): void {
    const { editor } = this;
    const span = this.#findSpan(operator, name, count);
    if (!span) return;
    const { from, to, isLines = false } = span;
    if (to > from || isLines) this.#register = { text: editor.text.slice(from, to), isLines };
    if (operator === "y") {
      if (!isLines) editor.caret = from;
    } else if (operator === "d" && isLines) {
      editor.replace(to === editor.text.length ? Math.max(0, from - 1) : from, to + 1, "");
      editor.caret = lineStart(editor, editor.caret);
    } else {
      editor.replace(from, to, "");
    }
    this.isNormal = operator !== "c";
  }

  #findSpan(operator: string, name: string, count: number): Span | undefined {
    const { editor } = this;
    const { caret, text } = editor;
    if (/^[ia]./.test(name)) return findTextObject(editor, name);
    // As in Vim, `cw` keeps the space after the word.
    const keepsSpace = operator === "c" && /^[wW]$/.test(name) && /\S/.test(text.charAt(caret));
    const motion = name === operator ? findMotion(editor, "j", count - 1) : findMotion(editor, name, count);
    if (!motion) return undefined;
    const from = Math.min(caret, motion.to);
    const to = Math.max(caret, motion.to);
    if (motion.isLines) return { from: lineStart(editor, from), to: lineEnd(editor, to), isLines: true };
    if (motion.isInclusive) return { from, to: stepRight(editor, to) };
    const covered = text.slice(from, to);
    if (keepsSpace) return { from, to: from + covered.trimEnd().length };
    return { from, to: /^[wW]$/.test(name) ? from + covered.replace(/\n\s*$/, "").length : to };
  }

  #put(isAfter: boolean, count: number): void {
    const { editor } = this;
    const { text, isLines } = this.#register;
    if (isLines) {
      const at = (isAfter ? lineEnd : lineStart)(editor, editor.caret);
      editor.replace(at, at, (isAfter ? `\n${text}` : `${text}\n`).repeat(count));
      editor.caret = isAfter ? at + 1 : at;
    } else if (text) {
      if (isAfter) editor.caret = stepRight(editor, editor.caret);
      editor.insert(text.repeat(count));
      editor.caret = stepLeft(editor, editor.caret);
    }
  }

  #restore(from: Snapshot[], to: Snapshot[]): void {
    const { editor } = this;
    const snapshot = from.pop();
    if (!snapshot) return;
    to.push({ text: editor.text, caret: editor.caret });
    Object.assign(editor, snapshot);
  }
}
