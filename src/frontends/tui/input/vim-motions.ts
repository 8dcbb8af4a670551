import { CHIP, type Editor, lineEnd, lineStart } from "./editor.ts";

export interface Span {
  from: number;
  to: number;
  /** The range covers whole lines, without the last line break. */
  isLines?: boolean;
}

interface Motion {
  to: number;
  /** If true, an operator such as `d` also includes the character at `to`. */
  isInclusive?: boolean;
  isLines?: boolean;
}

const WORD = /[\p{L}\p{M}\p{N}_]+|[^\s\p{L}\p{M}\p{N}_]+/gu;
const PAIRS = ["()", "[]", "{}", "<>", '""', "''", "``"];

/**
 * Moves one character left within the line. A grapheme, or the label of a paste or an image, counts as one character.
 */
export const stepLeft = (editor: Editor, at: number): number =>
  Math.max(lineStart(editor, at), editor.findTarget("left", at) ?? at);

export const stepRight = (editor: Editor, at: number): number =>
  Math.min(lineEnd(editor, at), editor.findTarget("right", at) ?? at);

/**
 * Replaces each label of a paste or an image with one word of the same length, so that no motion ends inside a label.
 */
function maskChips({ text, chips }: Editor): string {
  return text.replace(CHIP, (label) => (chips.has(label) ? "\0".repeat(label.length) : label));
}

function listWords(editor: Editor, isBig: boolean): Span[] {
  const matches = maskChips(editor).matchAll(isBig ? /\S+/g : WORD);
  return Array.from(matches, ({ 0: word, index }) => ({ from: index, to: index + word.length }));
}

/**
 * Returns where a Vim motion such as `w`, `$` or `fx` leads, or undefined if the motion is unknown or finds nothing.
 */
export function findMotion(editor: Editor, name: string, count: number): Motion | undefined {
  const { text, caret } = editor;
  const repeat = (step: (editor: Editor, at: number) => number): number => {
    let at = caret;
    for (let i = 0; i < count; i++) at = step(editor, at);
    return at;
  };
  const start = lineStart(editor, caret);
  const end = lineEnd(editor, caret);
  if (name === "h") return { to: repeat(stepLeft) };
  if (name === "l" || name === " ") return { to: repeat(stepRight) };
  if (name === "0") return { to: start };
  if (name === "^") return { to: end - text.slice(start, end).trimStart().length };
  if (name === "$") return { to: end };
  if (name === "gg") return { to: 0, isLines: true };
  if (name === "G") return { to: lineStart(editor, text.length), isLines: true };
  if (name === "j") return { to: repeat((_, at) => Math.min(text.length, lineEnd(editor, at) + 1)), isLines: true };
  if (name === "k") return { to: repeat((_, at) => Math.max(0, lineStart(editor, at) - 1)), isLines: true };
  if (/^[wbe]$/i.test(name)) return findWord(editor, name, count);
  return /^[ft]./i.test(name) ? findCharacter(editor, name, count) : undefined;
}

function findWord(editor: Editor, name: string, count: number): Motion {
  const { text, caret } = editor;
  const words = listWords(editor, name === name.toUpperCase());
  const kind = name.toLowerCase();
  if (kind === "w") return { to: words.filter(({ from }) => from > caret)[count - 1]?.from ?? text.length };
  if (kind === "b") return { to: words.filter(({ from }) => from < caret).at(-count)?.from ?? 0 };
  const next = stepRight(editor, caret);
  const word = words.filter(({ to }) => to > next)[count - 1];
  return { to: stepLeft(editor, word?.to ?? text.length), isInclusive: true };
}

function findCharacter(editor: Editor, name: string, count: number): Motion | undefined {
  const text = maskChips(editor);
  const wanted = name.slice(1);
  const isForward = /^[ft]/.test(name);
  let at = editor.caret;
  for (let i = 0; i < count; i++) {
    at = isForward ? text.indexOf(wanted, at + 1) : text.slice(0, at).lastIndexOf(wanted);
    if (at < lineStart(editor, editor.caret) || at >= lineEnd(editor, editor.caret)) return undefined;
  }
  if (name.startsWith("t")) at = stepLeft(editor, at);
  if (name.startsWith("T")) at = stepRight(editor, at);
  return { to: at, isInclusive: isForward };
}

/** The range of a text object such as `iw`, `a(` or `i"`. */
export function findTextObject(editor: Editor, [scope, kind = ""]: string): Span | undefined {
  const { caret } = editor;
  const text = maskChips(editor);
  if (kind === "w" || kind === "W") {
    const word = listWords(editor, kind === "W").find(({ from, to }) => from <= caret && caret < to);
    if (!word || scope === "i") return word;
    const after = /^ */.exec(text.slice(word.to))?.[0].length ?? 0;
    const from = after > 0 ? word.from : text.slice(0, word.from).replace(/ +$/, "").length;
    return { from, to: word.to + after };
  }
  const [open, close] = PAIRS.find((pair) => pair.includes(kind)) ?? "";
  if (!open || !close) return undefined;
  const opened: number[] = [];
  for (let at = open === close ? lineStart(editor, caret) : 0; at < text.length; at++) {
    const from = text[at] === close ? opened.pop() : undefined;
    if (from === undefined && text[at] === open) opened.push(at);
    if (from === undefined || at < caret || (from > caret && open !== close)) continue;
    return scope === "i" ? { from: from + 1, to: at } : { from, to: at + 1 };
  }
  return undefined;
}
