import { countOf } from "../util/text.ts";
import { type BuiltInTool, flag, parameters, type ToolContext, text } from "./context.ts";
import { checkNoLineCut, checkNotCopied } from "./copied-text.ts";
import { codecFor } from "./encodings.ts";
import { type Rewrite, rewriting, type Target } from "./rewrite.ts";
import { firstUnseenLine, refuseUnseen } from "./unseen-file.ts";

const BOM = "\ufeff";

export const writeFile: BuiltInTool<{ path: string; content: string; literal?: boolean }> = {
  name: "write_file",
  description: "Create a file and its folders, or replace a file that you have read.",
  parameters: parameters({ path: text(), content: text() }),
  unlisted: { literal: flag() },
  prepare: ({ path, content, literal }, context) =>
    rewriting(context, path, (target) => planWrite(target, content, literal, context)),
};

export async function planWrite(
  target: Target,
  content: string,
  literal: boolean | undefined,
  context: ToolContext,
): Promise<Rewrite> {
  const { existing, name } = target;
  const before = await textOf(existing?.bytes ?? Buffer.alloc(0), name);
  const after = inStyleOf(before, content);
  const unseen = after === before ? undefined : firstUnseenLine(before, target, context);
  // The model may discard the unread rest of a long file, but only once it has been shown some of this version.
  const discardsRest = literal && existing?.seen;
  if (unseen && !discardsRest) throw refuseUnseen(before, unseen, target, context);
  if (before && !literal) {
    checkNotCopied({ file: before, old: before, fresh: content, line: 1 });
    checkNoLineCut(before, content);
  }
  const bytes = (await codecFor(Buffer.alloc(0), name)).encode(after);
  const report = `${existing ? "Replaced" : "Created"} ${name} (${bytes.length} bytes).`;
  return { before, after, bytes, report, known: {} };
}

async function textOf(bytes: Buffer, name: string): Promise<string> {
  try {
    const decode = (await codecFor(bytes, name)).decoder();
    return decode(bytes) + decode();
  } catch {
    throw new Error(
      `${name} is not UTF-8 text, and writing it whole would change its encoding. Use edit_file with encoding, or delete the file first.`,
    );
  }
}

/** Keeps the old file's byte order mark and its most common line ending. */
function inStyleOf(old: string, content: string): string {
  const all = countOf("\n", old);
  const crlf = countOf("\r\n", old);
  const body = all === 0 ? content : content.replace(/\r?\n/g, crlf * 2 > all ? "\r\n" : "\n");
  return old.startsWith(BOM) && !body.startsWith(BOM) ? BOM + body : body;
}
