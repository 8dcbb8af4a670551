import { diffArrays } from "diff";

/** A group of nearby changes with their context. Lines keep their line endings. */
export interface Hunk {
  /** The number of lines before the hunk, in the old and in the new text. */
  oldStart: number;
  newStart: number;
  lines: DiffLine[];
}

interface DiffLine {
  sign: " " | "-" | "+";
  text: string;
}

export const CONTEXT_LINES = 3;
const DIFF_TIMEOUT_MS = 1000;

export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Splits bytes into lines with one character for each byte, so that any encoding is preserved. */
export const linesOf = (bytes: Buffer): string[] => splitLines(bytes.toString("latin1"));

/** Marks every line as unchanged, removed or added. If that times out, all old lines are removed and all new ones added. */
export function signedLines(before: string[], after: string[], timeoutMs = DIFF_TIMEOUT_MS): DiffLine[] {
  const canCompare = before.length > 0 && after.length > 0;
  const minimal = canCompare ? diffArrays(before, after, { timeout: timeoutMs }) : undefined;
  const parts = minimal ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  const lines: DiffLine[] = [];
  for (const { value, added, removed } of parts) {
    const sign = (added && "+") || (removed && "-") || " ";
    for (const text of value) lines.push({ sign, text });
  }
  return lines;
}

/** Groups changed lines into hunks. Changes whose context would touch share one hunk. */
export function groupIntoHunks(lines: DiffLine[]): Hunk[] {
  const ranges: { start: number; end: number; oldStart: number; newStart: number }[] = [];
  let added = 0;
  let removed = 0;
  lines.forEach(({ sign }, index) => {
    if (sign === " ") return;
    const start = Math.max(0, index - CONTEXT_LINES);
    const end = index + CONTEXT_LINES + 1;
    const last = ranges.at(-1);
    if (last && start <= last.end) last.end = end;
    else ranges.push({ start, end, oldStart: start - added, newStart: start - removed });
    if (sign === "+") added++;
    else removed++;
  });
  return ranges.map(({ start, end, oldStart, newStart }) => ({ oldStart, newStart, lines: lines.slice(start, end) }));
}

/** The hunks between two files. Their lines have one character for each byte. */
export function hunksOf(before: Buffer, after: Buffer): Hunk[] {
  return groupIntoHunks(signedLines(linesOf(before), linesOf(after)));
}

/** Formats a hunk as in a unified diff. No more lines are added once the text is longer than `maxLength`. */
export function formatHunk({ oldStart, newStart, lines }: Hunk, maxLength: number): string {
  const range = (start: number, otherSign: "+" | "-"): string => {
    const count = lines.reduce((sum, { sign }) => (sign === otherSign ? sum : sum + 1), 0);
    return `${count > 0 ? start + 1 : start},${count}`;
  };
  let result = `@@ -${range(oldStart, "+")} +${range(newStart, "-")} @@\n`;
  for (const { sign, text } of lines) {
    if (result.length > maxLength) break;
    result += sign + text.slice(0, maxLength);
    if (!text.endsWith("\n")) result += "\n\\ No newline at end of file\n";
  }
  return result;
}

export const hunkText = (hunk: Hunk): string => formatHunk(hunk, Infinity);

const textsWithout = ({ lines }: Hunk, without: "+" | "-"): string[] =>
  lines.flatMap(({ sign, text }) => (sign === without ? [] : text));

/** Reverts one hunk in the new file. */
export function withoutHunk(after: Buffer, hunk: Hunk): Buffer {
  const lines = linesOf(after);
  const rest = lines.slice(hunk.newStart + textsWithout(hunk, "-").length);
  return Buffer.from([...lines.slice(0, hunk.newStart), ...textsWithout(hunk, "+"), ...rest].join(""), "latin1");
}
