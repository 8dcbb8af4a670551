import { isAbsolute } from "node:path";
import { toRaw } from "../system/files/ignores.ts";
import { findRepository } from "../system/git/repository.ts";
import { isInside, wayTo } from "../util/paths.ts";

/**
 * Installed packages. A project cannot run without them, so undo reports when it cannot restore one of these folders.
 */
const INSTALLED = new Set(["node_modules", "bower_components", ".venv"]);
/** Caches, which a tool regenerates on its next run. */
const CACHES = new Set(
  `.pnpm-store .next .nuxt .svelte-kit .angular .turbo .parcel-cache .vite .vite-temp .vitest .cache __pycache__
  .tox .nox .pytest_cache .mypy_cache .ruff_cache .gradle .dart_tool .zig-cache`.split(/\s+/),
);
const CACHE_FILE =
  /(^|\/)(\.eslintcache|\.stylelintcache|\.coverage|\.DS_Store|\.phpunit\.result\.cache|[^/]+\.(tsbuildinfo|pyc))$/;
const BUILD_OUTPUT = /^(.*?\/)??(dist|build|_build|out|\.output|coverage|htmlcov|\.nyc_output|[^/]+\.egg-info)(?=\/)/s;
/** Folder names that mean generated output only if a matching project file is next to the folder. */
const BESIDE: Record<string, RegExp> = { target: /^(Cargo\.toml|pom\.xml|build\.sbt)$/, obj: /\.[cf]sproj$/ };
/** Files with which a tool marks a folder as generated. */
const MARKERS = ["CACHEDIR.TAG", "pyvenv.cfg"];

/** Whether a tool can regenerate this folder. Being ignored by git is not enough, since `.env` is ignored too. */
export function isToolFolder(name: string, siblings: string[], contents: string[]): boolean {
  if (INSTALLED.has(name) || CACHES.has(name) || MARKERS.some((marker) => contents.includes(marker))) return true;
  return Object.hasOwn(BESIDE, name) && siblings.some((sibling) => BESIDE[name]?.test(sibling));
}

/** Returns the cache inside a generated folder that contains the path, such as `node_modules/.vite`. */
export function innerCacheOf(path: string, tool: string): string | undefined {
  const names = path.slice(tool.length + 1).split("/");
  const depth = names.findIndex((name, i) => CACHES.has(name) || (i === 0 && name === ".tmp"));
  return depth < 0 ? undefined : [tool, ...names.slice(0, depth + 1)].join("/");
}

/** Whether a generated folder holds installed packages, and not just a cache or build output. */
export const isInstalled = (tool: string, has: (path: string) => boolean): boolean =>
  INSTALLED.has(tool.slice(tool.lastIndexOf("/") + 1)) || has(`${tool}/pyvenv.cfg`);

export const isCacheFile = (path: string): boolean => CACHE_FILE.test(path);

export const isInCache = (path: string): boolean =>
  isCacheFile(path) || path.split("/").some((name) => CACHES.has(name));

/** Returns the path if it is a cache file, or the enclosing folder if that has a common name for build output. */
export const likelyOutputOf = (path: string): string | undefined =>
  BUILD_OUTPUT.exec(path)?.[0].concat("/") ?? (isCacheFile(path) ? path : undefined);

/** The location of the workspace's repository, as paths relative to the workspace. */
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
  // Records store paths relative to the workspace, and a relative path cannot reach another drive.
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

/** Whether the path is a git object or a shared index. Git never modifies these files, and leftover ones do no harm. */
export const isGitObject = (path: string): boolean =>
  /(^|\/|^\.\.\/.*)\.git\/(modules\/.*\/)?((lfs\/)?objects(\/|$)|(worktrees\/[^/]+\/)?sharedindex\.)/s.test(path);

/** Files that mirror a remote or only speed up git. They are not part of the user's state. */
export const isGitNoise = (path: string): boolean =>
  /\/(FETCH_HEAD|REINS_UNDO_HEAD|\w+_EDITMSG|gc\.(log|pid)|info\/(refs|packs)|fsmonitor[^/]*(\/.*)?|refs\/(remotes|prefetch)(\/.*)?)$|\.lock$|\/objects\/(info\/|pack\/multi-pack)/s.test(
    path,
  );
