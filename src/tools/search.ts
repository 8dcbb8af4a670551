import { resolve } from "node:path";
import type { Outcome } from "../core/tool.ts";
import { QueryError, ripgrep } from "../system/processes/ripgrep.ts";
import { withSlashes } from "../util/paths.ts";
import { messageOf } from "../util/text.ts";
import { type BuiltInTool, flag, integer, parameters, resolveToolPath, type ToolContext, text } from "./context.ts";
import { isPdf } from "./documents/documents.ts";
import { isNotebookPath } from "./documents/notebook.ts";
import type { PdfFile } from "./documents/pdf.ts";
import { isGbkFile } from "./gbk.ts";
import { showHitGroups } from "./hit-groups.ts";
import { Hits } from "./hits.ts";
import { rejectInventedRoot } from "./path-errors.ts";
import { asOperand, type Scope, scopeOf, withoutDot } from "./search-scope.ts";
import { statIfThere } from "./text-file.ts";

interface Args {
  pattern: string;
  path?: string;
  glob?: string;
  context?: number;
  files_only?: boolean;
  ignore_case?: boolean;
}

const MAX_CONTEXT = 200;
/** When a search is repeated for GBK text, at most this many files are decoded to show their hits. */
const MAX_DECODED_FILES = 100;
const MAY_MATCH_CHINESE = /[^\0-\x7f]|\\[pPuU]|\\x\{/;
const BINARY_NOTE = '(found "\\0" byte around offset';
/** A result line that holds only base64, which is how a notebook stores its images. */
const EMBEDDED_DATA = /^\d+[:-]\s*(?:"[\w/+.-]+": *)?"[A-Za-z0-9+/]{72,}/;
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
  description: "Find lines by regex (ripgrep); (?i) ignores case.",
  parameters: parameters({
    pattern: text(),
    "path?": text(),
    "glob?": text(),
    "context?": integer(),
    "files_only?": flag(),
    "ignore_case?": flag(),
  }),
  rare: ["ignore_case"],
  readOnly: true,
  prepare(args, context) {
    const { path = ".", glob, context: around = 0, files_only } = args;
    if (around < 0 || around > MAX_CONTEXT) throw new Error(`context must be from 0 to ${MAX_CONTEXT}.`);
    const place = resolveToolPath(context, path);
    rejectInventedRoot(place, context);
    return {
      effect: { kind: "read", ...place },
      async run({ signal }) {
        const scope = scopeOf(place, glob, context);
        if (statIfThere(place.path)?.isFile() && isPdf(place.path))
          return searchInPdf(args, { path: place.path, name: scope.target, signal }, context);
        const { hits, complete } = await findHits(args, scope, context, signal);
        const count = { unit: "matches", n: hits.total } as const;
        if (hits.total === 0 && complete) return { text: NO_MATCHES, count };
        const footer = complete ? "" : "\n[Stopped early, so there may be more. Narrow pattern, path or glob.]";
        if (files_only) return { text: hits.counts() + footer, count };
        if (hits.tooMany) return { text: hits.summarize() + footer, count };
        const view = { workspace: context.workspace, around, signal };
        return { text: (await showHitGroups(hits.sorted(), view)) + footer, count };
      },
    };
  },
};

const NO_MATCHES =
  "No matches. Ignored, linked, binary and secret files are not searched, and only UTF-8 and GBK text can match. To search a PDF, give it as path.";

async function searchInPdf(args: Args, file: Required<PdfFile>, context: ToolContext): Promise<Outcome> {
  const { searchPdf } = await import("./documents/search-pdf.ts");
  const { text, count } = await searchPdf(file, async (path) => {
    const scope = { target: withSlashes(path), wants: () => true };
    const { hits } = await findHits({ ...args, glob: undefined }, scope, context, file.signal);
    return hits.sorted()[0]?.[1];
  });
  return { text, count: { unit: "matches", n: count } };
}

/** Searches as UTF-8, and once more as GBK wherever that could find other hits or show them better. */
async function findHits(
  { pattern, glob, context: around = 0, files_only, ignore_case }: Args,
  { target, wants }: Scope,
  { workspace, processes, isPrivate }: ToolContext,
  signal: AbortSignal,
): Promise<{ hits: Hits; complete: boolean }> {
  const hits = new Hits();
  const options = [`--context=${files_only ? 0 : around}`, ignore_case ? "--ignore-case" : "--case-sensitive"];
  // Only the named path has passed the permission check, so each file below it is checked here.
  const mayRead = (file: string): boolean => file === target || !isPrivate(resolve(workspace, file));
  const isGbk = (file: string): boolean => isGbkFile(resolve(workspace, file));

  function searchIn(targets: string[], asGbk: boolean): Promise<boolean> {
    let last = { file: "", wanted: false };
    let nameSoFar = "";
    const onRecord = (record: string): boolean => {
      const [name = "", line] = (nameSoFar + record).split("\0");
      // A file name may contain a newline, and the part before it may be what makes the file private.
      nameSoFar = line === undefined && !name.includes(BINARY_NOTE) ? `${name}\n` : "";
      if (line === undefined) return true;
      const file = withoutDot(name);
      if (file !== last.file) last = { file, wanted: wants(file) && mayRead(file) && (!asGbk || isGbk(file)) };
      if (isNotebookPath(file) && EMBEDDED_DATA.test(line)) return true;
      if (last.wanted) hits.add(file, line.trimEnd(), asGbk);
      return !hits.full;
    };
    const flags = [...OUTPUT, ...options, ...byExtension(glob), ...(asGbk ? ["--encoding=gb18030"] : [])];
    const args = [...flags, `--regexp=${pattern}`, "--", ...targets.map(asOperand)];
    return ripgrep({ workspace, args, separator: "\n", onRecord }, processes, signal).catch(explainQuery);
  }

  if (!(await searchIn([target], false))) return { hits, complete: false };
  if (MAY_MATCH_CHINESE.test(pattern)) return { hits, complete: await searchIn([target], true) };
  const withOtherBytes = hits.sorted().filter(([, { lines }]) => lines.some((line) => /[^\0-\x7f]/.test(line)));
  const garbled = withOtherBytes
    .slice(0, MAX_DECODED_FILES)
    .map(([file]) => file)
    .filter(isGbk);
  return { hits, complete: garbled.length === 0 || (await searchIn(garbled, true)) };
}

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
