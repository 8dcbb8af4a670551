import { resolve } from "node:path";
import { compareText, messageOf } from "../core/text.ts";
import { QueryError, ripgrep } from "../host/ripgrep.ts";
import { type BuiltInTool, parameters, placeOf, text } from "./context.ts";
import { asOperand, scopeOf, withoutDot } from "./search-scope.ts";

const SHOWN = 100;
const MOST_COUNTED = 5000;
const BINARY_NOTE = '(found "\\0" byte around offset';
const OUTPUT = [
  "--null",
  "--line-number",
  "--with-filename",
  "--no-heading",
  "--crlf",
  "--max-columns=300",
  "--max-columns-preview",
];

export const search: BuiltInTool<{ pattern: string; path?: string; glob?: string }> = {
  name: "search",
  description: "Find lines that match a regular expression (ripgrep syntax; (?i) ignores case). Honours .gitignore.",
  parameters: parameters({ pattern: text(), "path?": text("A file or folder"), "glob?": text("e.g. *.ts") }),
  readOnly: true,
  prepare({ pattern, path = ".", glob }, context) {
    const place = placeOf(context, path);
    return {
      effect: { kind: "read", ...place },
      async run({ signal }) {
        const { workspace, processes } = context;
        const { target, wants } = scopeOf(place, glob, context);
        const hits: { file: string; line: string }[] = [];
        // The gate has judged the path that was named, but not the files below it.
        const mayRead = (file: string): boolean => file === target || !context.isPrivate(resolve(workspace, file));
        let last = { file: "", wanted: false };
        let nameSoFar = "";
        const onRecord = (record: string): boolean => {
          const [name = "", line] = (nameSoFar + record).split("\0");
          // A name may hold a newline, and the part before it may be what makes the file private.
          nameSoFar = line === undefined && !name.includes(BINARY_NOTE) ? `${name}\n` : "";
          const file = withoutDot(name);
          if (file !== last.file) last = { file, wanted: wants(file) && mayRead(file) };
          if (last.wanted && line) hits.push({ file, line: line.trimEnd() });
          return hits.length < MOST_COUNTED;
        };
        const args = [...OUTPUT, ...byExtension(glob), `--regexp=${pattern}`, "--", asOperand(target)];
        const complete = await ripgrep({ workspace, args, separator: "\n", onRecord }, processes, signal).catch(
          (error) => {
            if (!(error instanceof QueryError)) throw error;
            throw new Error(
              `${messageOf(error)}\nMatch within one line, and escape ( ) [ ] { } . * + ? | with a backslash to mean them literally.`,
            );
          },
        );
        const count = { unit: "matches", n: hits.length } as const;
        if (hits.length === 0 && complete)
          return {
            text: "No matches. Ignored, binary and secret files are not searched, and only UTF-8 text can match.",
            count,
          };
        const sorted = hits.toSorted((a, b) => compareText(a.file, b.file));
        const rest = sorted.slice(SHOWN);
        const footer = `\n[${complete ? "" : "Stopped early: at least "}${rest.length} more matches in ${new Set(rest.map(({ file }) => file)).size} files. Narrow pattern, path or glob.]`;
        return {
          text:
            sorted
              .slice(0, SHOWN)
              .map(({ file, line }) => `${file}:${line}`)
              .join("\n") + (rest.length > 0 || !complete ? footer : ""),
          count,
        };
      },
    };
  },
};

/** Spares ripgrep the files that the glob would turn away anyway. */
function byExtension(glob = ""): string[] {
  const extension = /^[^!].*?(\.(\w+|\{[\w,]+\}))$/.exec(glob)?.[1];
  return extension ? [`--type-add=wanted:*${extension}`, "--type=wanted"] : [];
}
