import { distance } from "fastest-levenshtein";
import { clip } from "../core/text.ts";
import { lineEndAt, looseMatches, type Match } from "./loose-match.ts";

const LISTED_MATCHES = 20;
const SHOWN_LINES = 16;
const COMPARED_CHARACTERS = 160;

/** Replaces `oldText`, and no other byte. Returns the new text and the line of each replacement, or throws how to succeed. */
export function replaceText(
  text: string,
  oldText: string,
  newText: string,
  all: boolean,
): { text: string; lines: number[] } {
  if (oldText === "")
    throw new Error(
      "old_text is empty. Give the text to replace; to insert, repeat a neighbouring line in both texts.",
    );
  if (oldText === newText) throw new Error("old_text and new_text are the same, so there is nothing to change.");
  const exact = exactMatches(text, oldText, newText);
  const matches = exact.length > 0 ? exact : looseMatches(text, oldText, newText);
  if (matches.length === 0) throw new Error(`old_text is not in the file. ${nearest(text, oldText)}`);
  const lines = lineNumbers(text, matches);
  if (matches.length > 1 && !all) {
    const listed = lines.slice(0, LISTED_MATCHES).join(", ") + (lines.length > LISTED_MATCHES ? ", …" : "");
    throw new Error(
      `old_text matches ${matches.length} places (lines ${listed}). Add neighbouring lines to single one out, or set replace_all.`,
    );
  }
  let [result, done] = ["", 0];
  for (const { start, end, replacement } of matches) {
    if (start < done) continue;
    result += text.slice(done, start) + replacement;
    done = end;
  }
  return { text: result + text.slice(done), lines };
}

/** Overlapping matches count, since either might be the one meant. */
function exactMatches(text: string, oldText: string, newText: string): Match[] {
  const matches: Match[] = [];
  // A model that spells out carriage returns means its line ends as they are.
  const literal = oldText.includes("\r") || !newText.includes("\n");
  for (let at = text.indexOf(oldText); at >= 0; at = text.indexOf(oldText, at + 1)) {
    const start = oldText.startsWith("\n") && text[at - 1] === "\r" ? at - 1 : at;
    matches.push({
      start,
      end: at + oldText.length,
      replacement: literal ? newText : newText.replace(/\r?\n/g, lineEndAt(text, at)),
    });
  }
  return matches;
}

function lineNumbers(text: string, matches: Match[]): number[] {
  let [line, newline] = [1, text.indexOf("\n")];
  return matches.map(({ start }) => {
    for (; newline >= 0 && newline < start; newline = text.indexOf("\n", newline + 1)) line++;
    return line;
  });
}

/** The real lines around the best likeness of the longest line that was asked for. */
function nearest(text: string, oldText: string): string {
  const gist = (line: string): string => line.trim().slice(0, COMPARED_CHARACTERS);
  const wanted = oldText.split("\n").map((line) => gist(line.replace(/^\s*\d+\t/, "")));
  const anchor = wanted.reduce((longest, line) => (line.length > longest.length ? line : longest));
  const lines = text.split(/\r?\n/);
  let best = { index: 0, gap: Infinity };
  for (const [index, line] of lines.entries()) {
    const gap = distance(gist(line), anchor) / Math.max(gist(line).length, anchor.length, 1);
    if (gap < best.gap) best = { index, gap };
  }
  if (best.gap > 0.7) return "Nothing there is close to it. Read the file again and copy the text exactly.";
  const first = Math.max(0, best.index - Math.min(wanted.indexOf(anchor), SHOWN_LINES / 2) - 1);
  const shown = lines
    .slice(first, first + Math.min(wanted.length + 2, SHOWN_LINES))
    .map((line, i) => `${first + i + 1}\t${clip(line, 400)}`);
  return `The nearest lines are below. Copy from them exactly, without the numbers.\n${shown.join("\n")}`;
}
