import { hash } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { readTextFile } from "../../system/files/files.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { realPath } from "../../system/files/paths.ts";
import { runGitSync } from "../../system/git/git.ts";
import { findRepository } from "../../system/git/repository.ts";
import { isInside } from "../../util/paths.ts";
import { listIgnoredByGit } from "../git/ignored.ts";
import { type CloneOptions, cloneEntries } from "./clone.ts";
import { walkTree } from "./walk.ts";

/** Matches the files in a shared git folder that belong only to the main worktree. */
const MAIN_WORKTREE_ONLY = /^([A-Z_]+|index|logs\/HEAD|config\.worktree|rebase-\w+|sequencer|modules|refs\/bisect)$/;
const LINKS_TO_OTHERS = /^(commondir|gitdir|locked)$/;

/**
 * Whether a git file is left out of a copy. Lock files are, and so are the user's other worktrees, which git in the
 * copy could otherwise remove.
 */
export const isLeftOutOfGit = (path: string): boolean =>
  /(^|\/)\.git\/((modules\/.*\/)?worktrees|(?!refs\/|logs\/).*\.lock)$/s.test(path);

/**
 * Gives the repository at `folder` a git folder of its own, if its `.git` is a file or a link that would lead out of
 * the copy. This happens with a linked worktree, which would otherwise share the user's branches.
 */
export async function detachRepository(folder: string, from: string, to: string, options: CloneOptions): Promise<void> {
  const repository = findRepository(join(from, folder));
  if (repository?.root !== join(from, folder)) return;
  const own = realPath(repository.gitFolder);
  const common = realPath(repository.commonFolder);
  const pointer = readTextFile(join(repository.root, ".git"))?.replace(/^gitdir: */, "");
  const staysInside = pointer !== undefined && !isAbsolute(pointer) && own === common && isInside(own, from);
  if (staysInside && existsSync(join(to, folder, pointer.trim()))) return;

  const destination = join(to, folder, ".git");
  rmSync(destination, { force: true });
  if (!existsSync(join(own, "HEAD"))) return;
  const clone = async (source: string, leftOut?: RegExp): Promise<void> => {
    const wants = ({ path }: { path: string }): boolean => !leftOut?.test(path) && !isLeftOutOfGit(`.git/${path}`);
    const entries = await walkTree(toRaw(source), wants, options.signal);
    const missing = entries.filter(({ path, kind }) => kind === "folder" || !existsSync(join(destination, path)));
    await cloneEntries(missing, toRaw(source), toRaw(destination), options);
  };
  await clone(own, LINKS_TO_OTHERS);
  if (own !== common) await clone(common, MAIN_WORKTREE_ONLY);
  forgetWorkTree(destination);
}

/** Removes the work tree setting from a copied repository, because it would point to the original. */
export function forgetWorkTree(gitFolder: string): void {
  for (const file of ["config", "config.worktree"].map((name) => join(gitFolder, name))) {
    if (!/^\s*(worktree\s*=|bare\s*=\s*true)/im.test(readTextFile(file) ?? "")) continue;
    for (const key of ["core.worktree", "core.bare"])
      runGitSync(["config", "--file", file, "--unset-all", key], { cwd: gitFolder });
  }
}

/**
 * Returns the folders that contain a file tracked by git. These count as the user's own, even if their name looks
 * generated.
 */
export function findTrackedFolders(folders: string[], top: string): string[] {
  if (folders.length === 0 || !existsSync(join(top, ".git"))) return [];
  const tracked = `\0${runGitSync(["ls-files", "-z"], { cwd: top }).stdout.toString("latin1")}`;
  return folders.filter((folder) => tracked.includes(`\0${folder}/`));
}

/** Returns the given paths that git ignores. */
export function findIgnored(paths: string[], top: string): Set<string> {
  return existsSync(join(top, ".git")) ? listIgnoredByGit(paths, top) : new Set();
}

/** Returns a value that changes whenever a commit, a branch, a tag or a stash is made. */
export function fingerprintRefs(top: string): string {
  if (!existsSync(join(top, ".git"))) return "";
  const lines = runGitSync(["show-ref", "--head"], { cwd: top }).stdout.toString().split("\n");
  return hash("sha256", lines.filter((line) => !line.includes(" refs/remotes/")).join());
}
