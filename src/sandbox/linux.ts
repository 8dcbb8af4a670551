import { statSync } from "node:fs";
import { join } from "node:path";
import type { Processes } from "../system/processes/processes.ts";
import type { Phrase } from "../util/phrase.ts";
import { messageOf } from "../util/text.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { type CacheMount, Caches, claimLayerFolder } from "./caches.ts";
import { CONTROL, Container } from "./container.ts";
import { installGitGuard } from "./git-guard.ts";
import { Keeper } from "./keeper.ts";
import type { Layout } from "./layout.ts";
import { isPrivileged, joinNamespaces, listMounted, planNamespaces } from "./namespaces.ts";
import { Network, type NetworkHooks } from "./network.ts";
import { searchPathIn } from "./search-path.ts";
import { texts } from "./texts.ts";

export interface LinuxOptions extends Omit<NetworkHooks, "forwarded"> {
  roots(): string[];
  /** The folder that receives the sandbox's writes to build caches. Absent if no cache is needed. */
  layers?: string;
  /** Returns a command prefix for starting the sandbox, if the sandbox must start in another mount namespace. */
  within?(): string[] | undefined;
  env: NodeJS.ProcessEnv;
  processes: Processes;
  warn(phrase: Phrase): void;
}

/** Without the last two variables, every npm and pip command would contact its registry and be blocked. */
export const SANDBOX_ENV = { TMPDIR: "/tmp", npm_config_update_notifier: "false", PIP_DISABLE_PIP_VERSION_CHECK: "1" };

const MAX_START_ATTEMPTS = 4;

/** What the sandboxed commands of one run share on Linux: a private network, the caches' layers and their containers. */
export class LinuxSandbox {
  #current?: { key: string; container: Promise<Container> };
  /** Containers that were started with an outdated set of mounts. Each is kept while a process still runs in it. */
  #retired: Container[] = [];
  #count = 0;
  readonly #privileged = isPrivileged();

  private constructor(
    private readonly options: LinuxOptions,
    private readonly scratch: string,
    private readonly keeper: Keeper,
    readonly network: Network,
    readonly caches: { mounts: CacheMount[]; env?: Record<string, string>; release?(): void },
  ) {}

  static async start(options: LinuxOptions, scratch: string): Promise<LinuxSandbox> {
    const { allows, localPorts, warn, processes } = options;
    const { caches, release } = claimCaches(options);
    const overlays = caches?.overlays ?? [];
    try {
      const keeper = await Keeper.start(
        [...(options.within?.() ?? []), ...(await planNamespaces(overlays, processes))],
        processes,
      );
      const mounted = listMounted(overlays, keeper.pid);
      for (const overlay of overlays)
        if (!mounted.includes(overlay)) warn(texts.readOnlyCache(overlay.lower, keeper.complaint));
      const forwarded = (inside: number, outside: number): void => warn(texts.forwarded(inside, outside));
      const network = await Network.open(keeper, { allows, localPorts, forwarded });
      const mounts = caches?.listMounts(mounted) ?? [];
      return new LinuxSandbox(options, scratch, keeper, network, { mounts, env: caches?.env, release });
    } catch (error) {
      release?.();
      throw error;
    }
  }

  get hasEnded(): boolean {
    return this.keeper.ended !== undefined;
  }

  /** Returns the container for this layout of mounts. Commands share a container until the layout changes. */
  async findContainer(layout: Layout, env: NodeJS.ProcessEnv): Promise<Container> {
    // Bubblewrap fails if a file that it should hide, such as another program's socket, has just been deleted.
    for (let attempt = 1; attempt < MAX_START_ATTEMPTS; attempt++) {
      const container = await this.#findContainer(layout, env).catch(() => undefined);
      if (container) return container;
    }
    return this.#findContainer(layout, env);
  }

  async #findContainer(layout: Layout, env: NodeJS.ProcessEnv): Promise<Container> {
    const { mounts: caches } = this.caches;
    const args = bubblewrap({ ...layout, scratch: this.scratch, caches }, "/", this.#privileged);
    // A file that is replaced loses its mount, so a replaced file also needs a new container.
    const { roots, gitFolders, readOnly, withoutCopy, hidden, shown, forbidden } = layout;
    const inCaches = caches.flatMap(({ logins = [] }) => logins);
    const settings = layout.settings.map(({ path }) => path);
    const mounted = [roots, gitFolders, readOnly, withoutCopy, hidden, shown, forbidden, inCaches, settings].flat();
    const key = JSON.stringify([args, mounted.map(identifyFile)]);
    const earlier = this.#current;
    const usable = await earlier?.container.catch(() => undefined);
    if (earlier !== this.#current) return this.#findContainer(layout, env);
    if (usable && !usable.ended && earlier?.key === key) return usable;
    this.#retire(usable);
    this.#current = { key, container: this.#startContainer(args, layout, env) };
    return this.#current.container;
  }

  close(): void {
    for (const container of this.#retired.splice(0)) container.close();
    void this.#current?.container.then((container) => container.close()).catch(() => {});
    this.network.close();
    this.keeper.close();
    this.caches.release?.();
    this.caches.release = undefined;
  }

  #retire(container: Container | undefined): void {
    const all = container ? [...this.#retired, container] : this.#retired;
    this.#retired = all.filter((each) => each.isBusy);
    for (const each of all) if (!this.#retired.includes(each)) each.close();
  }

  #startContainer(args: string[], layout: Layout, given: NodeJS.ProcessEnv): Promise<Container> {
    const { processes, warn } = this.options;
    const control = join(this.scratch, `control-${this.keeper.pid}-${++this.#count}`);
    const searchPath = searchPathIn(given, layout, this.caches.mounts);
    for (const folder of searchPath.unseen) warn(texts.unseenOnPath(folder));
    const env: NodeJS.ProcessEnv = { ...given, ...searchPath.env, ...this.caches.env, ...SANDBOX_ENV };
    Object.assign(env, this.network.env(env));
    if (layout.isPartOfRepository) Object.assign(env, installGitGuard(control, CONTROL, env.PATH ?? "", layout.roots));
    return Container.start([...joinNamespaces(this.keeper.pid), ...args], control, env, processes);
  }
}

/** If the overlays' folders cannot be created, the user is warned, and commands run without caches. */
function claimCaches({ layers, env, roots, warn }: LinuxOptions): { caches?: Caches; release?(): void } {
  if (!layers) return {};
  let claim: ReturnType<typeof claimLayerFolder> | undefined;
  try {
    claim = claimLayerFolder(layers);
    return { caches: new Caches(claim.folder, env, roots()), release: claim.release };
  } catch (error) {
    claim?.release();
    warn(texts.noCaches(messageOf(error)));
    return {};
  }
}

function identifyFile(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}
