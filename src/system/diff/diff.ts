import { countOf, sliceStart } from "../../util/text.ts";
import { CONTEXT_LINES, formatHunk, groupIntoHunks, signedLines, splitLines } from "./hunks.ts";

const DIFF_TIMEOUT_MS = 300;
const MAX_DIFF_LENGTH = 400_000;
/** Large texts are compared in windows of this many characters, because the library needs many times their size in memory. */
const WINDOW = 256 * 1024;
const ANCHOR = 1000;
const STRIDE = 4096;

/** One piece of a large comparison: whole lines from both texts, and how many lines come before each part. */
interface Window {
  before: string;
  after: string;
  skipped: { before: number; after: number };
}

/** A unified diff for display. If finding a minimal diff times out, it shows all old lines removed and all new lines added. */
export function unifiedDiff(path: string, oldText: string, newText: string, timeoutMs = DIFF_TIMEOUT_MS): string {
  if (oldText === newText) return "";
  const name = path.replace(/[\r\n]/g, "?");
  let diff = `--- ${name}\n+++ ${name}\n`;
  for (const { before, after, skipped } of windowsThatDiffer(oldText, newText)) {
    for (const hunk of groupIntoHunks(signedLines(splitLines(before), splitLines(after), timeoutMs))) {
      hunk.oldStart += skipped.before;
      hunk.newStart += skipped.after;
      diff += formatHunk(hunk, MAX_DIFF_LENGTH);
      if (diff.length > MAX_DIFF_LENGTH)
        return `${sliceStart(diff, MAX_DIFF_LENGTH)}\n[The rest of this diff is left out.]\n`;
    }
  }
  return diff;
}

const lineEndFrom = (text: string, position: number): number => text.indexOf("\n", position) + 1 || text.length;

function* windowsThatDiffer(before: string, after: string): Generator<Window> {
  const skipped = { before: 0, after: 0 };
  let a = 0;
  let b = 0;
  const advance = (toA: number, toB: number): void => {
    skipped.before += countOf("\n", before, a, toA);
    skipped.after += countOf("\n", after, b, toB);
    a = toA;
    b = toB;
  };
  while (a < before.length || b < after.length) {
    if (before.length - a > WINDOW) {
      const same = sameLines(before.slice(a), after.slice(b));
      advance(a + same, b + same);
    }
    const endA = lineEndFrom(before, a + WINDOW);
    const anchor = before.slice(Math.max(a, endA - ANCHOR), endA);
    const endB = endA === before.length ? after.length : endOfNearest(anchor, after, b, b + endA - a);
    const window = { before: before.slice(a, endA), after: after.slice(b, endB), skipped: { ...skipped } };
    if (window.before !== window.after) yield window;
    advance(endA, endB);
  }
}

/** The length of the identical lines at the start of both texts, without the last few, which are needed as context. */
function sameLines(one: string, other: string): number {
  let same = 0;
  while (same + STRIDE <= one.length && one.slice(same, same + STRIDE) === other.slice(same, same + STRIDE))
    same += STRIDE;
  for (let back = 0; back <= CONTEXT_LINES && same > 0; back++) same = Math.max(0, one.lastIndexOf("\n", same - 1));
  return same > 0 ? same + 1 : 0;
}

/** Chooses where the new text's window ends. Any line end is correct, but one where the texts match again keeps the diff short. */
function endOfNearest(anchor: string, text: string, from: number, expected: number): number {
  const start = expected - anchor.length;
  const ends = [text.lastIndexOf(anchor, start), text.indexOf(anchor, start)]
    .filter((at) => at >= from)
    .map((at) => at + anchor.length);
  return ends.sort((x, y) => Math.abs(x - expected) - Math.abs(y - expected))[0] ?? lineEndFrom(text, expected);
}
