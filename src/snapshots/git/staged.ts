import { runGitSync } from "../../system/git/git.ts";

/**
 * Whether two index files stage the same content. Their bytes cannot be compared, because even `git status` rewrites
 * the index.
 */
export function stageTheSame(gitFolder: string, one?: string, other?: string): boolean {
  const list = (indexFile?: string): Buffer | undefined => {
    if (indexFile === undefined) return undefined;
    const { ok, stdout } = runGitSync(["ls-files", "-z", "-v", "--stage"], { cwd: gitFolder, gitFolder, indexFile });
    return ok ? stdout : undefined;
  };
  const staged = list(one);
  return staged !== undefined && (list(other)?.equals(staged) ?? false);
}
