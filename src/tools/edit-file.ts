import type { Action } from "../core/tool.ts";
import { type JsonObject, messageOf } from "../util/text.ts";
import { type BuiltInTool, flag, integer, parameters, type ToolContext, text } from "./context.ts";
import { decodeForEdit } from "./editable-text.ts";
import { applyEdits, type Edit, listEdits, MAX_LISTED_LINES } from "./edits.ts";
import { insertAfterLine } from "./insert.ts";
import { type PatchOptions, patching } from "./patch/action.ts";
import { missing } from "./path-errors.ts";
import type { Changed } from "./replace.ts";
import { type Rewrite, rewriting, type Target } from "./rewrite.ts";
import { isShort, withWholeFile } from "./short-file.ts";
import { firstUnseenLine, knownAfterEdit } from "./unseen-file.ts";
import { planWrite } from "./write-file.ts";

interface Args extends Partial<Edit>, PatchOptions {
  path: string;
  edits?: Edit[];
  patch?: string;
  insert_line?: number;
}

const EDIT = parameters({
  "old_text?": text(),
  "before?": text(),
  "after?": text(),
  new_text: text(),
  "replace_all?": flag(),
});

export const editFile: BuiltInTool<Args> = {
  name: "edit_file",
  description:
    "Each edit puts new_text in place of old_text, or before or after the line that holds a text. Quote exactly, and just enough to match once.",
  parameters: parameters({
    path: text(),
    "edits?": { type: "array", items: EDIT },
    "encoding?": text(),
  }),
  rare: ["encoding"],
  writes: true,
  unlisted: {
    // A single edit may stand beside the path.
    ...(EDIT.properties as JsonObject),
    literal: flag(),
    patch: text(),
    cwd: text(),
    insert_line: integer(),
  },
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
  if (edit?.old_text !== "" || edit.before || edit.after || others.length > 0 || effect.kind !== "write" || !preview)
    return action;
  const asWrite = { tool: "write_file", args: { path: args.path, content: edit.new_text } };
  return { ...action, parts: [{ ...asWrite, effect: { ...effect, kind: "write" }, change: "added", preview }] };
}

function planFor(args: Args, context: ToolContext): (target: Target) => Promise<Rewrite> {
  const { insert_line: line, new_text: fresh = "", literal = false } = args;
  const edits = line === undefined ? listEdits(args) : [];
  const createsFile = edits.length === 1 && edits[0]?.old_text === "";
  return async (target) => {
    const { existing, name, place } = target;
    if (createsFile && !existing?.bytes.length) return planWrite(target, edits[0]?.new_text ?? "", literal, context);
    if (!existing) throw missing(place, context);
    if (line !== undefined && existing.changedSinceRead)
      throw new Error(`${name} has changed since you read it, so its line numbers may have moved. Read it again.`);
    const { text: before, encode } = await decodeForEdit(existing.bytes, name, args.encoding);
    const editing = { path: place.path, literal, listKnown: context.listKnown };
    const change = async (): Promise<Changed> =>
      line === undefined ? applyEdits(before, edits, editing) : insertAfterLine(before, line, fresh);
    const { text: after, lines, notes = [] } = await showFileOnFailure(change, before, target, context);
    const isMany = lines.length > Math.min(MAX_LISTED_LINES, Math.max(1, edits.length));
    const report = [`Edited ${name} at ${isMany ? `${lines.length} places` : listLines(lines)}.`, ...notes].join(" ");
    return { before, after, bytes: encode(after), report, known: knownAfterEdit(before, after, target, context) };
  };
}

function listLines(lines: number[]): string {
  const sorted = [...new Set(lines)].sort((a, b) => a - b);
  return `line${sorted.length > 1 ? "s" : ""} ${sorted.join(", ")}`;
}

/**
 * An edit of a file that the model has not read is a guess. If the edit fails, a short file is shown with the error.
 */
async function showFileOnFailure(
  change: () => Promise<Changed>,
  before: string,
  target: Target,
  context: ToolContext,
): Promise<Changed> {
  try {
    return await change();
  } catch (error) {
    const { existing, place } = target;
    if (!existing || !isShort(before) || !firstUnseenLine(before, target, context) || !context.mayShow(place))
      throw error;
    throw withWholeFile(messageOf(error), before, { path: place.path, stamp: existing.stamp });
  }
}
