import { statSync } from "node:fs";
import { join } from "node:path";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { walkVisible } from "../system/files/ignores.ts";
import { linkTarget } from "../system/files/paths.ts";
import { ripgrep } from "../system/processes/ripgrep.ts";
import { shortPath } from "../util/paths.ts";
import { type BuiltInTool, parameters, resolveToolPath, type ToolContext, text } from "./context.ts";
import { describeFolder } from "./folder-shape.ts";
import { rejectInventedRoot } from "./path-errors.ts";
import { asOperand, scopeOf, withoutDot } from "./search-scope.ts";

/**
 * How many names are listed. More are shown for a call with a glob, because the caller is then looking for specific
 * files.
 */
const SHOWN = { files: 80, matching: 300, links: 30 };
const MAX_COUNTED = 200_000;
const MAX_FOLDERS_FOR_LINKS = 1000;

export const listFiles: BuiltInTool<{ path?: string; glob?: string }> = {
  name: "list_files",
  description: "List files at any depth.",
  parameters: parameters({ "path?": text(), "glob?": text() }),
  readOnly: true,
  prepare({ path = ".", glob }, context) {
    const place = resolveToolPath(context, path);
    rejectInventedRoot(place, context);
    return {
      effect: { kind: "read", ...place },
      async run({ signal }) {
        const { target, wants } = scopeOf(place, glob, context);
        const { files, complete } = await listFilesIn(context, target, wants, signal);
        const count = { unit: "files", n: files.length } as const;
        if (files.length === 0 && !complete) throw new Error("there are too many files to go through. Narrow path.");
        const links = linksIn(place.path, context.workspace, wants);
        if (files.length + links.length === 0)
          return { text: "No files found. Those that .gitignore hides are not listed.", count };
        const fits = complete && files.length <= (glob ? SHOWN.matching : SHOWN.files);
        const heading = `${complete ? "" : "Over "}${files.length} files, by folder. Narrow path or glob for more names.`;
        const lines = fits ? files.sort() : [heading, ...describeFolder(files, target)];
        return { text: [...lines, ...links].join("\n"), count };
      },
    };
  },
};

/** Lists shallow files first, because they tell the most about a project. */
export async function listFilesIn(
  { workspace, processes }: Pick<ToolContext, "workspace" | "processes">,
  target: string,
  wants: (file: string) => boolean,
  signal: AbortSignal,
): Promise<{ files: string[]; complete: boolean }> {
  const found: { file: string; depth: number }[] = [];
  const onRecord = (record: string): boolean => {
    const file = withoutDot(record);
    if (wants(file)) found.push({ file, depth: file.split("/").length });
    return found.length < MAX_COUNTED;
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

/** Lists symlinks with their targets. Ripgrep skips them, both here and in a search. */
function linksIn(folder: string, workspace: string, wants: (file: string) => boolean): string[] {
  const links: string[] = [];
  let folders = 0;
  for (const { path, entries } of walkVisible(folder, workspace, ({ kind }) => kind !== "file")) {
    for (const { name, kind } of entries) {
      const link = join(path, name);
      const shown = kind === "link" && shortPath(link, workspace);
      if (!shown) continue;
      // A linked folder is always listed, because the glob cannot be tested against its contents.
      const isFolder = tolerate(UNREACHABLE, () => statSync(link).isDirectory());
      if (isFolder || wants(shown)) links.push(`${shown}${isFolder ? "/" : ""} -> ${linkTarget(link)}`);
    }
    if (++folders === MAX_FOLDERS_FOR_LINKS) break;
  }
  const more = links.length - SHOWN.links;
  return more > 0 ? [...links.slice(0, SHOWN.links), `[${more} more links]`] : links;
}
