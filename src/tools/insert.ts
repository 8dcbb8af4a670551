import { countLines, countOf, indentOf } from "../util/text.ts";
import { BOM, lineEndAt } from "./line-ends.ts";
import type { Match } from "./loose-match.ts";
import type { Changed } from "./replace.ts";
import { ANNOTATION, listDefinitions, startWithComments } from "./syntax/definitions.ts";

export interface Insertion {
  path: string;
  text: string;
  anchor: Match;
  fresh: string;
}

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

/** Inserts whole lines above an anchor, but does not part a definition from its decorators and its comment. */
export async function insertBefore({ path, text, anchor: { start }, fresh }: Insertion): Promise<Changed> {
  // An anchor that starts with a line break means the start of the next line.
  const lineBreak = /^\r?\n/.exec(text.slice(start, start + 2))?.[0] ?? "";
  const line = countOf("\n", text, 0, start + lineBreak.length) + 1;
  const added = fresh.trimEnd().split("\n");
  // New text that ends in a decorator or a comment is meant to stand directly above the anchor.
  const isAttached = startWithComments({ first: added.length + 1 }, added) <= added.length;
  const definitions = isAttached ? undefined : await listDefinitions(path, text);
  const next = definitions?.find(({ nameLine }) => nameLine >= line);
  const lines = next ? text.split("\n") : [];
  const isHead = next && (line >= next.first || ANNOTATION.test(lines[line - 1] ?? ""));
  const top = isHead ? startWithComments(next, lines) : line;
  if (top >= line) return insertAfterLine(text, line - 1, fresh);
  return { ...insertAfterLine(text, top - 1, fresh), notes: [`Inserted above what belongs to ${next?.name}.`] };
}

/** Inserts whole lines below an anchor. After the first line of a definition, a new one beside it goes below its end. */
export async function insertAfter({ path, text, anchor: { end }, fresh }: Insertion): Promise<Changed> {
  const line = countOf("\n", text, 0, end - 1) + 1;
  const inPlace = insertAfterLine(text, line, fresh);
  const lines = text.split("\n", line + 1);
  const indent = indentOf(fresh.split("\n").find((each) => each.trim()) ?? "");
  if (indent !== indentOf(lines[line - 1] ?? "") || indentOf(lines[line] ?? "") === indent) return inPlace;
  const owner = (await listDefinitions(path, text))?.find(({ nameLine, last }) => nameLine === line && last > line);
  if (!owner) return inPlace;
  const below = insertAfterLine(text, owner.last, fresh);
  const isAdded = (await listDefinitions(path, below.text))?.some(
    ({ first, last }) => first > owner.last && first < last && last <= owner.last + countLines(fresh),
  );
  return isAdded ? { ...below, notes: [`Inserted below the end of ${owner.name}.`] } : inPlace;
}
