import { isAbsolute } from "node:path";
import { isInside, wayTo } from "../../core/paths.ts";
import { toRaw } from "../ignores.ts";
import { findRepository } from "../repository.ts";

const MADE_BY_TOOLS = new Set(
  `node_modules bower_components .pnpm-store .next .nuxt .svelte-kit .angular .turbo .parcel-cache .vite .cache
  __pycache__ .venv .tox .nox .pytest_cache .mypy_cache .ruff_cache .gradle .dart_tool .zig-cache`.split(/\s+/),
);
/** Names that are a tool's only beside its project file. */
const BESIDE: Record<string, RegExp> = { target: /^(Cargo\.toml|pom\.xml|build\.sbt)$/, obj: /\.[cf]sproj$/ };
/** Files by which a tool marks a folder as its own. */
const MARKERS = ["CACHEDIR.TAG", "pyvenv.cfg"];

/** Whether a tool would make this folder again. Being ignored by git says nothing: `.env` is, too. */
export function isToolFolder(name: string, siblings: string[], contents: string[]): boolean {
  if (MADE_BY_TOOLS.has(name) || MARKERS.some((marker) => contents.includes(marker))) return true;
  return Object.hasOwn(BESIDE, name) && siblings.some((sibling) => BESIDE[name]?.test(sibling));
}

/** Where the workspace's repository lies, as raw paths from the workspace. */
export interface GitLayout {
  /** The top of the working tree: "" or some "../". */
  root: string;
  gitFolder: string;
  commonFolder: string;
  /** The shared git folder, if it is outside the workspace, as for a subfolder or a linked worktree. */
  outside?: string;
}

export function gitLayoutOf(workspace: string): GitLayout | undefined {
  const repository = findRepository(workspace);
  // A record holds paths from the workspace, and none leads to another drive.
  if (!repository || isAbsolute(wayTo(repository.commonFolder, workspace))) return undefined;
  const raw = (path: string): string => toRaw(wayTo(path, workspace));
  const { root, gitFolder, commonFolder } = repository;
  return {
    root: raw(root),
    gitFolder: raw(gitFolder),
    commonFolder: raw(commonFolder),
    outside: isInside(commonFolder, workspace) ? undefined : raw(commonFolder),
  };
}

/** The git folder that a path is, or lies in. */
export function gitFolderOf(path: string, layout?: GitLayout): string | undefined {
  return path.startsWith("../") ? layout?.outside : /^(.*?\/)??\.git(?=\/|$)/s.exec(path)?.[0];
}

/** Git never changes an object, and one too many does no harm. */
export const isGitObject = (path: string): boolean =>
  /(^|\/|^\.\.\/.*)\.git\/(modules\/.*\/)?(lfs\/)?objects(\/|$)/s.test(path);

/** What mirrors a remote, or only saves git time. It is no part of the user's state. */
export const isGitNoise = (path: string): boolean =>
  /\/(FETCH_HEAD|\w+_EDITMSG|gc\.(log|pid)|info\/(refs|packs)|sharedindex\.\w+|fsmonitor[^/]*(\/.*)?|refs\/(remotes|prefetch)(\/.*)?)$|\.lock$|\/objects\/(info\/|pack\/multi-pack)/s.test(
    path,
  );
