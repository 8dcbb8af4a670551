import { runGitSync } from "../../system/git/git.ts";
import { readable } from "../change.ts";

/** Returns the given raw paths that git ignores. A tracked file is never ignored. */
export function listIgnoredByGit(paths: string[], folder: string): Set<string> {
  if (paths.length === 0) return new Set();
  // Without "./", git would read a name that starts with a colon as a pattern, and refuse the whole list.
  const input = paths.map((path) => `./${readable(path)}\0`).join("");
  const { stdout } = runGitSync(["check-ignore", "-z", "--stdin"], { cwd: folder, input });
  const ignored = stdout.toString("latin1").split("\0").slice(0, -1);
  return new Set(ignored.map((path) => path.slice("./".length)));
}
