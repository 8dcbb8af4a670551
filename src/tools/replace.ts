import { lineEndAt } from "./line-ends.ts";
import { looseMatches, type Match } from "./loose-match.ts";
import { explainMiss } from "./near-miss.ts";

const LISTED_MATCHES = 20;
const JOINED_AT_ONCE = 1000;

export interface Changed {
  text: string;
  /** The line number of each change. */
  lines: number[];
  /** What the model must be told about where or whether the change was made. */
  notes?: string[];
}

/** Picks the match that is meant among several, if that is certain. */
export type Chooser = (matches: Match[]) => Match | undefined;

/**
 * Replaces `oldText` and changes nothing else. Returns the new text and the line of each replacement. Its errors tell
 * the model how to fix the call.
 */
export function replaceText(text: string, oldText: string, newText: string, all: boolean, choose?: Chooser): Changed {
  if (oldText === "")
    throw new Error(
      "old_text is empty. Give the text to replace; to insert, repeat a neighbouring line in both texts. To add text at the end, use write_file with append.",
    );
  if (oldText === newText) throw new Error("old_text and new_text are the same, so there is nothing to change.");
  const matches = findMatches(text, oldText, newText, all ? undefined : choose);
  if (matches.length === 0) {
    if (text && !text.endsWith("\n") && oldText.endsWith("\n")) return replaceAtOpenEnd(text, oldText, newText, all);
    throw new Error(`old_text is not in the file. ${explainMiss(text, oldText)}`);
  }
  if (matches.length > 1 && !all) throw new Error(`old_text ${describeAmbiguity(text, matches)}, or set replace_all.`);
  let done = 0;
  const applied = matches.filter((match) => {
    const isFree = match.start >= done;
    if (isFree) done = match.end;
    return isFree;
  });
  const result = spliced(text, applied);
  if (result === text)
    throw new Error(
      "nothing would change, because an edit keeps the file's own line ends and indentation style. To convert those, use run_command.",
    );
  return { text: result, lines: lineNumbers(text, applied) };
}

/** Finds the one place that holds `wanted`. `argument` names it in errors. */
export function findOnly(text: string, wanted: string, argument: string, choose?: Chooser): Match {
  const closed = text.endsWith("\n") ? text : text + lineEndAt(text, text.length);
  const matches = findMatches(closed, wanted, wanted, choose);
  const [only, other] = matches;
  if (!only) throw new Error(`the text in "${argument}" is not in the file. ${explainMiss(text, wanted)}`);
  if (other) throw new Error(`the text in "${argument}" ${describeAmbiguity(text, matches)}.`);
  return only;
}

function findMatches(text: string, oldText: string, newText: string, choose?: Chooser): Match[] {
  const exact = exactMatches(text, oldText, newText);
  const chosen = exact.length > 1 && choose?.(exact);
  if (chosen) return [chosen];
  return exact.length > 0 ? exact : looseMatches(text, oldText, newText);
}

function describeAmbiguity(text: string, matches: Match[]): string {
  const lines = lineNumbers(text, matches);
  const listed = lines.slice(0, LISTED_MATCHES).join(", ") + (lines.length > LISTED_MATCHES ? ", …" : "");
  return `matches ${matches.length} places (lines ${listed}). Add neighbouring lines to single one out`;
}

/**
 * Applies the replacements. Very many pieces would take several times the text's memory, so they are joined in batches.
 */
function spliced(text: string, matches: Match[]): string {
  let result = "";
  let pieces: string[] = [];
  let done = 0;
  for (const { start, end, replacement } of matches) {
    pieces.push(text.slice(done, start), replacement);
    done = end;
    if (pieces.length < JOINED_AT_ONCE) continue;
    result += pieces.join("");
    pieces = [];
  }
  return result.concat(...pieces, text.slice(done));
}

/**
 * The model cannot see that the last line has no newline, so it may send one. The file still ends without a newline.
 */
function replaceAtOpenEnd(text: string, oldText: string, newText: string, all: boolean): Changed {
  const closed = replaceText(text + lineEndAt(text, text.length), oldText, newText, all);
  return { ...closed, text: closed.text.replace(/\r?\n$/, "") };
}

/** Finds all exact matches. Overlapping matches count, because the model might mean either. */
function exactMatches(text: string, oldText: string, newText: string): Match[] {
  const matches: Match[] = [];
  // If the model sent carriage returns, its line endings are used unchanged.
  const literal = oldText.includes("\r") || !newText.includes("\n");
  for (let at = text.indexOf(oldText); at >= 0; at = text.indexOf(oldText, at + 1)) {
    // A match that starts between CR and LF includes both.
    const split = oldText.startsWith("\n") && text[at - 1] === "\r";
    const styled = literal
      ? newText
      : newText.replace(/\r?\n/g, oldText.includes("\n", 1) ? "\n" : lineEndAt(text, at));
    matches.push({
      start: split ? at - 1 : at,
      end: at + oldText.length,
      replacement: split ? styled.replace(/^\n/, "\r\n") : styled,
    });
  }
  return matches;
}

function lineNumbers(text: string, matches: Match[]): number[] {
  let line = 1;
  let newline = text.indexOf("\n");
  return matches.map(({ start }) => {
    for (; newline >= 0 && newline < start; newline = text.indexOf("\n", newline + 1)) line++;
    return line;
  });
}
