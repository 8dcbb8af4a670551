import type { Checkout } from "../../session/checkout.ts";
import { runGit } from "../../system/git/git.ts";
import { findRepository } from "../../system/git/repository.ts";
import { type Phrase, UserError } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

/** Runs git and returns its output. Throws if git fails. */
export type Git = (...args: string[]) => Promise<Buffer>;

/** What is compared: one commit with the working tree, or two commits. */
export interface GitRange {
  revisions: string[];
  /** A note for the user, set if a remote branch is used instead of the branch that they named. */
  note?: Phrase;
}

export function gitIn({ settings, project }: Checkout, signal?: AbortSignal): Git {
  const { workspace: cwd, env } = settings;
  if (!findRepository(cwd)) throw new UserError(texts.noRepository);
  return async (...args) => {
    const { ok, stdout, error } = await runGit(args, { cwd, env, processes: project.processes }, signal);
    signal?.throwIfAborted();
    if (!ok) throw new UserError(texts.gitFailed(error || `git ${args.join(" ")}`));
    return stdout;
  };
}

/**
 * Chooses what to compare. Without a branch, this is the uncommitted changes. With a branch, it is all changes since
 * the merge base, or the branch's own commits if this checkout has none.
 */
export async function findRange(branch: string, git: Git): Promise<GitRange> {
  const ask = async (...args: string[]): Promise<string> => (await git(...args)).toString().trim();
  const tryAsk = (...args: string[]): Promise<string> => ask(...args).catch(() => "");
  const resolve = (name: string): Promise<string> =>
    tryAsk("rev-parse", "--verify", "--end-of-options", `${name}^{commit}`);
  const head = await resolve("HEAD");
  // Before the first commit, compare with git's empty tree, so that every file counts as new.
  if (!branch) return { revisions: [head || (await ask("hash-object", "-t", "tree", "--stdin"))] };

  const [local, upstream] = await Promise.all([resolve(branch), findUpstream(branch, tryAsk)]);
  const tip = local || (upstream && (await resolve(upstream)));
  if (!tip) throw new UserError(texts.noSuchBranch(branch), 2);
  const base = await tryAsk("merge-base", tip, "HEAD");
  if (!base) throw new UserError(texts.unrelated(branch));
  // Use the remote branch if the local one is behind it. Otherwise, after a rebase, other people's commits would look
  // like the user's work.
  const newer = local && upstream && (await tryAsk("merge-base", upstream, "HEAD"));
  if (newer && newer !== base && (await tryAsk("merge-base", base, newer)) === base)
    return { revisions: [newer], note: texts.usesUpstream(branch, upstream) };
  const revisions = base === head && tip !== head ? [base, tip] : [base];
  return { revisions, note: local ? undefined : texts.usesRemote(branch, upstream) };
}

/** The branch's configured upstream, or else a remote's branch of the same name. Empty if there is neither. */
async function findUpstream(branch: string, tryAsk: (...args: string[]) => Promise<string>): Promise<string> {
  const configured = await tryAsk("for-each-ref", "--format=%(upstream:short)", `refs/heads/${branch}`);
  if (configured) return configured.includes("\n") ? "" : configured;
  const namesakes = await tryAsk("for-each-ref", "--format=%(refname:short)", `refs/remotes/*/${branch}`);
  const names = branch === "HEAD" ? [] : namesakes.split("\n");
  return names.find((name) => name === `origin/${branch}`) ?? names[0] ?? "";
}
