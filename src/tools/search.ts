import { resolve } from "node:path";
import { QueryError, ripgrep } from "../system/processes/ripgrep.ts";
import { messageOf } from "../util/text.ts";
import { type BuiltInTool, flag, integer, parameters, resolveToolPath, text } from "./context.ts";
import { Hits } from "./hits.ts";
import { asOperand, scopeOf, withoutDot } from "./search-scope.ts";

interface Args {
  pattern: string;
  path?: string;
  glob?: string;
  context?: number;
  files_only?: boolean;
  ignore_case?: boolean;
}

const MAX_CONTEXT = 200;
const BINARY_NOTE = '(found "\\0" byte around offset';
const OUTPUT = [
  "--null",
  "--line-number",
  "--with-filename",
  "--no-heading",
  "--no-context-separator",
  "--crlf",
  "--max-columns=300",
  "--max-columns-preview",
];

export const search: BuiltInTool<Args> = {
  name: "search",
  description: "Find lines by regular expression (ripgrep).",
  parameters: parameters({
    pattern: text(),
    "path?": text(),
    "glob?": text(),
    "context?": integer("Lines around each hit; saves a read"),
    "files_only?": flag(),
    "ignore_case?": flag(),
  }),
  readOnly: true,
  prepare({ pattern, path = ".", glob, context: around = 0, files_only = false, ignore_case }, context) {
    if (around < 0 || around > MAX_CONTEXT) throw new Error(`context must be from 0 to ${MAX_CONTEXT}.`);
    const place = resolveToolPath(context, path);
    return {
      effect: { kind: "read", ...place },
      async run({ signal }) {
        const { workspace, processes } = context;
        const { target, wants } = scopeOf(place, glob, context);
        const hits = new Hits();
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
          if (last.wanted && line) hits.add(file, line.trimEnd());
          return !hits.full;
        };
        const options = [`--context=${files_only ? 0 : around}`, ignore_case ? "--ignore-case" : "--case-sensitive"];
        const args = [...OUTPUT, ...options, ...byExtension(glob), `--regexp=${pattern}`, "--", asOperand(target)];
        const query = { workspace, args, separator: "\n", onRecord };
        const complete = await ripgrep(query, processes, signal).catch(explainQuery);
        const count = { unit: "matches", n: hits.total } as const;
        if (hits.total === 0 && complete) return { text: NO_MATCHES, count };
        const footer = complete ? "" : "\n[Stopped early, so there may be more. Narrow pattern, path or glob.]";
        return { text: (files_only ? hits.counts() : hits.show(around > 0)) + footer, count };
      },
    };
  },
};

const NO_MATCHES =
  "No matches. Ignored, linked, binary and secret files are not searched, and only UTF-8 text can match.";

function explainQuery(error: unknown): never {
  if (!(error instanceof QueryError)) throw error;
  throw new Error(
    `${messageOf(error)}\nMatch within one line, and escape ( ) [ ] { } . * + ? | with a backslash to mean them literally.`,
  );
}

/** Lets ripgrep skip files whose extension cannot match the glob. */
function byExtension(glob = ""): string[] {
  const extension = /^[^!].*?(\.(\w+|\{[\w,]+\}))$/.exec(glob)?.[1];
  return extension ? [`--type-add=wanted:*${extension}`, "--type=wanted"] : [];
}
