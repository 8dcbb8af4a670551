import type { Seen } from "../core/events.ts";
import { messageOf } from "../core/text.ts";
import { collectGarbage } from "../host/memory.ts";
import { type BuiltInTool, flag, parameters, type ToolContext, text } from "./context.ts";
import { checkNotCopied } from "./copied-text.ts";
import { codecFor, isUtf8Name } from "./encodings.ts";
import { replaceText } from "./replace.ts";
import { rewriting, type Target } from "./rewrite.ts";
import { missing } from "./text-file.ts";
import { countLines, firstUnseenLine } from "./unseen-file.ts";

interface Edit {
  old_text: string;
  new_text: string;
  replace_all?: boolean;
}

interface Args extends Partial<Edit> {
  path: string;
  edits?: Edit[];
  encoding?: string;
  literal?: boolean;
}

const MOST_EDITS = 200;
const MOST_LISTED = 8;
/** In characters. Each edit leaves a dead copy of the text behind. */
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
  unlisted: { literal: flag() },
  prepare(args, context) {
    const edits = editsIn(args);
    return rewriting(context, args.path, async (target) => {
      const { existing, name, place } = target;
      if (!existing) throw missing(place, context);
      const codec = await codecFor(existing.bytes, name, args.encoding);
      const decode = codec.decoder();
      const before = decode(existing.bytes) + decode();
      if (!isUtf8Name(args.encoding) && !codec.encode(before).equals(existing.bytes)) {
        throw new Error(
          `${name} would not come back byte for byte through ${args.encoding}, so nothing was changed. Try a wider encoding, such as "gb18030".`,
        );
      }
      const { after, lines } = applyAll(before, edits, args.literal ?? false);
      const listed = `line${lines.length > 1 ? "s" : ""} ${lines.join(", ")}`;
      const where = lines.length > MOST_LISTED || lines.length > edits.length ? `${lines.length} places` : listed;
      const known = knownAfterEdit(before, after, target, context);
      return { before, after, bytes: codec.encode(after), report: `Edited ${name} at ${where}.`, known };
    });
  },
};

/** An edit shows the model nothing new: neither the unread lines, nor a change that someone else has made. */
function knownAfterEdit(
  before: string,
  after: string,
  target: Target,
  context: ToolContext,
): Pick<Seen, "parts"> | undefined {
  if (firstUnseenLine(before, target, context) === undefined) return {};
  const parts = target.existing?.seen?.parts;
  if (!parts) return undefined;
  // Once lines have moved, the numbers of the parts no longer say what was read.
  return { parts: countLines(before) === countLines(after) ? parts : [] };
}

function editsIn({ old_text, new_text, replace_all, edits = [] }: Args): Edit[] {
  if (edits.length > MOST_EDITS) throw new Error(`one call takes at most ${MOST_EDITS} edits.`);
  // Some models fill in every argument, with empty text for those that they do not use.
  if (edits.length > 0 && (old_text || new_text))
    throw new Error("give edits, or old_text and new_text, but not both.");
  if (edits.length > 0) return edits.map((edit) => ({ replace_all, ...edit }));
  if (old_text === undefined || new_text === undefined)
    throw new Error("give both old_text and new_text, or a list of such pairs as edits.");
  return [{ old_text, new_text, replace_all }];
}

/** Goes on past a failure, so that one answer names all that must be fixed. */
function applyAll(before: string, edits: Edit[], literal: boolean): { after: string; lines: number[] } {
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
      if (failures.push(`Edit ${i + 1}: ${messageOf(error)}`) === MOST_LISTED) break;
    }
    if (before.length > LARGE_TEXT) collectGarbage();
  }
  if (failures.length > 0)
    throw new Error(
      `none of the ${edits.length} edits was made. Fix these and send them all again.\n${failures.join("\n")}`,
    );
  return { after, lines };
}
