import { lookUp } from "../../../util/text.ts";
import { type DiffLine, readDiff } from "../../../views/diff.ts";
import type { Review, ReviewFile, ReviewHunk, Scope } from "../../../views/review.ts";
import { type Key, moveOf } from "../input/keys.ts";
import { texts } from "../texts.ts";
import type { Panel } from "./panel.ts";

/** A line that the cursor can select. A hunk without lines still gets one row. */
export interface ReviewRow {
  hunk: number;
  /** All lines of the hunk, and the index of this row's line among them. */
  lines: DiffLine[];
  index: number;
  /** The line number in the current file. A removed line has the number of the line after it. */
  line: number;
}

export interface Spot {
  file: ReviewFile;
  hunk: ReviewHunk;
  line: number;
  wentOut: boolean;
}

export interface ReviewActions {
  close(): void;
  switchScope(): void;
  putBack(): void;
  onSpot: Record<string, (spot: Spot) => void>;
}

/** The state of the diff review screen, which goes through the changes file by file and hunk by hunk. */
export class ReviewPanel implements Panel {
  readonly place = "screen";
  readonly hint = texts.reviewKeys;
  fileIndex = 0;
  rows: ReviewRow[] = [];
  cursor = 0;
  /** The first row in view. */
  top = 0;
  /** The height at the last layout. */
  height = 10;

  constructor(
    public review: Review,
    public scope: Scope,
    private readonly actions: ReviewActions,
  ) {
    this.#goTo(0, 0);
  }

  get file(): ReviewFile | undefined {
    return this.review.files[this.fileIndex];
  }

  get hunkIndex(): number {
    return this.rows[this.cursor]?.hunk ?? 0;
  }

  /**
   * Shows an updated review. The cursor stays in place, or moves to the next hunk if its hunk is gone. `at` sets
   * another position.
   */
  update(review: Review, scope: Scope, at = { path: this.file?.path, hunk: this.hunkIndex }): void {
    const same = review.files.findIndex(({ path }) => path === at.path);
    this.review = review;
    this.scope = scope;
    if (same >= 0) this.#goTo(same, at.hunk);
    else this.#goTo(Math.min(this.fileIndex, review.files.length - 1), 0);
  }

  press(key: Key): void {
    const name = key.text.normalize("NFKC") || key.name;
    const lines = moveOf(key, this.height);
    const hunks = lookUp({ n: 1, " ": 1, p: -1 }, name);
    const files = lookUp({ right: 1, tab: 1, "]": 1, left: -1, "shift+tab": -1, "[": -1 }, name);
    const { length } = this.review.files;
    if (name === "escape" || name === "q") this.actions.close();
    // Ignore keys that arrive together, so that a pasted or typed-ahead word cannot revert anything.
    else if (key.burst) return;
    else if (name === "t") this.actions.switchScope();
    else if (name === "u") this.actions.putBack();
    else if (lines) this.cursor = Math.max(0, Math.min(this.cursor + lines, this.rows.length - 1));
    else if (hunks) this.#step(hunks);
    else if (files) this.#goTo((this.fileIndex + files + length) % Math.max(1, length), 0);
    else this.#act(name);
  }

  #act(name: string): void {
    const { file } = this;
    const row = this.rows[this.cursor];
    const hunk = row && file?.compare().hunks[row.hunk];
    if (!file || !row || !hunk) return;
    lookUp(this.actions.onSpot, name)?.({ file, hunk, line: row.line, wentOut: row.lines[row.index]?.kind === "-" });
  }

  #step(by: number): void {
    const hunk = this.hunkIndex + by;
    const next = this.fileIndex + by;
    if (this.file?.compare().hunks[hunk]) this.#goTo(this.fileIndex, hunk);
    else if (this.review.files[next]) this.#goTo(next, by > 0 ? 0 : Infinity);
  }

  #goTo(fileIndex: number, wanted: number): void {
    this.fileIndex = Math.max(0, fileIndex);
    const { file } = this;
    this.rows = file ? file.compare().hunks.flatMap((hunk, i) => rowsOf(hunk, i, file.path)) : [];
    const hunk = Math.min(wanted, this.rows.at(-1)?.hunk ?? 0);
    const firstOf = (kinds: string): number =>
      this.rows.findIndex((row) => row.hunk === hunk && kinds.includes(row.lines[row.index]?.kind ?? " "));
    this.top = Math.max(0, firstOf("+- "));
    const cameIn = firstOf("+");
    const isNear = cameIn >= 0 && cameIn - this.top < this.height / 2;
    this.cursor = Math.max(this.top, isNear ? cameIn : firstOf("+-"));
  }
}

function rowsOf({ diff, line: first }: ReviewHunk, hunk: number, path: string): ReviewRow[] {
  const name = path.replace(/[\r\n]/g, "?");
  const lines = readDiff(`--- ${name}\n+++ ${name}\n${diff}`).slice(1);
  if (lines.length === 0) return [{ hunk, lines, index: 0, line: first }];
  let next = first;
  return lines.map((each, index) => {
    const isThere = each.kind === "+" || each.kind === " ";
    const line = isThere ? each.number : next;
    if (isThere) next = line + 1;
    return { hunk, lines, index, line };
  });
}
