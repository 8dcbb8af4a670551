import type { Attachment } from "../../../core/events.ts";
import { startsWithSlash } from "../../../session/commands/names.ts";
import type { Language } from "../../../util/phrase.ts";
import { countOf, printable } from "../../../util/text.ts";
import { texts } from "../texts.ts";
import type { Completion, Completions } from "./completions.ts";
import { droppedImages } from "./dropped.ts";
import { Editor } from "./editor.ts";
import { moveByRow } from "./editor-view.ts";
import type { InputHistory } from "./history.ts";
import type { Key } from "./keys.ts";
import { Vim } from "./vim.ts";

/** A message as it appeared in the input box. */
interface Message {
  /** The message's text, with each paste expanded in full. */
  text: string;
  /** Typed and pasted text, alternating. */
  parts: string[];
  images: Attachment[];
}

/** A paste larger than this is shown as a short label instead of its text. */
const PASTED = { lines: 8, characters: 1000 };
const RECALLED = { lines: 40, characters: 4000 };

/** The message that is being written: an editor with history, labels for long pastes, and a menu of completions. */
export class Draft {
  readonly editor = new Editor();
  /** The index of the selected menu item. */
  selected = 0;
  /** The attached images, keyed by the label that stands for each one in the text. */
  readonly #images = new Map<string, Attachment>();
  /** The text for which the user closed the menu. */
  #dismissed?: string;
  /** The message that an undo put back into the input box. This is cleared by the next key. */
  #returned?: string;
  #sent?: Message;
  readonly vim?: Vim;

  constructor(
    readonly history: InputHistory,
    private readonly completions: Completions,
    private readonly language: Language,
    usesVim = false,
  ) {
    if (usesVim) this.vim = new Vim(this.editor, (by) => this.#moveOrRecall(by));
  }

  get menu(): Completion[] {
    const isClosed = this.#dismissed === this.editor.text || this.history.recalling || this.vim?.isNormal;
    return isClosed ? [] : this.completions.for(this.editor);
  }

  get message(): Message {
    const { parts, text, value } = this.editor;
    return {
      text: value.trimEnd().replace(/^\s*\n/, ""),
      parts,
      images: [...this.#images.values()].filter(({ name }) => text.includes(`[${name}]`)),
    };
  }

  set(...parts: string[]): void {
    this.editor.set("");
    this.editor.chips.clear();
    for (const label of this.#images.keys()) this.editor.chips.set(label, "");
    for (const [i, part] of parts.entries()) this.#insert(part, i % 2 === 1 || isLong(part, RECALLED));
  }

  clearAfterSending(): void {
    this.#sent = this.message;
    this.vim?.reset();
    this.set();
  }

  /** If `text` is the last sent message, returns its typed and pasted parts, so that long pastes show as labels again. */
  partsOf(text: string): string[] | undefined {
    return this.#sent?.text === text ? this.#sent.parts : undefined;
  }

  /** Clears the input box. The Up key brings the text back, but the text is not saved to disk. */
  shelve(): void {
    this.history.remember(this.editor.parts);
    this.vim?.reset();
    this.set();
  }

  /**
   * Puts a message back into the input box, before any draft. Typing a slash next replaces it, so that the user can
   * type `/undo` again.
   */
  giveBack(parts: string[]): void {
    const [first = "", ...rest] = this.editor.parts;
    const hasDraft = this.editor.text !== "";
    const joint = [parts.at(-1), first].join(hasDraft && parts.join("") ? "\n" : "");
    this.set(...parts.slice(0, -1), joint, ...rest);
    this.#returned = hasDraft ? undefined : this.editor.text;
  }

  /** Moves the text and its images to an empty draft. */
  moveTo(other: Draft): void {
    for (const [label, image] of this.#images) other.#images.set(label, image);
    other.set(...this.editor.parts);
    this.set();
  }

  /** `image` is a `data:` URL. */
  addImage(image: string): void {
    const name = texts.imageChip(this.#images.size + 1)[this.language];
    this.#images.set(`[${name}]`, { name, image });
    this.editor.chips.set(`[${name}]`, "");
    this.editor.insert(`[${name}] `);
  }

  /** Returns false if the input box does not handle the key. It handles Enter only while completing a path. */
  press(key: Key): boolean {
    if (key.name === "text" && startsWithSlash(key.text) && this.editor.text === this.#returned) this.set();
    this.#returned = undefined;
    const { editor, menu } = this;
    const by = { up: -1, "ctrl+p": -1, down: 1, "ctrl+n": 1 }[key.name];
    const choice = menu[this.selected];
    const paste = key.name === "tab" && editor.pasteAtCaret;
    if (this.#pressInVim(key)) return true;
    if (paste && !choice) editor.replace(paste.from, paste.to, paste.text);
    else if (by && choice) this.selected = (this.selected + by + menu.length) % menu.length;
    else if (by) this.#moveOrRecall(by);
    else if (choice && key.name === "escape") this.#dismissed = editor.text;
    else if (choice && (key.name === "tab" || key.name === "enter")) return this.#complete(choice, key);
    else {
      const before = editor.text;
      if (key.name === "paste" || (key.name === "text" && key.burst)) this.#paste(printable(key.text));
      else if (!editor.press(key)) return false;
      if (editor.text !== before) this.history.leave();
      this.selected = 0;
    }
    return true;
  }

  #pressInVim(key: Key): boolean {
    const before = this.editor.text;
    const isTaken = this.vim?.press(key) ?? false;
    if (this.editor.text !== before && !/^[jk]+$/.test(key.text)) this.history.leave();
    return isTaken;
  }

  #complete({ from, text }: Completion, key: Key): boolean {
    const { editor } = this;
    const isFolderChosen = key.name === "enter" && /^@\S*\/$/.test(editor.text.slice(from, editor.caret));
    if (isFolderChosen && this.selected === 0) return false;
    const typedWhole = editor.text.slice(from, editor.caret) === text.trimEnd();
    editor.replace(from, text.startsWith("/") ? editor.text.length : editor.caret, text);
    this.selected = 0;
    return key.name === "tab" || !(typedWhole || text.startsWith("/"));
  }

  #moveOrRecall(by: number): void {
    if (moveByRow(this.editor, by)) return;
    const entry = this.history.step(-by, this.editor.parts);
    if (entry) this.set(...entry);
  }

  #paste(text: string): void {
    const { editor } = this;
    const before = editor.text.slice(0, editor.caret);
    const images = before.startsWith("!") || startsWithSlash(before) ? [] : droppedImages(text);
    const mentions = images.map((path) => `@"${path}" `).join("");
    // Remove an `@` that the user typed just before dropping the file, because the inserted mention has its own.
    const kept = before.replace(/(?<![\w.])@["']?$/, "");
    if (mentions) editor.replace(kept.length, editor.caret, (/\S$/.test(kept) ? " " : "") + mentions);
    else this.#insert(text, isLong(text, PASTED));
  }

  #insert(text: string, asChip: boolean): void {
    const { editor } = this;
    const number = editor.chips.size - this.#images.size + 1;
    const label = `[${texts.chip(number, linesIn(text), text.length)[this.language]}]`;
    if (asChip) editor.chips.set(label, text);
    editor.insert(asChip ? label : text);
  }
}

const linesIn = (text: string): number => countOf("\n", text.trimEnd()) + 1;

const isLong = (text: string, limit: typeof PASTED): boolean =>
  text.length > limit.characters || linesIn(text) > limit.lines;
