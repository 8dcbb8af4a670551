import { countLines, countOf } from "../util/text.ts";
import { BOM, lineEndAt } from "./line-ends.ts";
import { type Changed, findOnly } from "./replace.ts";

/** Inserts whole lines after a line. Line 0 is the start of the file. */
export function insertAfterLine(text: string, line: number, fresh: string): Changed {
  const count = countLines(text);
  if (line < 0 || line > count) throw new Error(`insert_line must be from 0 to ${count}.`);
  if (fresh === "") throw new Error("give the text to insert as new_text.");
  let at = text.startsWith(BOM) ? 1 : 0;
  for (let i = 0; i < line; i++) at = text.indexOf("\n", at) + 1 || text.length;
  const lineEnd = lineEndAt(text, at);
  const body = fresh.replace(/\r?\n$/, "").replace(/\r?\n/g, lineEnd);
  const inserted = line > 0 && text[at - 1] !== "\n" ? lineEnd + body : body + lineEnd;
  return { text: text.slice(0, at) + inserted + text.slice(at), lines: [line + 1] };
}

/** Inserts whole lines above the first line, or below the last line, that holds `anchor`. */
export function insertBeside(text: string, side: "before" | "after", anchor: string, fresh: string): Changed {
  const { start, end } = findOnly(text, anchor, side);
  if (side === "after") return insertAfterLine(text, countOf("\n", text, 0, end - 1) + 1, fresh);
  // An anchor that starts with a line break means the start of the next line.
  const lineBreak = /^\r?\n/.exec(text.slice(start, start + 2))?.[0] ?? "";
  return insertAfterLine(text, countOf("\n", text, 0, start + lineBreak.length), fresh);
}
