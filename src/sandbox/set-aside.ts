import { type FSWatcher, lstatSync, mkdirSync, readFileSync, renameSync, watch, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { SandboxDenial } from "../core/events/result.ts";
import { tolerate, UNREACHABLE, UNWRITABLE } from "../system/errors.ts";
import { namesIn } from "../system/files/paths.ts";
import { isInside } from "../util/paths.ts";
import { type Layout, SETTINGS } from "./layout.ts";

/** The lines that `git init`, `git clone` and a first `git config` write. None of them makes git run anything. */
const PLAIN_GIT_SETTING =
  /^\s*(\[(core|user|extensions|(remote|branch) "[^"]*")\]|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|objectformat|refstorage|name|email|fetch|remote|merge) = .*|url = (?!\w+::).*|)\s*$/;

const exists = (path: string): boolean => tolerate(UNREACHABLE, () => lstatSync(path)) !== undefined;

/**
 * A path that does not exist cannot be mounted read-only without creating it. So it is checked after the command: the
 * returned function renames a settings file that the command created, because it could run programs later.
 */
export function watchForSettings({ roots, gitFolders, readOnly }: Layout): () => SandboxDenial[] {
  const inRoots = (names: string[]): string[] => roots.flatMap((root) => names.map((name) => join(root, name)));
  const inGit = readOnly.filter((path) => gitFolders.some((git) => isInside(path, git)));
  const settings = [...inRoots(SETTINGS), ...inGit].filter((path) => !exists(path));
  const repositories = inRoots([".git"]).filter((path) => !exists(path));
  return () => [...settings, ...repositories.flatMap(controlsMadeIn)].filter(exists).map(setAside);
}

/**
 * Creates, empty, the missing folders and files from which git runs programs, so that they can be mounted read-only.
 */
export function prepareGitControls({ gitFolders, readOnly }: Layout): void {
  for (const path of readOnly) {
    const git = gitFolders.find((folder) => isInside(path, folder));
    if (!git || exists(path)) continue;
    tolerate([...UNWRITABLE, "EEXIST"], () => {
      if (basename(path) === "hooks") mkdirSync(path);
      if (basename(path) !== "config.worktree") return;
      if (/worktreeconfig/i.test(readFileSync(join(git, "config"), "utf8"))) writeFileSync(path, "", { flag: "wx" });
    });
  }
}

/**
 * A `commondir` file would send the user's own git to other settings and hooks. Git never makes one in a main git
 * folder, and a placeholder file would confuse other tools. So a new `commondir` file is renamed at once, also between
 * commands.
 */
export class GitFolderWatch {
  readonly #watchers = new Map<string, FSWatcher | undefined>();
  readonly #found: SandboxDenial[] = [];

  watch({ gitFolders }: Layout): void {
    for (const path of gitFolders.map((git) => join(git, "commondir"))) {
      if (this.#watchers.has(path) || exists(path)) continue;
      const start = (): FSWatcher => watch(dirname(path), { persistent: false }, () => this.#check(path));
      const watcher = tolerate([...UNREACHABLE, "ENOSPC", "EMFILE"], start);
      this.#watchers.set(
        path,
        watcher?.on("error", () => {}),
      );
    }
  }

  take(): SandboxDenial[] {
    for (const path of this.#watchers.keys()) this.#check(path);
    return this.#found.splice(0);
  }

  close(): void {
    this.take();
    for (const watcher of this.#watchers.values()) watcher?.close();
    this.#watchers.clear();
  }

  #check(path: string): void {
    const denial = exists(path) ? tolerate(UNWRITABLE, () => setAside(path)) : undefined;
    if (denial) this.#found.push(denial);
  }
}

function controlsMadeIn(git: string): string[] {
  if (!tolerate(UNREACHABLE, () => lstatSync(git).isDirectory())) return [git];
  const config = tolerate([...UNREACHABLE, "EISDIR"], () => readFileSync(join(git, "config"), "utf8")) ?? "";
  const hasHooks = namesIn(join(git, "hooks")).some((name) => !name.endsWith(".sample"));
  const isPlain = config.split("\n").every((line) => PLAIN_GIT_SETTING.test(line));
  return ["commondir", ...(hasHooks ? ["hooks"] : []), ...(isPlain ? [] : ["config"])].map((name) => join(git, name));
}

function setAside(path: string): SandboxDenial {
  let to = `${path}.from-sandbox`;
  for (let n = 2; exists(to); n++) to = `${path}.from-sandbox-${n}`;
  renameSync(path, to);
  return { kind: "setAside", path, to };
}
