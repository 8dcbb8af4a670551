import { isBinary } from "../../util/binary.ts";
import { linesOf, signedLines } from "./hunks.ts";

/** The lines from `start` up to `end` of the old text are replaced by `lines`. */
interface Edit {
  start: number;
  end: number;
  lines: string[];
}

const MAX_BYTES = 8 * 2 ** 20;

/**
 * Makes the change from `base` to `changed` in `target`, which is another version of `base`. Unlike in a three-way
 * merge, edits of neighbouring lines do not conflict. An edit that `target` already has is made once. Returns
 * undefined if the change replaces a line that `target` lacks, or lies between two such lines.
 */
export function transplant(base: Buffer, changed: Buffer, target: Buffer): Buffer | undefined {
  if (base.equals(target)) return changed;
  if (base.equals(changed) || changed.equals(target)) return target;
  if (![base, changed, target].every(isComparable)) return undefined;
  const baseLines = linesOf(base);
  const targetLines = linesOf(target);
  const alignment = new Alignment(baseLines, targetLines);
  const moved: Edit[] = [];
  for (const edit of listEdits(baseLines, linesOf(changed))) {
    if (alignment.hasEdit(edit)) continue;
    const start = alignment.locate(edit);
    if (start === undefined) return undefined;
    moved.push({ start, end: start + edit.end - edit.start, lines: edit.lines });
  }
  return applyEdits(targetLines, moved);
}

/**
 * Returns `changed` without the edits that have since been fully reverted in `current`. Edits are relative to `base`.
 */
export function dropRevertedEdits(base: Buffer, changed: Buffer, current: Buffer): Buffer {
  if (current.equals(base) || current.equals(changed)) return current;
  if (![base, changed, current].every(isComparable)) return changed;
  const baseLines = linesOf(base);
  const alignment = new Alignment(baseLines, linesOf(current));
  const isReverted = (edit: Edit): boolean =>
    alignment.locate(edit) !== undefined && (edit.end > edit.start || alignment.linesAround(edit).length === 0);
  const edits = listEdits(baseLines, linesOf(changed)).filter((edit) => !isReverted(edit));
  return applyEdits(baseLines, edits);
}

const isComparable = (bytes: Buffer): boolean => bytes.length <= MAX_BYTES && !isBinary(bytes);

function listEdits(before: string[], after: string[]): Edit[] {
  const edits: Edit[] = [];
  let position = 0;
  let open: Edit | undefined;
  for (const { sign, text } of signedLines(before, after)) {
    if (sign === " ") {
      open = undefined;
      position++;
      continue;
    }
    if (!open) {
      open = { start: position, end: position, lines: [] };
      edits.push(open);
    }
    if (sign === "+") open.lines.push(text);
    else open.end = ++position;
  }
  return edits;
}

function applyEdits(lines: string[], edits: Edit[]): Buffer {
  const parts: string[][] = [];
  let position = 0;
  for (const edit of edits) {
    parts.push(lines.slice(position, edit.start), edit.lines);
    position = Math.max(position, edit.end);
  }
  const all = [...parts, lines.slice(position)].flat();
  // A last line that had no line break may now be followed by another.
  const ended = all.map((line, i) => (line.endsWith("\n") || i === all.length - 1 ? line : `${line}\n`));
  return Buffer.from(ended.join(""), "latin1");
}

/** Maps the lines of one text to their positions in another version of that text. */
class Alignment {
  /** For each line of the base, its index in the other text, if it is there. */
  readonly #places: (number | undefined)[] = [];

  constructor(
    base: string[],
    private readonly other: string[],
  ) {
    let place = 0;
    for (const { sign } of signedLines(base, other)) {
      if (sign !== "+") this.#places.push(sign === " " ? place : undefined);
      if (sign !== "-") place++;
    }
  }

  /** Where an edit begins in the other text. Undefined if the lines that it needs are not there. */
  locate({ start, end }: Edit): number | undefined {
    if (start === end) {
      const previous = this.#placeOf(start - 1);
      return previous === undefined ? this.#placeOf(start) : previous + 1;
    }
    const first = this.#placeOf(start);
    if (first === undefined) return undefined;
    return this.#places.slice(start, end).every((place, i) => place === first + i) ? first : undefined;
  }

  hasEdit(edit: Edit): boolean {
    const around = this.linesAround(edit);
    const stillHasOldLines = edit.end > edit.start && this.locate(edit) !== undefined;
    // If other lines stand where the removed ones were, someone has replaced them, which is a different edit.
    if (edit.lines.length === 0) return around.length === 0;
    return !stillHasOldLines && `\n${around.join("")}`.includes(`\n${edit.lines.join("")}`);
  }

  /** The other text's lines between the nearest shared lines before and after an edit. */
  linesAround({ start, end }: Edit): string[] {
    let before = start - 1;
    let after = end;
    while (this.#placeOf(before) === undefined) before--;
    while (this.#placeOf(after) === undefined) after++;
    return this.other.slice((this.#placeOf(before) as number) + 1, this.#placeOf(after));
  }

  /**
   * Returns a base line's index in the other text. The start and the end of the text count as lines that both share.
   */
  #placeOf(index: number): number | undefined {
    if (index < 0) return -1;
    return index >= this.#places.length ? this.other.length : this.#places[index];
  }
}
