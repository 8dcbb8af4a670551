import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { CREDENTIALS_IN_HOME } from "../../core/credentials.ts";
import { isInside } from "../../core/paths.ts";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { realPath } from "../paths.ts";
import { findRepository, gitControls, ownsGitFolders } from "../repository.ts";

/** What a command may do with the disk. Everything else is read-only. All paths are real. */
export interface Layout {
  /** The workspace and the added folders. */
  roots: string[];
  /** Their git folders, also where those lie elsewhere. */
  gitFolders: string[];
  /** Within the writable folders. Some may not exist. */
  readOnly: string[];
  hidden: string[];
  /** Readable although they may lie in a hidden folder or in `/tmp`. */
  shown: string[];
}

/** They would steer a later run of Reins. */
export const SETTINGS = [".reins", ".mcp.json"];

export function layoutOf(roots: string[], reinsHome: string, readable: string[]): Layout {
  const repositories = roots.flatMap((root) => findRepository(root) ?? []);
  const own = repositories.filter(ownsGitFolders);
  const gitFolders = [...new Set(own.map(({ commonFolder }) => realPath(commonFolder)))];
  const real = (paths: string[]): string[] =>
    paths.flatMap((path) => tolerate(UNREACHABLE, () => realPath(path)) ?? []);
  const guarded = [
    ...roots.flatMap((root) => SETTINGS.map((name) => join(root, name))),
    // A `.git` that only points to the repository must go on doing so.
    ...real(repositories.map(({ root }) => join(root, ".git"))).filter((path) => !gitFolders.includes(path)),
    ...gitFolders.flatMap(gitControls),
  ];
  const isWritable = (path: string): boolean => [...roots, ...gitFolders].some((folder) => isInside(path, folder));
  return {
    roots,
    gitFolders,
    readOnly: real(guarded).filter(isWritable),
    hidden: real([reinsHome, ...CREDENTIALS_IN_HOME.map((name) => join(homedir(), name))].filter(existsSync)),
    shown: real([...own.map(({ root }) => root), ...readable].filter(existsSync)).filter(
      (path) => !isWritable(path) || isInside(path, reinsHome),
    ),
  };
}
