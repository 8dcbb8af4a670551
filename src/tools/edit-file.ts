import { type BuiltInTool, flag, parameters, text } from "./context.ts";
import { codecFor } from "./encodings.ts";
import { replaceText } from "./replace.ts";
import { missing, rewriting } from "./text-file.ts";

interface Args {
  path: string;
  old_text: string;
  new_text: string;
  replace_all?: boolean;
  encoding?: string;
}

export const editFile: BuiltInTool<Args> = {
  name: "edit_file",
  description: "Replace old_text with new_text in a file. old_text must match one place, unless replace_all is set.",
  parameters: parameters({
    path: text(),
    old_text: text("Copied from the file, without line numbers"),
    new_text: text(),
    "replace_all?": flag(),
    "encoding?": text("Only if not UTF-8"),
  }),
  prepare: (args, context) =>
    rewriting(context, args.path, async (existing, name, place) => {
      if (!existing) throw missing(place, context);
      const codec = await codecFor(existing.bytes, name, args.encoding);
      const decode = codec.decoder();
      const before = decode(existing.bytes) + decode();
      if (!codec.encode(before).equals(existing.bytes)) {
        throw new Error(
          `${name} would not come back byte for byte through ${args.encoding}, so nothing was changed. Try a wider encoding, such as "gb18030".`,
        );
      }
      const { text: after, lines } = replaceText(before, args.old_text, args.new_text, args.replace_all ?? false);
      const where = lines.length === 1 ? `line ${lines[0]}` : `${lines.length} places`;
      return { before, after, bytes: codec.encode(after), report: `Edited ${name} at ${where}.` };
    }),
};
