import { collectGarbage } from "../system/memory.ts";
import { countLines, countOf, messageOf } from "../util/text.ts";
import { checkNotCopied } from "./copied-text.ts";
import { insertAfter, insertBefore } from "./insert.ts";
import { type Changed, type Chooser, findOnly, replaceText } from "./replace.ts";
import { findSeenMatch } from "./seen-match.ts";

/** One change of a text. It has exactly one of `old_text`, `before` and `after`. */
export interface Edit {
  old_text?: string;
  before?: string;
  after?: string;
  new_text: string;
  replace_all?: boolean;
}

interface Editing {
  path: string;
  literal: boolean;
  /** The texts that the model knew when it wrote the call. */
  listKnown(): string[];
}

/** A report of more changes than this gives only their number. */
export const MAX_LISTED_LINES = 8;
const MAX_EDITS = 200;
const MAX_LISTED_FAILURES = 8;
/**
 * Above this number of characters, garbage is collected after each edit, because every edit leaves a copy of the text.
 */
const LARGE_TEXT = 8_000_000;
const PLACES = ["old_text", "before", "after"] as const;

/** The edits of a call, which gives either a list of them or a single one. */
export function listEdits(args: Partial<Edit> & { edits?: Edit[] }): Edit[] {
  const { old_text, before, after, new_text, replace_all, edits: given = [] } = args;
  if (given.length > MAX_EDITS) throw new Error(`one call takes at most ${MAX_EDITS} edits.`);
  // Whether an edit is only filler. Some models fill every argument, with empty text or with the same edit twice.
  const isFiller = (edit: Edit): boolean =>
    (!edit.old_text && !edit.new_text) || (edit.old_text === old_text && edit.new_text === new_text);
  const hasSingle = Boolean(old_text || before || after || new_text);
  const edits = hasSingle && given.every(isFiller) ? [] : given;
  if (edits.length > 0 && hasSingle) throw new Error("give edits, or old_text and new_text, but not both.");
  if (edits.length > 0) return edits.map((edit) => checkPlace({ replace_all, ...edit }));
  if (new_text === undefined || (old_text ?? before ?? after) === undefined)
    throw new Error(
      "give both old_text and new_text, or a list of such pairs as edits. To add text at the end, use write_file with append.",
    );
  return [checkPlace({ old_text, before, after, new_text, replace_all })];
}

function checkPlace(edit: Edit): Edit {
  const [place, other] = PLACES.filter((name) => edit[name]);
  if (other || (!place && edit.old_text === undefined))
    throw new Error("each edit needs exactly one of old_text, before and after.");
  if (!place || place === "old_text") return edit;
  if (edit.replace_all) throw new Error("replace_all goes only with old_text.");
  return { ...edit, old_text: undefined };
}

/** Applies all edits. It continues after a failed edit, so that one error message lists several failures. */
export async function applyEdits(
  original: string,
  edits: Edit[],
  { path, literal, listKnown }: Editing,
): Promise<Changed> {
  let text = original;
  let lines: number[] = [];
  const failures: string[] = [];
  const notes: string[] = [];
  const isEmpty = ({ old_text, new_text }: Edit): boolean => old_text === undefined && new_text === "";
  for (const [i, edit] of edits.entries()) {
    const note = (words: string): number => notes.push(edits.length > 1 ? `Edit ${i + 1}: ${words}` : words);
    if (isEmpty(edit) && !edits.every(isEmpty)) {
      note("Nothing was inserted, because new_text is empty.");
      continue;
    }
    const choose: Chooser = (matches) => {
      const known = [...listKnown(), ...edits.slice(0, i).map(({ new_text }) => new_text)];
      const seen = findSeenMatch(text, matches, edit.before || edit.after || edit.old_text || "", known);
      if (seen) note(`The text matches ${matches.length} places. Only the one that you had seen was used.`);
      return seen;
    };
    try {
      const changed = await applyEdit(path, text, edit, choose);
      changed.notes?.forEach(note);
      const line = changed.lines[0] ?? 1;
      if (!literal) checkNotCopied({ file: text, old: edit.old_text ?? "", fresh: edit.new_text, line });
      text = changed.text;
      lines = moveLines(lines, edit, changed).concat(changed.lines);
    } catch (error) {
      if (edits.length === 1) throw error;
      failures.push(`Edit ${i + 1}: ${messageOf(error)}`);
      if (failures.length === MAX_LISTED_FAILURES) break;
    }
    if (original.length > LARGE_TEXT) collectGarbage();
  }
  if (failures.length > 0)
    throw new Error(
      `none of the ${edits.length} edits was made. Fix these and send them all again.\n${failures.join("\n")}`,
    );
  return { text, lines, notes };
}

async function applyEdit(path: string, text: string, edit: Edit, choose: Chooser): Promise<Changed> {
  const { old_text = "", before, after, new_text: fresh, replace_all = false } = edit;
  if (before) return insertBefore({ path, text, fresh, anchor: findOnly(text, before, "before", choose) });
  if (after) return insertAfter({ path, text, fresh, anchor: findOnly(text, after, "after", choose) });
  return replaceText(text, old_text, fresh, replace_all, choose);
}

/** Where the lines of earlier changes are after an edit has added or removed lines above them. */
function moveLines(lines: number[], { old_text, new_text }: Edit, changed: Changed): number[] {
  if (lines.length > MAX_LISTED_LINES) return lines;
  const growth = old_text ? countOf("\n", new_text) - countOf("\n", old_text) : countLines(new_text);
  const isAbove = (at: number, line: number): boolean => (old_text ? at < line : at <= line);
  return lines.map((line) => Math.max(1, line + growth * changed.lines.filter((at) => isAbove(at, line)).length));
}
