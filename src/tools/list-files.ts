import { dirname } from "node:path";
import { ripgrep } from "../host/ripgrep.ts";
import { type BuiltInTool, parameters, placeOf, type ToolContext, text } from "./context.ts";
import { asOperand, scopeOf, withoutDot } from "./search-scope.ts";

const SHOWN = { files: 300, folders: 30 };
const MOST_COUNTED = 200_000;

export const listFiles: BuiltInTool<{ path?: string; glob?: string }> = {
  name: "list_files",
  description: "List files at any depth, without those that .gitignore hides.",
  parameters: parameters({ "path?": text("A folder"), "glob?": text("e.g. *.ts or src/**/test*") }),
  readOnly: true,
  prepare({ path = ".", glob }, context) {
    const place = placeOf(context, path);
    return {
      effect: { kind: "read", ...place },
      async run({ signal }) {
        const { target, wants } = scopeOf(place, glob, context);
        const { files, complete } = await filesIn(context, target, wants, signal);
        const count = { unit: "files", n: files.length } as const;
        if (files.length === 0 && !complete) throw new Error("there are too many files to go through. Narrow path.");
        if (files.length === 0) return { text: "No files found. Those that .gitignore hides are not listed.", count };
        const shown = files.slice(0, SHOWN.files).sort();
        const rest = files.slice(SHOWN.files);
        const footer = `\n[${complete ? "" : "Over "}${rest.length} more files, in ${busiestFolders(rest, target)}. Narrow path or glob.]`;
        return { text: shown.join("\n") + (rest.length > 0 || !complete ? footer : ""), count };
      },
    };
  },
};

/** Shallow files first: they say most about a project. */
export async function filesIn(
  { workspace, processes }: Pick<ToolContext, "workspace" | "processes">,
  target: string,
  wants: (file: string) => boolean,
  signal: AbortSignal,
): Promise<{ files: string[]; complete: boolean }> {
  const found: { file: string; depth: number }[] = [];
  const onRecord = (record: string): boolean => {
    const file = withoutDot(record);
    if (wants(file)) found.push({ file, depth: file.split("/").length });
    return found.length < MOST_COUNTED;
  };
  const complete = await ripgrep(
    { workspace, args: ["--files", "--null", "--", asOperand(target)], separator: "\0", onRecord },
    processes,
    signal,
  );
  return {
    files: found.sort((a, b) => a.depth - b.depth || (a.file < b.file ? -1 : 1)).map(({ file }) => file),
    complete,
  };
}

function busiestFolders(files: string[], target: string): string {
  const depth = (target === "." ? 0 : target.split("/").length) + 2;
  const counts = new Map<string, number>();
  for (const folder of files.map((file) => dirname(file).split("/", depth).join("/")))
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const busiest = [...counts].sort(([, a], [, b]) => b - a).slice(0, SHOWN.folders);
  return busiest.map(([folder, n]) => `${folder}/ (${n})`).join(", ") + (counts.size > SHOWN.folders ? ", …" : "");
}
