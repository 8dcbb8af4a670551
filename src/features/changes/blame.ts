import { linesOf, signedLines } from "../../system/diff/hunks.ts";
import { isBinary } from "../../util/binary.ts";

/** A line in one version of a file. */
export interface Position {
  lines: string[];
  index: number;
}

/** Lines that differ only in line endings or a byte order mark count as equal. */
export const comparableLines = (bytes: Buffer): string[] =>
  isBinary(bytes) ? [] : linesOf(bytes).map((line) => line.replace(/^\xef\xbb\xbf|\r?\n$/g, ""));

/** Returns the position of a line in another version of the file, or undefined if that version lacks the line. */
export function findLine({ lines, index }: Position, other: string[]): Position | undefined {
  const text = lines[index] ?? "";
  const first = other.indexOf(text);
  if (first < 0) return undefined;
  // A line that is unique in both versions is the same line, even if it has moved.
  const isUnique = first === other.lastIndexOf(text) && lines.indexOf(text) === lines.lastIndexOf(text);
  if (isUnique && /\w|[\x80-\xff]/.test(text)) return { lines: other, index: first };
  let here = 0;
  let there = 0;
  for (const { sign } of signedLines(other, lines)) {
    if (sign !== "-" && here === index) return sign === " " ? { lines: other, index: there } : undefined;
    if (sign !== "-") here++;
    if (sign !== "+") there++;
  }
  return undefined;
}
