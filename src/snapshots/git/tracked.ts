import { runGit } from "../../system/git/git.ts";
import { Processes } from "../../system/processes/processes.ts";

/** A git pathspec that excludes files with these attributes, because their bytes cannot be rebuilt from their blob. */
const UNCONVERTED = ":(attr:!filter !ident !working-tree-encoding)";
const STRICT_TIMES = { "core.trustctime": "true", "core.checkStat": "default" };

/** Lists files with git. Returns paths relative to `workspace`, or an empty list if git is not available. */
async function listFiles(workspace: string, args: string[], signal?: AbortSignal): Promise<string[]> {
  const options = { cwd: workspace, processes: new Processes(), settings: STRICT_TIMES };
  const { ok, stdout } = await runGit(["ls-files", "-z", ...args], options, signal);
  return ok ? stdout.toString("latin1").split("\0").slice(0, -1) : [];
}

export const listTrackedFiles = (workspace: string): Promise<string[]> => listFiles(workspace, []);

/** Maps the path of each regular file that git could restore in its current state to its blob id. */
export async function listCleanFiles(workspace: string, signal: AbortSignal): Promise<Map<string, string>> {
  const blobs = new Map<string, string>();
  for (const line of await listFiles(workspace, ["-v", "--stage", "--modified", UNCONVERTED], signal)) {
    const tab = line.indexOf("\t");
    const path = line.slice(tab + 1);
    // A modified file is listed a second time, with another tag. Files that git was told to skip also have another tag.
    if (line.startsWith("H 100") && line[tab - 1] === "0") blobs.set(path, line.slice("H 100644 ".length, tab - 2));
    else blobs.delete(path);
  }
  return blobs;
}
