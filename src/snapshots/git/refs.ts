import { existsSync } from "node:fs";
import { join } from "node:path";
import { runGitSync } from "../../system/git/git.ts";

/**
 * Maps each ref's name to its object id, or "ref: NAME" for a symbolic ref. The stash has a line "ID MESSAGE" for each
 * entry, newest first.
 */
export type Refs = Map<string, string>;

export const STASH = "refs/stash";
/**
 * The reflog of this ref keeps every commit that an undo or a redo has dropped. It is not listed as a branch or a tag.
 */
export const UNDO_HEAD = "REINS_UNDO_HEAD";
const SYMBOLIC = "ref: ";
const NOT_THE_USERS = new RegExp(`^(refs/(remotes|prefetch)/|${UNDO_HEAD}$)`);

export const linesOf = (text = ""): string[] => text.split("\n").filter(Boolean);

/** The lines that git prints, or undefined if it fails. */
export function askGit(gitFolder: string, args: string[], input?: string): string[] | undefined {
  // Run git inside the git folder, because the work tree may be gone and none of these commands needs it.
  const { ok, stdout } = runGitSync(args, { cwd: gitFolder, gitFolder, workTree: gitFolder, input });
  return ok ? linesOf(stdout.toString()) : undefined;
}

/** The refs as one worktree sees them, whichever way git stores them. Undefined if git cannot read them. */
export function readRefs(gitFolder: string): Refs | undefined {
  // Refs such as CHERRY_PICK_HEAD are listed only for a reftable. Otherwise they are files, and are restored as files.
  const rootRefs = existsSync(join(gitFolder, "reftable")) ? ["--include-root-refs"] : [];
  const lines = askGit(gitFolder, ["for-each-ref", ...rootRefs, "--format=%(refname) %(objectname) %(symref)"]);
  if (!lines) return undefined;
  const refs: Refs = new Map();
  for (const [name = "", id = "", target] of lines.map((line) => line.split(" ")))
    if (!NOT_THE_USERS.test(name)) refs.set(name, target ? SYMBOLIC + target : id);
  const branch = askGit(gitFolder, ["symbolic-ref", "-q", "HEAD"])?.[0];
  const head = branch ? SYMBOLIC + branch : askGit(gitFolder, ["rev-parse", "--verify", "-q", "HEAD"])?.[0];
  if (!head) return undefined;
  refs.set("HEAD", head);
  if (refs.has(STASH)) {
    const entries = readReflog(gitFolder, STASH);
    refs.set(STASH, entries.length > 0 ? entries.join("\n") : `${refs.get(STASH)} stash`);
  }
  return refs;
}

/** Reads a ref's reflog as "ID MESSAGE" lines, newest first. */
export const readReflog = (gitFolder: string, name: string): string[] =>
  askGit(gitFolder, ["log", "--walk-reflogs", "--max-count=10000", "--format=%H %gs", name, "--"]) ?? [];

export const idIn = (entry: string): string => entry.split(" ", 1)[0] ?? "";
export const messageIn = (entry: string): string => entry.slice(entry.indexOf(" ") + 1);

/** The ref that a symbolic ref points to. */
export const targetOf = (value = ""): string | undefined =>
  value.startsWith(SYMBOLIC) ? value.slice(SYMBOLIC.length) : undefined;

/** The objects that a ref's value names. */
export const idsIn = (value = ""): string[] => (targetOf(value) ? [] : linesOf(value).map(idIn));

export const headCommitOf = (refs: Refs): string | undefined => refs.get(targetOf(refs.get("HEAD")) ?? "HEAD");
