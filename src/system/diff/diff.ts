import { structuredPatch } from "diff";
import { countOf, sliceStart } from "../../util/text.ts";

const GIVE_UP_MS = 300;
const CONTEXT = 3;
const MAX_DIFF_LENGTH = 400_000;
/** A large text is compared so many characters at a time, since the library needs many times their size. */
const WINDOW = 256 * 1024;
const ANCHOR = 1000;
const STRIDE = 4096;

/** Whole lines of both texts, and the number of lines before each. */
interface Window {
  before: string;
  after: string;
  skipped: { before: number; after: number };
}

/** A unified diff, to be read. Where finding the shortest would take long, it shows all old lines out and all new lines in. */
export function unifiedDiff(path: string, whole: string, changed: string, patience = GIVE_UP_MS): string {
  if (whole === changed) return "";
  const name = path.replace(/[\r\n]/g, "?");
  let diff = `--- ${name}\n+++ ${name}\n`;
  for (const { before, after, skipped } of windowsThatDiffer(whole, changed)) {
    const options = { context: CONTEXT, timeout: patience };
    const patch = before && after ? structuredPatch("", "", before, after, "", "", options) : undefined;
    for (const { oldStart, oldLines, newStart, newLines, lines } of patch?.hunks ?? [replaceAll(before, after)]) {
      diff += `@@ -${oldStart + skipped.before},${oldLines} +${newStart + skipped.after},${newLines} @@\n`;
      diff += `${lines.map((line) => line.slice(0, MAX_DIFF_LENGTH)).join("\n")}\n`;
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

/** The length of the lines with which both begin, short of those needed as context. */
function sameLines(one: string, other: string): number {
  let same = 0;
  while (same + STRIDE <= one.length && one.slice(same, same + STRIDE) === other.slice(same, same + STRIDE))
    same += STRIDE;
  for (let back = 0; back <= CONTEXT && same > 0; back++) same = Math.max(0, one.lastIndexOf("\n", same - 1));
  return same > 0 ? same + 1 : 0;
}

/** Any line end gives a true diff. The one where the texts agree again gives a short one. */
function endOfNearest(anchor: string, text: string, from: number, expected: number): number {
  const start = expected - anchor.length;
  const ends = [text.lastIndexOf(anchor, start), text.indexOf(anchor, start)]
    .filter((at) => at >= from)
    .map((at) => at + anchor.length);
  return ends.sort((x, y) => Math.abs(x - expected) - Math.abs(y - expected))[0] ?? lineEndFrom(text, expected);
}

function replaceAll(
  before: string,
  after: string,
): { oldStart: number; oldLines: number; newStart: number; newLines: number; lines: string[] } {
  const marked = (text: string, sign: string): string[] =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => sign + line)
      : [];
  const out = marked(before, "-");
  const added = marked(after, "+");
  return {
    oldStart: before ? 1 : 0,
    oldLines: out.length,
    newStart: after ? 1 : 0,
    newLines: added.length,
    lines: [...out, ...added],
  };
}
