import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import type { Wall } from "../../core/events.ts";
import { isInside } from "../../core/paths.ts";
import { messageOf } from "../../core/text.ts";
import { onceEach, type Phrase } from "../../i18n/phrase.ts";
import { sandbox as phrases } from "../../i18n/sandbox.ts";
import { tolerate, UNWRITABLE } from "../errors.ts";
import { realPath } from "../paths.ts";
import { PLATFORM, shellArgv } from "../platform.ts";
import type { Processes } from "../processes.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { Caches, npmMirrors } from "./caches.ts";
import { Keeper } from "./keeper.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { Network, type NetworkHooks } from "./network.ts";
import { holdPlace } from "./placeholders.ts";
import { searchPathIn } from "./search-path.ts";
import { watchForSettings } from "./set-aside.ts";
import { wallsIn } from "./walls.ts";

export interface SandboxOptions extends Omit<NetworkHooks, "forwarded"> {
  /** The workspace first, then the added folders. */
  roots(): string[];
  /** Folders in Reins's own that commands may read. */
  readable(): string[];
  reinsHome: string;
  /** Where writes to caches go. */
  layers: string;
  env: NodeJS.ProcessEnv;
  processes: Processes;
  warn(phrase: Phrase): void;
}

/** How to start one command in the sandbox. */
export interface Confined {
  argv: string[];
  env: Record<string, string>;
  /** For when it has ended. */
  release(): void;
  /** For when it goes on in the background. */
  detach(): void;
  /** What it has run into since the last call, given what it has printed since then. */
  walls(output: string, failed: boolean): Wall[];
}

/** What the commands of one run share on Linux. */
interface Shared {
  keeper: Keeper;
  network: Network;
  caches?: Promise<{ folders: string[]; env: Record<string, string> }>;
}

const MOST_HOSTS_NAMED = 5;

/** Confines commands to the workspace, a private temporary folder and a private network. */
export class Sandbox {
  ready = false;
  #checked?: Promise<string | undefined>;
  #shared?: Promise<Shared>;
  #scratch?: string;
  /** Each removes a placeholder, once no command is confined. */
  #placeholders: (() => void)[] = [];
  #running = 0;
  readonly #warnOnce = onceEach((phrase) => this.options.warn(phrase));
  #closers: (() => void)[] = [];

  constructor(private readonly options: SandboxOptions) {}

  /** For whoever only wants to know. */
  static check(processes: Processes): Promise<string | undefined> {
    const none = (): never[] => [];
    const closed = { roots: none, readable: none, localPorts: none, allows: () => false, warn: none };
    const sandbox = new Sandbox({ ...closed, reinsHome: "", layers: "", env: {}, processes });
    return sandbox.check().finally(() => sandbox.close());
  }

  /** Why no sandbox starts here, or undefined if one does and it really stops a write. */
  check(): Promise<string | undefined> {
    this.#checked ??= this.#probe().catch(messageOf);
    return this.#checked;
  }

  async confine(script: string, folder: string, background: boolean): Promise<Confined> {
    const { roots, reinsHome, readable, env } = this.options;
    const shared = PLATFORM === "darwin" ? undefined : await this.#share();
    if (shared) shared.caches ??= this.#mountCaches(shared.keeper);
    const caches = await shared?.caches;
    await shared?.network.letIn();
    const layout = layoutOf(roots(), reinsHome, readable());
    const argv = await this.#wrap(script, folder, layout, caches?.folders);

    this.#running++;
    let setAside = background ? undefined : watchForSettings(layout.roots);
    let stopWatching: (() => void) | undefined;
    const refused = shared?.network.watchRefusals();
    const made: Wall[] = [];
    // While a job runs, the user may well make a settings file themselves. Then folder trust is the guard.
    const detach = (): void => {
      made.push(...(setAside?.() ?? []));
      setAside = undefined;
      stopWatching = shared?.network.watchServers();
    };
    if (background) detach();
    return {
      argv,
      detach,
      env: shared
        ? {
            ...this.#linuxEnv(layout, caches?.folders),
            ...caches?.env,
            ...shared.network.env({ ...env, ...caches?.env }),
          }
        : {},
      release: () => {
        stopWatching?.();
        if (--this.#running === 0) this.#removePlaceholders();
        made.push(...(setAside?.() ?? []));
      },
      walls(output, failed) {
        const addresses = (refused?.() ?? []).slice(0, MOST_HOSTS_NAMED);
        const told = wallsIn(output, folder, layout, (port) => shared?.network.isShut(port) ?? false);
        // Without a failure, only a complaint about a path shows that something was missed.
        const isNews = (wall: Wall): boolean =>
          wall.kind === "network" ? failed && addresses.length === 0 : failed || background || "path" in wall;
        return [
          ...addresses.map((address): Wall => ({ kind: "host", address })),
          ...told.filter(isNews),
          ...made.splice(0),
        ];
      },
    };
  }

  close(): void {
    for (const close of this.#closers.splice(0).reverse()) close();
  }

  async #wrap(script: string, folder: string, layout: Layout, caches: string[] = []): Promise<string[]> {
    const temp = join(this.#scratchFolder(), "tmp");
    if (PLATFORM === "darwin") return (await import("./seatbelt.ts")).seatbelt(script, layout, temp);
    const { keeper } = await this.#share();
    const inGit = layout.readOnly.filter((path) => layout.gitFolders.some((git) => isInside(path, git)));
    this.#placeholders.push(
      ...inGit.flatMap((path) => tolerate([...UNWRITABLE, "EEXIST"], () => holdPlace(path)) ?? []),
    );
    const mounts = { ...layout, temp, caches, empty: join(this.#scratchFolder(), "empty") };
    return [...keeper.join, ...bubblewrap(mounts, folder, keeper.privileged), ...shellArgv(script)];
  }

  #linuxEnv(layout: Layout, caches: string[] = []): Record<string, string> {
    const mirrors = this.options.env.NPM_CONFIG_USERCONFIG ? "" : npmMirrors();
    // A command may have put a link there, which must not be followed.
    const path = join(this.#scratchFolder(), "tmp/.npmrc");
    if (mirrors) tolerate(["EEXIST"], () => writeFileSync(path, mirrors, { flag: "wx" }));
    const searchPath = searchPathIn(this.options.env, layout, caches);
    for (const folder of searchPath.unseen) this.#warnOnce(phrases.unseenOnPath(folder));
    return {
      ...searchPath.env,
      TMPDIR: "/tmp",
      // Or each npm command would run into the wall around the registry.
      npm_config_update_notifier: "false",
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
      ...(mirrors && { npm_config_userconfig: "/tmp/.npmrc" }),
    };
  }

  /** Started again if something has killed it. */
  async #share(): Promise<Shared> {
    this.#shared ??= this.#startShared();
    const shared = await this.#shared;
    if (!shared.keeper.ended) return shared;
    this.#shared = this.#startShared();
    return this.#shared;
  }

  async #startShared(): Promise<Shared> {
    const { allows, localPorts, warn } = this.options;
    const keeper = await Keeper.start();
    this.#closers.push(() => keeper.close());
    const forwarded = (inside: number, outside: number): void => warn(phrases.forwarded(inside, outside));
    const network = await Network.open(keeper, { allows, localPorts, forwarded });
    this.#closers.push(() => network.close());
    return { keeper, network };
  }

  /** A cache that gets no layer stays read-only, and the user is told. */
  async #mountCaches(keeper: Keeper): NonNullable<Shared["caches"]> {
    const { layers, env, roots, warn } = this.options;
    try {
      const caches = new Caches(layers, env, roots());
      this.#closers.push(() => caches.close());
      const folders = [caches.ownFolder];
      for (const overlay of caches.overlays) {
        await keeper.mount(overlay).then(
          () => folders.push(overlay.cache),
          (error) => warn(phrases.readOnlyCache(overlay.cache, messageOf(error))),
        );
      }
      return { folders, env: caches.env };
    } catch (error) {
      warn(phrases.readOnlyCache("~/.cache, ~/.npm, …", messageOf(error)));
      return { folders: [], env: {} };
    }
  }

  #removePlaceholders(): void {
    for (const remove of this.#placeholders.splice(0))
      tolerate([...UNWRITABLE, "ENOTEMPTY", "EBUSY", "EISDIR"], remove);
  }

  #scratchFolder(): string {
    if (this.#scratch) return this.#scratch;
    // The path of a socket may have 104 bytes on macOS, where the usual folder takes half of them.
    const parent = PLATFORM === "darwin" ? "/tmp" : tmpdir();
    const scratch = realPath(mkdtempSync(join(parent, "reins-sandbox-")));
    mkdirSync(join(scratch, "tmp"));
    writeFileSync(join(scratch, "empty"), "");
    const tidy = (): void => {
      this.#removePlaceholders();
      tolerate([...UNWRITABLE, "ENOTEMPTY"], () => rmSync(scratch, { recursive: true, force: true }));
    };
    this.#closers.push(tidy, onExit(tidy));
    this.#scratch = scratch;
    return scratch;
  }

  async #probe(): Promise<string | undefined> {
    if (PLATFORM === "win32") return PLATFORM;
    const forbidden = join(this.#scratchFolder(), "escaped");
    const nothing = { roots: [], gitFolders: [], readOnly: [], hidden: [], shown: [] };
    const argv = await this.#wrap('touch "$FORBIDDEN" 2>/dev/null; true', "/", nothing);
    let said = "";
    const hear = (chunk: Buffer): void => {
      said += chunk;
    };
    const env = { PATH: process.env.PATH, FORBIDDEN: forbidden };
    const running = await this.options.processes.start({ argv, cwd: "/", env, onStdout: hear, onStderr: hear });
    const { code } = await running.exited;
    this.ready = code === 0 && !existsSync(forbidden);
    return this.ready ? undefined : said.trim() || `${argv[0]}: exit ${code}`;
  }
}
