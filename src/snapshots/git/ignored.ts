import { runGitSync } from "../../system/git/git.ts";
import { findRepository } from "../../system/git/repository.ts";
import { readable } from "../change.ts";

/** Only a pattern that covers everything in a folder matches this name. */
const ANY_NAME = "reins-any-name";

/** Returns the given raw paths that git ignores. A tracked file is never ignored. */
export function listIgnoredByGit(paths: string[], folder: string): Set<string> {
  if (paths.length === 0) return new Set();
  // Without "./", git would read a name that starts with a colon as a pattern, and refuse the whole list.
  const input = paths.map((path) => `./${readable(path)}\0`).join("");
  const { stdout } = runGitSync(["check-ignore", "-z", "--stdin"], { cwd: folder, input });
  const ignored = stdout.toString("latin1").split("\0").slice(0, -1);
  return new Set(ignored.map((path) => path.slice("./".length)));
}

/** Like `listIgnoredByGit`, but if a repository ignores the whole workspace, that says nothing about its files. */
export function listIgnoredInWorkspace(paths: string[], workspace: string): Set<string> {
  const root = paths.length > 0 ? findRepository(workspace)?.root : undefined;
  if (root === undefined) return new Set();
  if (root === workspace) return listIgnoredByGit(paths, workspace);
  const ignored = listIgnoredByGit([ANY_NAME, ...paths], workspace);
  return ignored.has(ANY_NAME) ? new Set() : ignored;
}
