import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isInside } from "../../util/paths.ts";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { entriesIn, realPath } from "../files/paths.ts";

/**
 * The folders of a git repository. They are found by reading files, so git need not be installed and nothing in its
 * config is run.
 */
export interface Repository {
  /** The top of the working tree. */
  root: string;
  /** Holds this working tree's `HEAD` and index. */
  gitFolder: string;
  /** Holds the objects, refs, hooks and configuration. It differs from `gitFolder` in a linked worktree. */
  commonFolder: string;
}

/** Reads one of git's small files. It is usually missing, and checking first is much cheaper than catching an error. */
export function readGitFile(folder: string, name: string): string | undefined {
  const path = join(folder, name);
  const readIfFile = (): string | undefined =>
    statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8").trim() : undefined;
  return tolerate(UNREACHABLE, readIfFile);
}

/** The innermost repository that `folder` lies in. */
export function findRepository(folder: string): Repository | undefined {
  if (!existsSync(join(folder, ".git")))
    return dirname(folder) === folder ? undefined : findRepository(dirname(folder));
  const gitFolder = resolve(folder, readGitFile(folder, ".git")?.replace(/^gitdir: */, "") ?? ".git");
  return { root: folder, gitFolder, commonFolder: resolve(gitFolder, readGitFile(gitFolder, "commondir") ?? ".") };
}

/**
 * Whether the git folders really belong to this working tree. A `.git` file can point to any folder, and a command can
 * write one.
 */
export function ownsGitFolders({ root, gitFolder, commonFolder }: Repository): boolean {
  const git = realPath(gitFolder);
  const common = realPath(commonFolder);
  if (!existsSync(join(git, "HEAD"))) return false;
  if (git === join(root, ".git")) return common === git;
  // The git folder of a linked worktree or a submodule points back to its working tree.
  const isWorktree = dirname(git) === join(common, "worktrees");
  const back = isWorktree
    ? dirname(readGitFile(git, "gitdir") ?? "")
    : /^\s*worktree = (.*)/m.exec(readGitFile(git, "config") ?? "")?.[1];
  return back !== undefined && realPath(resolve(git, back)) === root && isInside(git, common);
}

/** Lists the folders from the repository's root down to `folder`. Outside a repository, lists only `folder`. */
export function foldersFromRoot(folder: string): string[] {
  const root = findRepository(folder)?.root ?? folder;
  return folder === root ? [root] : [...foldersFromRoot(dirname(folder)), folder];
}

/** The paths in a git folder through which a command could make git run something later. */
export const gitControls = (gitFolder: string): string[] => [join(gitFolder, "commondir"), ...controlsIn(gitFolder)];

function controlsIn(git: string): string[] {
  return [
    ...["config", "config.worktree", "hooks"].map((name) => join(git, name)),
    ...foldersIn(join(git, "worktrees")).flatMap((tree) => [join(tree, "commondir"), join(tree, "config.worktree")]),
    ...submodulesIn(join(git, "modules")).flatMap(controlsIn),
  ];
}

/**
 * Lists the git folders of submodules. A submodule's name may contain slashes, and its repository is then in a nested
 * folder.
 */
const submodulesIn = (folder: string): string[] =>
  foldersIn(folder).flatMap((each) => (existsSync(join(each, "HEAD")) ? each : submodulesIn(each)));

const foldersIn = (folder: string): string[] =>
  entriesIn(folder)
    .filter(({ kind }) => kind === "folder")
    .map(({ name }) => join(folder, name));
