import type { Flag } from "../../../core/events/receipt.ts";
import { compose } from "../../../util/phrase.ts";
import { describeFlag } from "../../../views/receipt.ts";
import type { ReviewFile, ReviewHunk } from "../../../views/review.ts";

const MAX_NOTES = 4;

/**
 * Sorts the files for `/diff`. Files with receipt warnings come first, with the warnings as notes and the hunks
 * concerned on top.
 */
export function putFlaggedFirst(files: ReviewFile[], flags: Flag[]): ReviewFile[] {
  const paths = new Set(flags.map(({ path }) => path));
  const flagged = files.filter(({ path }) => paths.has(path));
  return [
    ...flagged.map((file) =>
      withFlags(
        file,
        flags.filter(({ path }) => path === file.path),
      ),
    ),
    ...files.filter(({ path }) => !paths.has(path)),
  ];
}

function withFlags(file: ReviewFile, flags: Flag[]): ReviewFile {
  const isFlagged = (hunk: ReviewHunk): boolean =>
    flags.some(({ line }) => line !== undefined && holdsLine(hunk, line));
  const notes = flags.slice(0, MAX_NOTES).map((flag) => compose((language) => `! ${describeFlag(flag, language)}`));
  return {
    ...file,
    isFlagged: true,
    compare() {
      const comparison = file.compare();
      const hunks = comparison.hunks.toSorted((a, b) => Number(isFlagged(b)) - Number(isFlagged(a)));
      return { ...comparison, hunks, notes: [...notes, ...comparison.notes] };
    },
  };
}

function holdsLine({ diff }: ReviewHunk, line: number): boolean {
  const [, start, count] = /^@@ \S+ \+(\d+),(\d+)/.exec(diff) ?? [];
  return line >= Number(start) && line <= Number(start) + Number(count);
}
