import { distance } from "fastest-levenshtein";
import { asTyped, clip, codePointOf } from "../util/text.ts";

const SHOWN_LINES = 16;
const COMPARED_CHARACTERS = 160;
const MAX_LINES_CHECKED = 10;
const NOT_ASCII = /[^\0-\x7f]/u;
const NAMES: [RegExp, string][] = [
  [/[\u00a0\u2007\u202f]/, "a no-break space"],
  [/\u3000/, "a full-width space"],
  [/\ufeff/, "a byte order mark"],
  [/\s/, "an unusual space"],
  [/\p{Default_Ignorable_Code_Point}/u, "an invisible character"],
  [/\p{M}/u, "a combining accent"],
];

/** Explains why `oldText` did not match, and shows what the file contains instead. */
export function explainMiss(text: string, oldText: string): string {
  const lines = text.replace(/^\ufeff|\r?\n$/g, "").split(/\r?\n/);
  const wanted = oldText.split("\n").map((line) => line.replace(/^\s*\d+\t/, "").trim());
  const absent = (sent: string[]): string[] => sent.filter((line) => !text.includes(line)).slice(0, MAX_LINES_CHECKED);
  // Check the untrimmed lines too, because trimming removes an unusual space at either end.
  return lookAlike(lines, [...absent(wanted), ...absent(oldText.split(/\r?\n/))]) ?? nearest(lines, wanted);
}

/** Finds a mismatch that is caused by a look-alike or invisible character, and names that character. */
function lookAlike(lines: string[], absent: string[]): string | undefined {
  const folded = absent.map(asTyped);
  for (const [index, line] of lines.entries()) {
    const typed = NOT_ASCII.test(line) ? asTyped(line) : line;
    const sent = absent.find((_, i) => folded[i]?.trim() && typed.includes(folded[i]));
    if (sent === undefined) continue;
    const inFile = oddOnesIn(line, sent);
    const inCall = oddOnesIn(sent, line);
    if (inFile.length + inCall.length === 0) continue;
    const difference =
      inFile.length > 0
        ? `Line ${index + 1} has ${inFile.map(describe).join(" and ")}, which old_text lacks`
        : `old_text has ${inCall.map(describe).join(" and ")}, which line ${index + 1} lacks`;
    const escaped = [...clip(line, 400)].map((each) => (inFile.includes(each) ? asJsonEscape(each) : each)).join("");
    return `${difference}. With JSON escapes the line is:\n${escaped}`;
  }
  return undefined;
}

const oddOnesIn = (text: string, other: string): string[] =>
  [...new Set(text)]
    .filter((each) => !other.includes(each) && (asTyped(each) !== each || /\p{M}/u.test(each)))
    .slice(0, 4);

const describe = (character: string): string =>
  `${NAMES.find(([pattern]) => pattern.test(character))?.[1] ?? character} (${codePointOf(character)})`;

const asJsonEscape = (character: string): string =>
  character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Shows the file's lines around the one that is most similar to the longest requested line. */
function nearest(lines: string[], asked: string[]): string {
  const gist = (line: string): string => line.trim().slice(0, COMPARED_CHARACTERS);
  const wanted = asked.map(gist);
  const anchor = wanted.reduce((longest, line) => (line.length > longest.length ? line : longest));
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
