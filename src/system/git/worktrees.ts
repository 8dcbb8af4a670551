import { basename, dirname, join, relative } from "node:path";
import { realPath } from "../files/paths.ts";
import { findRepository, ownsGitFolders } from "./repository.ts";

/** The same folder in the repository's main worktree. It is `folder` itself, unless that lies in a linked worktree. */
export function findMainFolder(folder: string): string {
  const repository = findRepository(folder);
  if (!repository || repository.gitFolder === repository.commonFolder || !ownsGitFolders(repository)) return folder;
  const common = realPath(repository.commonFolder);
  // A bare repository has no main worktree, so its git folder is used instead.
  return join(basename(common) === ".git" ? dirname(common) : common, relative(repository.root, folder));
}
