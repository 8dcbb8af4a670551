import { closeSync, existsSync, mkdirSync, openSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { isInside } from "../../core/paths.ts";
import { makePrivateFolder, readTextFile } from "../files.ts";
import { tryLock } from "../locks.ts";
import { realPath } from "../paths.ts";

/** Where build tools keep what they download, from the home folder, and the variable that moves it. */
const CACHES = [
  { name: "xdg", usual: ".cache", variable: "XDG_CACHE_HOME" },
  { name: "npm", usual: ".npm", variable: "npm_config_cache" },
  { name: "pnpm", usual: ".local/share/pnpm", variable: "PNPM_HOME" },
  { name: "yarn", usual: ".yarn/berry", variable: "YARN_GLOBAL_FOLDER" },
  { name: "bun", usual: ".bun/install/cache", variable: "BUN_INSTALL_CACHE_DIR" },
  { name: "cargo", usual: ".cargo", variable: "CARGO_HOME" },
  { name: "go", usual: "go", variable: "GOPATH" },
  { name: "maven", usual: ".m2/repository", variable: "MAVEN_OPTS", option: "-Dmaven.repo.local=" },
  { name: "gradle", usual: ".gradle", variable: "GRADLE_USER_HOME" },
  { name: "nuget", usual: ".nuget/packages", variable: "NUGET_PACKAGES" },
];

/** The user's `cache` as the sandbox sees it, with all writes going to a `layer`. */
export interface Overlay {
  cache: string;
  /** Holds `lower`, `upper` and `work`. Mount options could not spell every path. */
  layer: string;
}

/** Reins's own layer over the user's caches. Their builds never read it. */
export class Caches {
  readonly overlays: Overlay[];
  /** For the caches that the user does not have. */
  readonly ownFolder: string;
  readonly env: Record<string, string>;
  readonly #lock: number;

  constructor(layers: string, env: NodeJS.ProcessEnv, roots: string[]) {
    const { folder, lock } = claimFolder(layers);
    this.#lock = lock;
    this.ownFolder = join(folder, "own");
    mkdirSync(this.ownFolder, { recursive: true });
    const { existing, moved } = findCaches(env, roots, layers, this.ownFolder);
    this.overlays = existing.map(({ name, cache }) => ({ cache, layer: prepareLayer(join(folder, name), cache) }));
    this.env = moved;
  }

  close(): void {
    closeSync(this.#lock);
  }
}

/** The user's caches that can have a layer in `layers`, and the variables that move the missing ones to `elsewhere`. */
export function findCaches(
  env: NodeJS.ProcessEnv,
  roots: string[],
  layers: string,
  elsewhere: string,
): { existing: { name: string; cache: string }[]; moved: Record<string, string> } {
  const existing = [];
  const moved: Record<string, string> = {};
  for (const { name, usual, variable, option } of CACHES) {
    const given = option ? undefined : env[variable];
    const cache = realPath(given && isAbsolute(given) ? given : join(homedir(), usual));
    if (roots.some((root) => isInside(cache, root) || isInside(root, cache)) || isInside(layers, cache)) continue;
    const own = join(elsewhere, name);
    if (existsSync(cache)) existing.push({ name, cache });
    else moved[variable] = option ? `${option}${own} ${env[variable] ?? ""}` : own;
  }
  return { existing, moved };
}

/** A layer can be mounted only once at a time, so a second Reins in the same workspace takes the next. */
function claimFolder(layers: string): { folder: string; lock: number } {
  for (let n = 1; ; n++) {
    const folder = join(layers, String(n));
    makePrivateFolder(folder);
    const lock = openSync(join(folder, "lock"), "a+");
    if (tryLock(lock)) return { folder, lock };
    closeSync(lock);
  }
}

function prepareLayer(layer: string, cache: string): string {
  for (const name of ["upper", "work"]) mkdirSync(join(layer, name), { recursive: true });
  rmSync(join(layer, "lower"), { force: true });
  symlinkSync(cache, join(layer, "lower"));
  return layer;
}

/** `~/.npmrc` is hidden for its tokens, but it also says which mirror to use. These are the lines that say so. */
export function npmMirrors(): string {
  const lines = (readTextFile(join(homedir(), ".npmrc")) ?? "").split(/\r?\n/);
  return lines.filter((line) => /^\s*((@[\w.-]+:)?registry|cafile|nodedir|disturl)\s*=[^@?]*$/.test(line)).join("\n");
}
