import { join } from "node:path";
import { readTextFile } from "./files.ts";
import { finished, type Processes } from "./processes.ts";
import type { Repository } from "./repository.ts";

/** A status runs the filters that a repository configures, and a downloaded one can configure anything. */
const MAY_RUN_CODE = /\[\s*(filter|include)/i;
const MOST_BYTES = 2 ** 20;
const STATUS =
  "-c core.fsmonitor=false -c core.quotePath=false -c color.status=false -c protocol.allow=never --no-optional-locks status --short --no-branch --no-renames --ignore-submodules=all .";

/** The lines of `git status --short`. Undefined if git is missing, fails, is stopped, or could not be run safely. */
export async function gitStatus(
  { gitFolder, commonFolder }: Repository,
  { cwd, env, processes }: { cwd: string; env: NodeJS.ProcessEnv; processes: Processes },
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  const onStdout = (chunk: Buffer): void => {
    size += chunk.length;
    if (size < MOST_BYTES) chunks.push(chunk);
  };
  try {
    const configs = [join(commonFolder, "config"), join(gitFolder, "config.worktree")];
    if (configs.some((path) => MAY_RUN_CODE.test(readTextFile(path) ?? ""))) return undefined;
    const running = await processes.start({ argv: ["git", ...STATUS.split(" ")], cwd, env, onStdout, onStderr() {} });
    const { code } = await finished(running, signal);
    return code === 0 ? Buffer.concat(chunks).toString().split("\n").filter(Boolean) : undefined;
  } catch {
    // The caller says that the status is not known, whatever the cause.
    return undefined;
  }
}
