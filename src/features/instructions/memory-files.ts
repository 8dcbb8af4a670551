import { join } from "node:path";
import type { Settings } from "../../settings/settings.ts";
import { foldersFromRoot } from "../../system/git/repository.ts";
import { finderIn, placesIn, usersPlaces } from "./places.ts";

export interface MemoryFile {
  path: string;
  /** The instruction files that Reins reads now, but would stop reading once this file exists. */
  replaces: string[];
}

/**
 * Finds the instruction files that `/remember` can add a line to: one for this project, and one for all the user's
 * projects.
 */
export function findMemoryFiles(
  settings: Pick<Settings, "workspace" | "reinsHome" | "env">,
): Record<"project" | "own", MemoryFile> {
  const { workspace, reinsHome } = settings;
  const folders = foldersFromRoot(workspace);
  const existing = folders.map((folder) => finderIn(folder)("AGENTS.override.md", "AGENTS.md")[0]).findLast(Boolean);
  const root = folders[0] ?? workspace;
  const replacedIn = ([inUse = []]: string[][], isKept: (path: string) => boolean): string[] =>
    inUse.filter((path) => !isKept(path));
  return {
    project: {
      path: existing ?? join(root, "AGENTS.md"),
      replaces: replacedIn(placesIn(root).instructions, (path) => /CLAUDE(\.local)?\.md$/i.test(path)),
    },
    own: {
      path: finderIn(reinsHome)("AGENTS.md")[0] ?? join(reinsHome, "AGENTS.md"),
      replaces: replacedIn(usersPlaces(settings).instructions, (path) => path.startsWith(reinsHome)),
    },
  };
}
