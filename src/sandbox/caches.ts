import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { makePrivateFolder } from "../system/files/files.ts";
import { tryLock } from "../system/files/locks.ts";
import { realPath } from "../system/files/paths.ts";
import { isInside } from "../util/paths.ts";
import { listSecretsIn } from "./home.ts";
import type { Overlay } from "./namespaces.ts";

/** `~/.cache` also holds credentials and browser data, so the sandbox sees only these parts of it. */
const BUILD_CACHES =
  `pip uv pypoetry pdm pipenv hatch virtualenv pre-commit go-build golangci-lint staticcheck node node-gyp
  yarn pnpm deno typescript prisma ms-playwright Cypress puppeteer electron composer coursier bazelisk ccache sccache zig
  mise huggingface/hub torch`.split(/\s+/);

/** The download caches of build tools: each one's path from the home folder, and the variable that can move it. */
const CACHES: { name: string; usual: string; variable?: string; parts?: string[] }[] = [
  { name: "xdg", usual: ".cache", variable: "XDG_CACHE_HOME", parts: BUILD_CACHES },
  { name: "npm", usual: ".npm", variable: "npm_config_cache" },
  { name: "pnpm", usual: ".local/share/pnpm", variable: "PNPM_HOME" },
  { name: "yarn", usual: ".yarn/berry", variable: "YARN_GLOBAL_FOLDER" },
  { name: "bun", usual: ".bun/install/cache", variable: "BUN_INSTALL_CACHE_DIR" },
  { name: "cargo", usual: ".cargo", variable: "CARGO_HOME" },
  // Share only parts of `~/go`, because `~/go/src` holds other projects.
  { name: "go", usual: "go", variable: "GOPATH", parts: ["pkg", "bin"] },
  { name: "maven", usual: ".m2/repository" },
  { name: "maven-wrapper", usual: ".m2/wrapper" },
  { name: "gradle", usual: ".gradle", variable: "GRADLE_USER_HOME" },
  { name: "nuget", usual: ".nuget/packages", variable: "NUGET_PACKAGES" },
];

/** `source` is what the sandbox shows at `path`. */
export interface CacheMount {
  path: string;
  source: string;
  isReadOnly?: boolean;
  /** The credential files in this cache, which must be hidden from the sandbox. */
  logins?: string[];
}

/**
 * The user's build caches, with an overlay that takes the sandbox's writes. Builds outside the sandbox never read the
 * overlay.
 */
export class Caches {
  readonly overlays: Overlay[] = [];
  /** Variables that redirect the caches which cannot be mounted at their usual path. */
  readonly env: Record<string, string> = {};
  readonly #caches: { name: string; path: string; parts?: string[] }[] = [];

  /** All writes go into `folder`. */
  constructor(
    private readonly folder: string,
    env: NodeJS.ProcessEnv,
    roots: string[],
  ) {
    const home = realPath(homedir());
    for (const { name, usual, variable, parts } of CACHES) {
      const given = variable && env[variable];
      const named = given && isAbsolute(given) ? given : join(home, usual);
      const real = realPath(named);
      if (roots.some((root) => isInside(real, root)) || isInside(folder, real)) continue;
      // A missing cache folder can be created only within the home folder, which the sandbox replaces.
      const hasPlace = existsSync(real) || (isInside(real, home) && existsSync(home) && home !== "/");
      const path = hasPlace ? real : `/tmp/.caches/${name}`;
      if (variable && path !== named) this.env[variable] = path;
      this.#caches.push({ name, path, parts });
      const layer = join(folder, name);
      if (existsSync(real)) this.overlays.push({ lower: real, layer, target: `${layer}.merged` });
    }
  }

  /** Lists the cache mounts. A cache whose overlay is not among `mounted` is read-only. */
  listMounts(mounted: Overlay[]): CacheMount[] {
    return this.#caches.flatMap(({ name, path, parts }) => {
      const overlay = mounted.find(({ lower }) => lower === path);
      const show = (part: string): CacheMount => ({
        path: join(path, part),
        source: join(overlay?.target ?? path, part),
        isReadOnly: !overlay,
      });
      if (existsSync(path) && !parts) return { ...show(""), logins: listSecretsIn(path) };
      const source = join(this.folder, "own", name);
      mkdirSync(source, { recursive: true });
      return [{ path, source }, ...(parts ?? []).filter((part) => existsSync(join(path, part))).map(show)];
    });
  }
}

/** The caches that commands may read where there are no overlays, as on macOS. */
export function listCachePaths(): string[] {
  const usual = CACHES.flatMap(({ usual, parts = [""] }) => parts.map((part) => join(usual, part)));
  const onMac = BUILD_CACHES.map((part) => join("Library/Caches", part));
  return [...usual, ...onMac].map((name) => join(realPath(homedir()), name)).filter(existsSync);
}

/**
 * An overlay's layer can be mounted only once at a time, so a second Reins in the same workspace uses another folder.
 */
export function claimLayerFolder(layers: string): { folder: string; release(): void } {
  for (let n = 1; ; n++) {
    const folder = join(layers, String(n));
    makePrivateFolder(folder);
    const lock = openSync(join(folder, "lock"), "a+");
    if (tryLock(lock)) return { folder, release: () => closeSync(lock) };
    closeSync(lock);
  }
}
