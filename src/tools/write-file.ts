import { countLines } from "../util/text.ts";
import { type BuiltInTool, flag, parameters, type ToolContext, text } from "./context.ts";
import { checkNoLineCut, checkNotCopied } from "./copied-text.ts";
import { formatCells, isNotebookPath, parseNotebook } from "./documents/notebook.ts";
import { decodeForEdit, type EditableText } from "./editable-text.ts";
import { BOM, usualLineEnd } from "./line-ends.ts";
import { type Rewrite, rewriting, type Target } from "./rewrite.ts";
import { firstUnseenLine, knownAfterEdit, refuseUnseen } from "./unseen-file.ts";

interface Args {
  path: string;
  content: string;
  append?: boolean;
  literal?: boolean;
}

export const writeFile: BuiltInTool<Args> = {
  name: "write_file",
  description: "Create a file, or replace one that you have read.",
  parameters: parameters({ path: text(), content: text(), "append?": flag() }),
  writes: true,
  unlisted: { literal: flag() },
  prepare: ({ path, content, append, literal }, context) =>
    rewriting(context, path, (target) => (append ? planAppend : planWrite)(target, content, literal, context)),
};

export async function planWrite(
  target: Target,
  content: string,
  literal: boolean | undefined,
  context: ToolContext,
): Promise<Rewrite> {
  const { existing, name } = target;
  const old = await decodeWhole(target, "utf-8");
  const before = old.text;
  const { text: after, encode } = isNotebookPath(name)
    ? await readNotebookContent(content, old, target, literal)
    : { ...old, text: inStyleOf(before, content) };
  const unseen = after === before ? undefined : firstUnseenLine(before, target, context);
  // The model may discard the unread rest of a long file, but only once it has been shown some of this version.
  const discardsRest = literal && existing?.seen;
  if (unseen && !discardsRest) throw refuseUnseen(before, unseen, target, context);
  if (before && !literal) {
    checkNotCopied({ file: before, old: before, fresh: content, line: 1 });
    checkNoLineCut(before, content);
  }
  const bytes = encode(after);
  const report = `${existing ? "Replaced" : "Created"} ${name} (${bytes.length} bytes).`;
  return { before, after, bytes, report, known: {} };
}

/** Appending loses nothing, so the model need not have read the file. The new text starts on a line of its own. */
async function planAppend(
  target: Target,
  content: string,
  literal: boolean | undefined,
  context: ToolContext,
): Promise<Rewrite> {
  const { existing, name } = target;
  if (!existing?.bytes.length) return planWrite(target, content, literal, context);
  if (content === "") throw new Error("content is empty, so there is nothing to append.");
  const { text: before, encode } = await decodeWhole(target);
  const existingLines = `${before.replaceAll("\r\n", "\n").trim()}\n`;
  if (!literal && content.trimEnd().startsWith(existingLines)) {
    throw new Error(
      `content starts with all that ${name} already holds, so nothing was written. Send only the new text. To repeat it on purpose, add "literal": true.`,
    );
  }
  const line = countLines(before) + 1;
  if (!literal) checkNotCopied({ file: before, old: "", fresh: content, line });
  const start = /(^\ufeff?|\n)$/.test(before.slice(-2)) || /^\r?\n/.test(content) ? "" : "\n";
  const end = before.endsWith("\n") && !content.endsWith("\n") ? "\n" : "";
  const after = before + withLineEndsOf(before, start + content + end);
  const known = knownAfterEdit(before, after, target, context);
  return { before, after, bytes: encode(after), report: `Appended to ${name} at line ${line}.`, known };
}

/** A notebook can be written as JSON or as cells. Anything else would leave a file that Jupyter cannot open. */
async function readNotebookContent(
  content: string,
  old: EditableText,
  { name }: Target,
  literal: boolean | undefined,
): Promise<EditableText> {
  const notebook = parseNotebook(content);
  if (notebook) return { text: formatCells(notebook).text, encode: () => Buffer.from(content) };
  if (literal) return { text: content, encode: () => Buffer.from(content) };
  if (!content.trimStart().startsWith("["))
    throw new Error(
      `this is not a notebook, so ${name} was not written. Write valid JSON, or cells that each start with a line such as [new cell: code].`,
    );
  const { applyCells } = await import("./documents/notebook-edit.ts");
  return { text: content, encode: old.isNotebook ? old.encode : (cells) => Buffer.from(applyCells(cells)) };
}

async function decodeWhole({ existing, name }: Target, encoding?: string): Promise<EditableText> {
  return decodeForEdit(existing?.bytes ?? Buffer.alloc(0), name, encoding).catch(() => {
    throw new Error(
      `${name} is not UTF-8 text, and writing it whole would change its encoding. Use edit_file with encoding, or delete the file first.`,
    );
  });
}

/** Keeps the old file's byte order mark and its most common line ending. */
function inStyleOf(old: string, content: string): string {
  const body = withLineEndsOf(old, content);
  return old.startsWith(BOM) && !body.startsWith(BOM) ? BOM + body : body;
}

function withLineEndsOf(old: string, content: string): string {
  return old.includes("\n") ? content.replace(/\r?\n/g, usualLineEnd(old)) : content;
}
