import { existsSync } from "node:fs";
import { join } from "node:path";
import { onExit } from "signal-exit";
import type { SandboxDenial } from "../core/events/result.ts";
import { realPath } from "../system/files/paths.ts";
import { PLATFORM, UNATTENDED } from "../system/platform.ts";
import type { Processes } from "../system/processes/processes.ts";
import { onceEach } from "../util/phrase.ts";
import { messageOf } from "../util/text.ts";
import { listCachePaths } from "./caches.ts";
import type { Container, RunningScript, ScriptLaunch } from "./container.ts";
import { findSandboxDenials } from "./denials.ts";
import { type Layout, LayoutPlanner, type LayoutSources } from "./layout.ts";
import { type LinuxOptions, LinuxSandbox } from "./linux.ts";
import { ScratchFolder } from "./scratch-folder.ts";
import { GitFolderWatch, prepareGitControls, watchForSettings } from "./set-aside.ts";

export interface SandboxOptions extends LayoutSources, LinuxOptions {
  /** The folder that gets a copy of the files which commands move into the private `/tmp`. */
  keepIn: string;
}

/** A command that runs in the sandbox. */
export interface Confined extends RunningScript {
  /** Call this when the command moves to the background. */
  detach(): void;
  /**
   * Returns what the sandbox has blocked since this method was last called. `output` is what the command printed since
   * then.
   */
  walls(output: string, failed: boolean): SandboxDenial[];
}

/** The two paths of one folder: outside the sandbox, and as a sandboxed command sees it. */
export interface SharedFolder {
  outside: string;
  inside: string;
}

const MAX_HOSTS_NAMED = 5;

const none = (): never[] => [];

/** Options for a sandbox that is started only to check that it works. */
export const NOTHING_OPEN: Omit<SandboxOptions, "processes"> = {
  roots: none,
  readable: none,
  forbidden: none,
  withoutCopy: none,
  localPorts: none,
  settingsFiles: [],
  readWithoutLogins: () => "",
  allows: () => false,
  warn() {},
  reinsHome: "",
  keepIn: "",
  env: { PATH: process.env.PATH },
};

/** Confines commands to the workspace, a private temporary folder and a private network. */
export class Sandbox {
  ready = false;
  readonly planner: LayoutPlanner;
  #checked?: Promise<string | undefined>;
  #linux?: Promise<LinuxSandbox>;
  #scratch?: ScratchFolder;
  readonly #gitWatch = new GitFolderWatch();
  #closers: (() => void)[] = [];

  constructor(private readonly options: SandboxOptions) {
    this.planner = new LayoutPlanner(options);
  }

  /** Checks whether a sandbox can start, and closes it again. */
  static check(processes: Processes): Promise<string | undefined> {
    const sandbox = new Sandbox({ ...NOTHING_OPEN, processes });
    return sandbox.check().finally(() => sandbox.close());
  }

  /** Returns why the sandbox cannot start, or undefined if it starts and blocks a test write. */
  check(): Promise<string | undefined> {
    this.#checked ??= this.#probe().catch(messageOf);
    return this.#checked;
  }

  /** The private temporary folder. */
  get temp(): SharedFolder {
    const outside = this.#scratchFolder().temp;
    return { outside, inside: PLATFORM === "darwin" ? outside : "/tmp" };
  }

  async start(
    launch: ScriptLaunch,
    background: boolean,
    { readOnly = [], onlyReads }: { readOnly?: string[]; onlyReads?: boolean } = {},
  ): Promise<Confined> {
    const linux = PLATFORM === "darwin" ? undefined : await this.#startLinux();
    await linux?.network.letIn();
    const layout = { ...this.planner.plan(), onlyReads };
    // Skip links, because a mount would follow the link and make its target read-only instead.
    layout.readOnly.push(...readOnly.filter((path) => existsSync(path) && realPath(path) === path));
    prepareGitControls(layout);
    this.#gitWatch.watch(layout);
    let setAside = background ? undefined : watchForSettings(layout);
    const takeRefusals = linux?.network.watchRefusals();
    const { running, container } = await this.#run(launch, layout);

    const made: SandboxDenial[] = [];
    const forwardServers = (): void => linux?.network.watchServers(() => container?.isBusy ?? false);
    // A settings file that a command creates is normally renamed, so that it cannot take effect. That stops once the
    // command is in the background, because the user may have created the file. It still loads only if it is trusted.
    const detach = (): void => {
      made.push(...(setAside?.() ?? []));
      setAside = undefined;
      forwardServers();
    };
    if (background) detach();
    const exited = running.exited.then((exit) => {
      made.push(...this.#gitWatch.take(), ...(setAside?.() ?? []), ...this.#scratchFolder().findMovedIn(launch.script));
      linux?.network.dropEndedServers();
      if (container?.isBusy) forwardServers();
      return exit;
    });
    const walls: Confined["walls"] = (output, failed) => {
      const addresses = (takeRefusals?.() ?? []).slice(0, MAX_HOSTS_NAMED);
      const isShut = (port: number): boolean => linux?.network.isShut(port) ?? false;
      const told = findSandboxDenials(output, launch.folder, layout, { isShut, caches: linux?.caches.mounts });
      // If the command succeeded, only a denial that names a path is worth reporting.
      const isNews = (denial: SandboxDenial): boolean =>
        denial.kind === "network" ? failed && addresses.length === 0 : failed || background || "path" in denial;
      return [
        ...addresses.map((address): SandboxDenial => ({ kind: "host", address })),
        ...told.filter(isNews),
        ...made.splice(0),
      ];
    };
    return { exited, stop: running.stop, terminal: running.terminal, detach, walls };
  }

  close(): void {
    this.#gitWatch.close();
    for (const close of this.#closers.splice(0).reverse()) close();
  }

  async #run(launch: ScriptLaunch, layout: Layout): Promise<{ running: RunningScript; container?: Container }> {
    const env = { ...this.options.env, ...UNATTENDED };
    if (PLATFORM !== "darwin") {
      const linux = await this.#startLinux();
      const container = await linux.findContainer(layout, env);
      return { container, running: await container.run(launch) };
    }
    // The macOS sandbox cannot give a command just one terminal. It would have to allow all of them, including the
    // user's own.
    if (launch.size) throw new Error("the macOS sandbox cannot give a command a terminal. Set outside_sandbox.");
    const { script, folder, variables, input, onOutput } = launch;
    const { seatbelt } = await import("./seatbelt.ts");
    // macOS cannot mount a copy over a file. So these settings are readable, and their logins are masked in the
    // output.
    const shown = [...layout.shown, ...layout.settings.map(({ path }) => path), ...listCachePaths()];
    const argv = seatbelt(script, { ...layout, shown }, this.#scratchFolder().temp);
    const whole = { ...env, ...variables, PWD: folder };
    return {
      running: await this.options.processes.start({ argv, cwd: folder, env: whole, input, onStdout: onOutput }),
    };
  }

  /** Starts the Linux sandbox, or starts it again if it was killed. */
  async #startLinux(): Promise<LinuxSandbox> {
    const earlier = this.#linux;
    const running = await earlier;
    if (running && !running.hasEnded) return running;
    if (this.#linux && this.#linux !== earlier) return this.#linux;
    running?.close();
    const options = { ...this.options, warn: onceEach(this.options.warn) };
    this.#linux = LinuxSandbox.start(options, this.#scratchFolder().path);
    const started = await this.#linux;
    this.#closers.push(() => started.close());
    return started;
  }

  #scratchFolder(): ScratchFolder {
    if (this.#scratch) return this.#scratch;
    const scratch = new ScratchFolder(this.options.keepIn);
    const remove = (): void => scratch.remove();
    this.#closers.push(remove, onExit(remove));
    this.#scratch = scratch;
    return scratch;
  }

  async #probe(): Promise<string | undefined> {
    if (PLATFORM === "win32") return PLATFORM;
    const forbidden = join(this.#scratchFolder().path, "escaped");
    let said = "";
    const onOutput = (chunk: Buffer): void => {
      said += chunk;
    };
    const script = 'touch "$FORBIDDEN" 2>/dev/null; true';
    const launch = { script, folder: "/", variables: { FORBIDDEN: forbidden }, onOutput };
    const { running } = await this.#run(launch, this.planner.plan());
    const { code } = await running.exited;
    this.ready = code === 0 && !existsSync(forbidden);
    return this.ready ? undefined : said.trim() || "a write outside the sandbox was not stopped";
  }
}
