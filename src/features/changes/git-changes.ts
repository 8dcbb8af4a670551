import { runGit } from "../../system/git/git.ts";
import { findRepository } from "../../system/git/repository.ts";
import type { Processes } from "../../system/processes/processes.ts";
import { UserError } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

interface GitContext {
  cwd: string;
  env: NodeJS.ProcessEnv;
  processes: Processes;
}

export interface GitChanges {
  diff: string;
  untracked: string[];
  /** The changed files that are left out of the review. */
  withheld: string[];
}

const DIFF = ["diff", "--relative"];

/** The uncommitted changes in a folder or, given a branch, all changes since the merge base with it. */
export async function gitChanges(
  branch: string,
  isPrivate: (name: string) => boolean,
  { cwd, env, processes }: GitContext,
  signal: AbortSignal,
): Promise<GitChanges> {
  if (!findRepository(cwd)) throw new UserError(texts.noRepository);
  const git = async (...args: string[]): Promise<string> => {
    const { ok, stdout, error } = await runGit(args, { cwd, env, processes }, signal);
    signal.throwIfAborted();
    if (!ok) throw new UserError(texts.gitFailed(error || `git ${args.join(" ")}`));
    return stdout.toString();
  };
  const names = async (...args: string[]): Promise<string[]> => (await git(...args)).split("\0").filter(Boolean);
  const range = branch ? await rangeOf(branch, git) : [await headOrEmpty(git)];
  const changed = await names(...DIFF, "--name-only", "--no-renames", "-z", ...range, "--");
  const untracked = range.length > 1 ? [] : await names("ls-files", "--others", "--exclude-standard", "-z");
  const withheld = changed.filter(isPrivate);
  return {
    diff: await git(...DIFF, ...range, "--", ".", ...withheld.map((name) => `:(exclude,literal)${name}`)),
    untracked: untracked.filter((name) => !isPrivate(name)),
    withheld: [...withheld, ...untracked.filter(isPrivate)],
  };
}

type Git = (...args: string[]) => Promise<string>;

/** Before the first commit, all that is staged is new. */
const headOrEmpty = (git: Git): Promise<string> =>
  git("rev-parse", "--verify", "HEAD")
    .catch(() => git("hash-object", "-t", "tree", "--stdin"))
    .then((id) => id.trim());

/** Compares this checkout with the branch. If the checkout has no changes of its own, the branch is reviewed. */
async function rangeOf(branch: string, git: Git): Promise<string[]> {
  const base = (await git("merge-base", "--end-of-options", branch, "HEAD")).trim();
  const [head, tip = ""] = await Promise.all(
    ["HEAD", branch].map(async (name) => (await git("rev-parse", "--verify", "--end-of-options", name)).trim()),
  );
  return base === head && tip !== head ? [base, tip] : [base];
}
