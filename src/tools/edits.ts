import { collectGarbage } from "../system/memory.ts";
import { messageOf } from "../util/text.ts";
import { checkNotCopied } from "./copied-text.ts";
import { insertBeside } from "./insert.ts";
import { type Changed, replaceText } from "./replace.ts";

/** One change of a text. It has exactly one of `old_text`, `before` and `after`. */
export interface Edit {
  old_text?: string;
  before?: string;
  after?: string;
  new_text: string;
  replace_all?: boolean;
}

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
export function applyEdits(original: string, edits: Edit[], literal: boolean): Changed {
  let text = original;
  let lines: number[] = [];
  const failures: string[] = [];
  for (const [i, edit] of edits.entries()) {
    try {
      const changed = applyEdit(text, edit);
      const line = changed.lines[0] ?? 1;
      if (!literal) checkNotCopied({ file: text, old: edit.old_text ?? "", fresh: edit.new_text, line });
      text = changed.text;
      lines = lines.concat(changed.lines);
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
  return { text, lines };
}

function applyEdit(text: string, { old_text = "", before, after, new_text, replace_all = false }: Edit): Changed {
  if (before) return insertBeside(text, "before", before, new_text);
  if (after) return insertBeside(text, "after", after, new_text);
  return replaceText(text, old_text, new_text, replace_all);
}
