import { isBinary } from "../../util/binary.ts";
import { linesOf, signedLines } from "./hunks.ts";

/** The lines from `start` up to `end` of the old text are replaced by `lines`. */
interface Edit {
  start: number;
  end: number;
  lines: string[];
}

/** The first and last line of a part of a text, counted from 1. */
export type LineRange = [first: number, last: number];

export interface Merged {
  /** Absent if there is a conflict. */
  bytes?: Buffer;
  /** The conflicting lines of the target. It is empty if a binary or oversized file is the cause. */
  conflicts: LineRange[];
}

export const MAX_MERGED_BYTES = 8 * 2 ** 20;

/**
 * Makes the change from `base` to `changed` in `target`, which is another version of `base`. An edit that `target`
 * already has is made once. Unlike in git's merge, edits of neighbouring lines do not conflict. Different edits of one
 * line do, and so do different insertions at one place, unless `keepsBothInsertions` is set.
 */
export function merge(base: Buffer, changed: Buffer, target: Buffer, keepsBothInsertions = false): Merged {
  if (base.equals(target)) return { bytes: changed, conflicts: [] };
  if (base.equals(changed) || changed.equals(target)) return { bytes: target, conflicts: [] };
  if (![base, changed, target].every(isComparable)) return { conflicts: [] };
  const baseLines = linesOf(base);
  const targetLines = linesOf(target);
  const alignment = new Alignment(baseLines, targetLines);
  const moved: Edit[] = [];
  const conflicts: LineRange[] = [];
  for (const edit of listEdits(baseLines, linesOf(changed))) {
    if (alignment.hasEdit(edit, keepsBothInsertions)) continue;
    const start = !keepsBothInsertions && alignment.hasOtherInsertion(edit) ? undefined : alignment.locate(edit);
    if (start !== undefined) moved.push({ start, end: start + edit.end - edit.start, lines: edit.lines });
    else addRange(conflicts, alignment.spanAround(edit), targetLines.length);
  }
  return conflicts.length > 0 ? { conflicts } : { bytes: applyEdits(targetLines, moved), conflicts };
}

/** A merge for telling apart two writers' lines in one file, where each may have inserted lines next to the other's. */
export function transplant(base: Buffer, changed: Buffer, target: Buffer): Buffer | undefined {
  return merge(base, changed, target, true).bytes;
}

/** An empty span, where lines were removed, is given as the line next to it. */
function addRange(ranges: LineRange[], [start, end]: [number, number], lineCount: number): void {
  const first = Math.max(1, Math.min(start + 1, lineCount));
  const previous = ranges.at(-1);
  if (previous && first <= previous[1]) previous[1] = Math.max(previous[1], end);
  else ranges.push([first, Math.max(first, end)]);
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

const isComparable = (bytes: Buffer): boolean => bytes.length <= MAX_MERGED_BYTES && !isBinary(bytes);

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

  /** Whether the other text has this edit too. With `amongOthers`, it may have further new lines at the same place. */
  hasEdit(edit: Edit, amongOthers: boolean): boolean {
    if (edit.end > edit.start && this.locate(edit) !== undefined) return false;
    const around = `\n${this.linesAround(edit).join("")}`;
    const own = `\n${edit.lines.join("")}`;
    // If other lines stand where the removed ones were, someone has replaced them, which is a different edit.
    return amongOthers && edit.lines.length > 0 ? around.includes(own) : around === own;
  }

  /** Whether the edit is an insertion at a place where the other text has gained lines too. */
  hasOtherInsertion(edit: Edit): boolean {
    if (edit.start !== edit.end) return false;
    const [before, after] = this.#sharedAround(edit);
    const replacedCount = after - before - 1;
    return this.linesAround(edit).length > replacedCount || this.hasEdit(edit, true);
  }

  linesAround(edit: Edit): string[] {
    return this.other.slice(...this.spanAround(edit));
  }

  /** The other text's lines between the nearest shared lines before and after an edit. */
  spanAround(edit: Edit): [start: number, end: number] {
    const [before, after] = this.#sharedAround(edit);
    return [(this.#placeOf(before) as number) + 1, this.#placeOf(after) as number];
  }

  /** The nearest lines of the base, before and after an edit, that the other text has too. */
  #sharedAround({ start, end }: Edit): [before: number, after: number] {
    let before = start - 1;
    let after = end;
    while (this.#placeOf(before) === undefined) before--;
    while (this.#placeOf(after) === undefined) after++;
    return [before, after];
  }

  /**
   * Returns a base line's index in the other text. The start and the end of the text count as lines that both share.
   */
  #placeOf(index: number): number | undefined {
    if (index < 0) return -1;
    return index >= this.#places.length ? this.other.length : this.#places[index];
  }
}
