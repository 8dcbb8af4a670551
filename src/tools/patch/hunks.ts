import { messageOf } from "../../util/text.ts";
import { BOM, usualLineEnd } from "../line-ends.ts";
import { explainMiss } from "../near-miss.ts";
import { replaceText } from "../replace.ts";
import { type Hunk, type HunkLine, PatchError } from "./parse.ts";

/** The ways to compare two lines, the strictest first. */
const COMPARISONS: ((line: string) => string)[] = [
  (line) => line.replace(/\r?\n$/, ""),
  (line) => line.trimEnd(),
  (line) => line.trim(),
];
const IGNORING_INDENT = 2;

interface Placed {
  hunk: Hunk;
  /** The lines that the hunk expects. */
  old: string[];
  start: number;
  /** An index into `COMPARISONS`. */
  level: number;
  /** The hunk's position is fixed by an `@@` line or by the end-of-file marker. */
  isAnchored: boolean;
}

/** The lines of a side of the hunk, without their signs. */
export const sideOf = ({ lines }: Hunk, sign: "+" | "-"): string[] =>
  lines.filter((line) => line.sign === sign || line.sign === " ").map(({ text }) => text);

/** Applies hunks in their order. Lines that they do not change keep their bytes. */
export function applyHunks(before: string, hunks: Hunk[], name: string): string {
  const mark = before.startsWith(BOM) ? BOM : "";
  const text = before.slice(mark.length);
  const lineEnd = usualLineEnd(text);
  const isOpenEnded = text !== "" && !text.endsWith("\n");
  const lines = text === "" ? [] : (isOpenEnded ? text + lineEnd : text).split(/(?<=\n)/);
  const pieces: string[] = [];
  let done = 0;
  for (const placed of placeHunks(new LineFinder(lines), hunks, name)) {
    const end = placed.start + placed.old.length;
    pieces.push(lines.slice(done, placed.start).join(""), rewrite(lines.slice(placed.start, end), placed, lineEnd));
    done = end;
  }
  const after = pieces.join("") + lines.slice(done).join("");
  return mark + (isOpenEnded ? after.replace(/\r?\n$/, "") : after);
}

function placeHunks(finder: LineFinder, hunks: Hunk[], name: string): Placed[] {
  const all: Placed[] = [];
  let from = 0;
  for (const [index, hunk] of hunks.entries()) {
    const placed = placeHunk(finder, hunk, from);
    if (!placed) throw new PatchError(`hunk ${index + 1} does not fit ${name}. ${explainMisfit(finder, hunk)}`);
    all.push(placed);
    from = placed.start + placed.old.length;
  }
  // Each hunk took the first position that matches. If it matches again before the next hunk, it is ambiguous.
  for (const [index, { old, start, level, isAnchored }] of all.entries()) {
    if (isAnchored) continue;
    const other = finder.find(old, start + 1, level, all[index + 1]?.start);
    if (other < 0) continue;
    throw new PatchError(
      `hunk ${index + 1} fits ${name} at line ${start + 1} and at line ${other + 1}. Add lines of context, or name the enclosing line after @@.`,
    );
  }
  return all;
}

function placeHunk(finder: LineFinder, hunk: Hunk, from: number): Placed | undefined {
  const old = sideOf(hunk, "-");
  const anchor = finder.findAnchors(hunk.anchors, from);
  const { length } = finder.lines;
  if (old.length === 0) {
    const appends = hunk.atEnd || hunk.anchors.length === 0;
    if (!appends && anchor < 0) return undefined;
    return { hunk, old, start: appends ? length : anchor + 1, level: 0, isAnchored: true };
  }
  const first = Math.max(from, anchor, hunk.atEnd ? length - old.length : 0);
  for (const level of COMPARISONS.keys()) {
    const start = finder.find(old, first, level);
    if (start >= 0) return { hunk, old, start, level, isAnchored: anchor >= 0 || hunk.atEnd === true };
  }
  return undefined;
}

function explainMisfit(finder: LineFinder, hunk: Hunk): string {
  const old = sideOf(hunk, "-");
  if (old.length === 0) return `No line is "${hunk.anchors.join('", then "')}".`;
  const found = finder.find(old, 0, IGNORING_INDENT);
  if (found < 0) return explainMiss(finder.lines.join(""), old.join("\n"));
  return `Its lines are at line ${found + 1}. Hunks must be in the file's order, must not overlap, and must follow their @@ line.`;
}

function rewrite(found: string[], { hunk, old, level }: Placed, lineEnd: string): string {
  const fresh = sideOf(hunk, "+");
  const changes = old.join("\n") !== fresh.join("\n");
  if (level === IGNORING_INDENT && fresh.length > 0 && changes) return reindented(found, old, fresh);
  let next = 0;
  const write = ({ sign, text }: HunkLine): string => {
    if (sign === "+") return text + lineEnd;
    const own = found[next++] as string;
    return sign === " " ? own : "";
  };
  return hunk.lines.map(write).join("");
}

/** The new lines take the file's own indentation, as in any other edit. */
function reindented(found: string[], old: string[], fresh: string[]): string {
  try {
    return replaceText(found.join(""), `${old.join("\n")}\n`, `${fresh.join("\n")}\n`, false).text;
  } catch (error) {
    throw new PatchError(`a hunk is indented differently from the file: ${messageOf(error)}`);
  }
}

class LineFinder {
  readonly #compared: string[][] = [];

  /** Each string in `lines` includes its line ending. */
  constructor(readonly lines: string[]) {}

  /** The index of the first occurrence of `wanted` between `from` and `end`, or -1. */
  find(wanted: string[], from: number, level: number, end = this.lines.length): number {
    const lines = this.#linesAt(level);
    const keys = wanted.map(COMPARISONS[level] as (line: string) => string);
    for (let start = from; start + keys.length <= end; start++)
      if (lines[start + keys.length - 1] === keys.at(-1) && keys.every((key, i) => lines[start + i] === key))
        return start;
    return -1;
  }

  /**
   * An anchor is the text after `@@` in a patch, such as `class Cart`. It matches a whole line or the start of one.
   * Finds each anchor below the previous one, and returns the line index of the last, or -1 if any is missing.
   */
  findAnchors(anchors: string[], from: number): number {
    let found = -1;
    for (const anchor of anchors) {
      const lines = this.#linesAt(IGNORING_INDENT);
      const first = Math.max(from, found + 1);
      found = lines.indexOf(anchor, first);
      if (found < 0) found = lines.findIndex((line, index) => index >= first && startsWithWords(line, anchor));
      if (found < 0) return -1;
    }
    return found;
  }

  #linesAt(level: number): string[] {
    this.#compared[level] ??= this.lines.map(COMPARISONS[level] as (line: string) => string);
    return this.#compared[level];
  }
}

/** Whether a line starts with these whole words. `def run` matches `def run(self):`, but not `def run_all(self):`. */
function startsWithWords(line: string, start: string): boolean {
  return line.startsWith(start) && !/^\w\w$/.test(line.slice(start.length - 1, start.length + 1));
}
