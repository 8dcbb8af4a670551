import type { Action } from "../core/tool.ts";
import { collectGarbage } from "../system/memory.ts";
import { messageOf } from "../util/text.ts";
import { type BuiltInTool, flag, integer, parameters, type ToolContext, text } from "./context.ts";
import { checkNotCopied } from "./copied-text.ts";
import { decodeForEdit } from "./editable-text.ts";
import { lineEndAt } from "./loose-match.ts";
import { type PatchOptions, patching } from "./patch/action.ts";
import { missing } from "./path-errors.ts";
import { replaceText } from "./replace.ts";
import { type Rewrite, rewriting, type Target } from "./rewrite.ts";
import { isShort, withWholeFile } from "./short-file.ts";
import { countLines, firstUnseenLine, knownAfterEdit } from "./unseen-file.ts";
import { planWrite } from "./write-file.ts";

interface Edit {
  old_text: string;
  new_text: string;
  replace_all?: boolean;
}

interface Args extends Partial<Edit>, PatchOptions {
  path: string;
  edits?: Edit[];
  patch?: string;
  insert_line?: number;
}

interface Changed {
  after: string;
  /** The line number of each replacement. */
  lines: number[];
}

const MAX_EDITS = 200;
const MAX_LISTED = 8;
/**
 * Above this number of characters, garbage is collected after each edit, because every edit leaves a copy of the text.
 */
const LARGE_TEXT = 8_000_000;

export const editFile: BuiltInTool<Args> = {
  name: "edit_file",
  description:
    "Replace old_text with new_text. old_text is exact, without line numbers, and just long enough to match once. For several changes use edits: in order, all or none.",
  parameters: parameters({
    path: text(),
    "old_text?": text(),
    "new_text?": text(),
    "replace_all?": flag(),
    "edits?": { type: "array", items: parameters({ old_text: text(), new_text: text(), "replace_all?": flag() }) },
    "encoding?": text(),
  }),
  writes: true,
  unlisted: { literal: flag(), patch: text(), cwd: text(), insert_line: integer() },
  prepare(args, context) {
    if (args.cwd && args.patch === undefined) throw new Error("cwd goes only with a patch. Put the folder in path.");
    if (args.patch === undefined) return prepareEdit(args, context);
    if (args.old_text || args.new_text || args.edits?.length) throw new Error("give a patch or edits, but not both.");
    return patching(args.patch, args, context);
  },
};

/**
 * Prepares an edit. Gemini creates a file by sending an empty `old_text`, so such a call gets the rules and hooks of
 * `write_file`.
 */
function prepareEdit(args: Args, context: ToolContext): Action {
  const action = rewriting(context, args.path, planFor(args, context));
  const [edit, ...others] = args.edits?.length ? args.edits : [args];
  const { effect, preview } = action;
  if (edit?.old_text !== "" || others.length > 0 || effect.kind !== "write" || !preview) return action;
  const asWrite = { tool: "write_file", args: { path: args.path, content: edit.new_text } };
  return { ...action, parts: [{ ...asWrite, effect: { ...effect, kind: "write" }, change: "added", preview }] };
}

function planFor(args: Args, context: ToolContext): (target: Target) => Promise<Rewrite> {
  const { insert_line: line, new_text: fresh = "", literal = false } = args;
  const edits = line === undefined ? editsIn(args) : [];
  const createsFile = edits.length === 1 && edits[0]?.old_text === "";
  return async (target) => {
    const { existing, name, place } = target;
    if (createsFile && !existing?.bytes.length) return planWrite(target, edits[0]?.new_text ?? "", literal, context);
    if (!existing) throw missing(place, context);
    if (line !== undefined && existing.changedSinceRead)
      throw new Error(`${name} has changed since you read it, so its line numbers may have moved. Read it again.`);
    const { text: before, encode } = await decodeForEdit(existing.bytes, name, args.encoding);
    const change = (): Changed =>
      line === undefined ? applyAll(before, edits, literal) : insertAfter(before, line, fresh);
    const { after, lines } = showFileOnFailure(change, before, target, context);
    const listed = `line${lines.length > 1 ? "s" : ""} ${lines.join(", ")}`;
    const isMany = lines.length > Math.min(MAX_LISTED, Math.max(1, edits.length));
    const report = `Edited ${name} at ${isMany ? `${lines.length} places` : listed}.`;
    return { before, after, bytes: encode(after), report, known: knownAfterEdit(before, after, target, context) };
  };
}

/**
 * An edit of a file that the model has not read is a guess. If the edit fails, a short file is shown with the error.
 */
function showFileOnFailure(change: () => Changed, before: string, target: Target, context: ToolContext): Changed {
  try {
    return change();
  } catch (error) {
    const { existing, place } = target;
    if (!existing || !isShort(before) || !firstUnseenLine(before, target, context) || !context.mayShow(place))
      throw error;
    throw withWholeFile(messageOf(error), before, { path: place.path, stamp: existing.stamp });
  }
}

/** The `insert` command of Claude's editor. Line 0 is the start of the file. */
function insertAfter(before: string, line: number, fresh: string): Changed {
  const count = before === "" ? 0 : countLines(before);
  if (line < 0 || line > count) throw new Error(`insert_line must be from 0 to ${count}.`);
  if (fresh === "") throw new Error("give the text to insert as new_text.");
  let at = before.startsWith("\ufeff") ? 1 : 0;
  for (let i = 0; i < line; i++) at = before.indexOf("\n", at) + 1 || before.length;
  const lineEnd = lineEndAt(before, at);
  const body = fresh.replace(/\r?\n$/, "").replace(/\r?\n/g, lineEnd);
  const inserted = line > 0 && before[at - 1] !== "\n" ? lineEnd + body : body + lineEnd;
  return { after: before.slice(0, at) + inserted + before.slice(at), lines: [line + 1] };
}

function editsIn({ old_text, new_text, replace_all, edits: given = [] }: Args): Edit[] {
  if (given.length > MAX_EDITS) throw new Error(`one call takes at most ${MAX_EDITS} edits.`);
  // Whether an edit is only filler. Some models fill every argument, with empty text or with the same edit twice.
  const isFiller = (edit: Edit): boolean =>
    (!edit.old_text && !edit.new_text) || (edit.old_text === old_text && edit.new_text === new_text);
  const edits = (old_text || new_text) && given.every(isFiller) ? [] : given;
  if (edits.length > 0 && (old_text || new_text))
    throw new Error("give edits, or old_text and new_text, but not both.");
  if (edits.length > 0) return edits.map((edit) => ({ replace_all, ...edit }));
  if (old_text === undefined || new_text === undefined)
    throw new Error(
      "give both old_text and new_text, or a list of such pairs as edits. To add text at the end, use write_file with append.",
    );
  return [{ old_text, new_text, replace_all }];
}

/**
 * Applies all edits. It continues after a failed edit, so that one error message lists up to `MAX_LISTED` failures.
 */
function applyAll(before: string, edits: Edit[], literal: boolean): Changed {
  let after = before;
  let lines: number[] = [];
  const failures: string[] = [];
  for (const [i, { old_text: old, new_text: fresh, replace_all = false }] of edits.entries()) {
    try {
      const replaced = replaceText(after, old, fresh, replace_all);
      if (!literal) checkNotCopied({ file: after, old, fresh, line: replaced.lines[0] ?? 1 });
      after = replaced.text;
      lines = lines.concat(replaced.lines);
    } catch (error) {
      if (edits.length === 1) throw error;
      failures.push(`Edit ${i + 1}: ${messageOf(error)}`);
      if (failures.length === MAX_LISTED) break;
    }
    if (before.length > LARGE_TEXT) collectGarbage();
  }
  if (failures.length > 0)
    throw new Error(
      `none of the ${edits.length} edits was made. Fix these and send them all again.\n${failures.join("\n")}`,
    );
  return { after, lines };
}
