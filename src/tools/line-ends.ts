import { countOf } from "../util/text.ts";

export const BOM = "\ufeff";

/** The line ending of the line at `position`, or of the previous line if this one has none. */
export function lineEndAt(text: string, position: number): string {
  const next = text.indexOf("\n", position);
  return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

/** The line ending that most lines of a text have. */
export const usualLineEnd = (text: string): string => (countOf("\r\n", text) * 2 > countOf("\n", text) ? "\r\n" : "\n");
