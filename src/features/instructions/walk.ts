import { statSync } from "node:fs";
import { join } from "node:path";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { entriesIn, resolveLinks } from "../../system/files/paths.ts";
import type { Phrase } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

const MAX_FOLDERS = 2000;

/** Returns false to skip the folder's subfolders. */
export type FolderVisitor = (folder: string, files: string[]) => boolean;

/**
 * Walks a folder of skills, commands, rules or subagents. It follows links, visits each real folder once, and skips
 * hidden entries and `node_modules`. `refuse` is called for each path that cannot be walked.
 */
export function walkFolders(start: string, visit: FolderVisitor, refuse: (path: string, why: Phrase) => void): void {
  const seen = new Set<string>();
  const queue = [start];
  for (const folder of queue) {
    const real = resolveLinks(folder);
    if (seen.has(real)) continue;
    seen.add(real);
    if (seen.size > MAX_FOLDERS) {
      refuse(folder, texts.tooWide(MAX_FOLDERS));
      return;
    }
    const inside = entriesIn(folder)
      .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
      .map(({ name, kind }) => ({ path: join(folder, name), kind }))
      .map(({ path, kind }) => ({ path, kind: kind === "link" ? kindOf(path) : kind }));
    const pathsOf = (wanted?: string): string[] =>
      inside.flatMap(({ path, kind }) => (kind === wanted ? path : [])).sort();
    if (!visit(folder, pathsOf("file"))) continue;
    for (const path of pathsOf(undefined)) refuse(path, texts.brokenLink);
    queue.push(...pathsOf("folder"));
  }
  // On Windows, git checks out a symbolic link as a small text file.
  if (kindOf(start) !== "folder") refuse(start, texts.brokenLink);
}

/** Returns whether the path is a file or a folder, following links. Returns undefined if the path does not exist. */
export function kindOf(path: string): "file" | "folder" | undefined {
  const stats = tolerate([...UNREACHABLE, "ERR_INVALID_ARG_VALUE"], () => statSync(path));
  return stats && (stats.isDirectory() ? "folder" : "file");
}
