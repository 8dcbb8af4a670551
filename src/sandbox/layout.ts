import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { isHomeOrAbove, realPath } from "../system/files/paths.ts";
import { findRepository, gitControls, ownsGitFolders } from "../system/git/repository.ts";
import type { CopyPlace } from "../util/copy-paths.ts";
import { isInside } from "../util/paths.ts";
import { findHomeParts, listLogins, listSecretsIn } from "./home.ts";

/** Which paths a sandboxed command may write, and which it cannot see. Every other path is read-only. */
export interface Layout {
  /** The workspace and the added folders. */
  roots: string[];
  /** The git folders of the workspace and the added folders, even if they lie outside those folders. */
  gitFolders: string[];
  /**
   * True if the workspace or an added folder is a subfolder of a repository, so that the rest of that repository is not
   * writable.
   */
  isPartOfRepository: boolean;
  /** Paths inside the writable folders that are read-only. Some may not exist. */
  readOnly: string[];
  /** If true, the workspace, the added folders and their git folders are read-only too. */
  onlyReads?: boolean;
  /** Files that are read-only because undo has no copy of them. */
  withoutCopy: string[];
  /** Paths that look empty to a command. The home folder is one of them. */
  hidden: string[];
  /** Paths that are readable even if they are in a hidden folder or in `/tmp`. */
  shown: string[];
  /** Paths that a command cannot open. */
  forbidden: string[];
  /** Settings files in the home folder, each with the text that a command sees in it. */
  settings: { path: string; text: string }[];
  /** Set if the workspace is in a copy. The sandbox also shows the copy at the original's path. */
  copy?: CopyPlace;
}

/** The inputs of a layout. The functions are called before each command. */
export interface LayoutSources {
  /** The workspace first, then the added folders. */
  roots(): string[];
  /** Further paths that commands may read, such as skills. */
  readable(): string[];
  forbidden(): string[];
  withoutCopy(): string[];
  /** The settings files in use. They are read-only, because a change would affect later runs. */
  settingsFiles: readonly string[];
  /** Reads a program's settings file, and removes its credentials. */
  readWithoutLogins(path: string): string;
  reinsHome: string;
  copy?: CopyPlace;
  env: NodeJS.ProcessEnv;
}

/** A change to these would affect later runs of Reins. */
export const SETTINGS = [".reins", ".mcp.json"];

export const EMPTY_LAYOUT: Layout = {
  roots: [],
  gitFolders: [],
  isPartOfRepository: false,
  readOnly: [],
  withoutCopy: [],
  hidden: [],
  shown: [],
  forbidden: [],
  settings: [],
};

/**
 * Each file that undo has not backed up needs a read-only mount. Past this number, their folders are made read-only
 * instead.
 */
const MAX_WITHOUT_COPY = 500;
/** How often the home folder is scanned again, so that a newly installed toolchain becomes visible in the sandbox. */
const HOME_REFRESH_MS = 5000;

type HomeView = Pick<Layout, "shown" | "hidden" | "settings">;

/** Works out what the sandbox shows. */
export class LayoutPlanner {
  #home?: { view: HomeView; at: number };

  constructor(private readonly sources: LayoutSources) {}

  plan(): Layout {
    const { sources } = this;
    const roots = sources.roots();
    const repositories = roots.flatMap((root) => findRepository(root) ?? []);
    const own = repositories.filter(ownsGitFolders);
    const gitFolders = [...new Set(own.map(({ commonFolder }) => realPath(commonFolder)))];
    const isWritable = (path: string): boolean => [...roots, ...gitFolders].some((folder) => isInside(path, folder));
    const guarded = [
      ...roots.flatMap((root) => SETTINGS.map((name) => join(root, name))),
      ...sources.settingsFiles.filter(existsSync),
      // A `.git` file is read-only, so that a command cannot point it at another repository.
      ...toReal(repositories.map(({ root }) => join(root, ".git"))).filter((path) => !gitFolders.includes(path)),
      ...gitFolders.flatMap(gitControls),
    ];
    const tops = own.map(({ root }) => root).filter((top) => !isWritable(top));
    const readable = sources.readable().filter(existsSync);
    const home = this.#viewHome(roots);
    const shown = [...tops.filter((top) => !isHomeOrAbove(top)), ...readable, ...toReal(readable), ...home.shown];
    const hidden = [...toReal([sources.reinsHome].filter(existsSync)), ...home.hidden];
    return {
      roots,
      copy: sources.copy,
      gitFolders,
      isPartOfRepository: tops.length > 0,
      readOnly: toReal(guarded).filter(isWritable),
      withoutCopy: reduceToFolders(sources.withoutCopy().filter(isWritable)),
      hidden: hidden.filter((path) => !readable.includes(path)),
      shown: [...new Set(shown)].filter((path) => !isWritable(path) || isInside(path, sources.reinsHome)),
      forbidden: sources.forbidden().filter(existsSync),
      settings: home.settings.filter(({ path }) => !readable.includes(path)),
    };
  }

  #viewHome(roots: string[]): HomeView {
    const home = realPath(homedir());
    if (!existsSync(home) || dirname(home) === home) return EMPTY_LAYOUT;
    if (this.#home && performance.now() - this.#home.at < HOME_REFRESH_MS) return this.#home.view;
    const { shown, settings } = findHomeParts(home, this.sources.env, roots[0] ?? home);
    const logins = toReal(shown.flatMap(listSecretsIn));
    const isWorkspace = roots.some((root) => isInside(home, root));
    const view = {
      shown,
      hidden: isWorkspace ? [...toReal(listLogins(home)), ...logins] : [home, ...logins],
      settings: settings.map((path) => ({ path, text: this.sources.readWithoutLogins(path) })),
    };
    this.#home = { view, at: performance.now() };
    return view;
  }
}

const toReal = (paths: readonly string[]): string[] =>
  paths.flatMap((path) => tolerate(UNREACHABLE, () => realPath(path)) ?? []);

function reduceToFolders(paths: string[]): string[] {
  const depthOf = (path: string): number => path.split("/").length;
  let reduced = paths;
  while (reduced.length > MAX_WITHOUT_COPY) {
    const deepest = reduced.reduce((most, path) => Math.max(most, depthOf(path)), 0);
    reduced = [...new Set(reduced.map((path) => (depthOf(path) === deepest ? dirname(path) : path)))];
  }
  return reduced;
}
