import { existsSync, mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onExit } from "signal-exit";
import { CREDENTIALS_IN_HOME } from "../../core/credentials.ts";
import { isInside } from "../../core/paths.ts";
import { messageOf } from "../../core/text.ts";
import { tolerate, UNREACHABLE, UNWRITABLE } from "../errors.ts";
import { realPath } from "../paths.ts";
import { PLATFORM, shellArgv } from "../platform.ts";
import type { Processes } from "../processes.ts";
import { gitControls } from "../repository.ts";
import { holdPlace } from "./placeholders.ts";

const READ_ONLY = [".reins", ".mcp.json"];

/** Confines a command to the workspace and a private temporary folder, with no network. */
export class Sandbox {
  ready = false;
  #checked?: Promise<string | undefined>;
  #scratch?: string;
  /** Each removes what holds the place of a read-only path that does not exist, once no command is confined. */
  #placeholders: (() => void)[] = [];
  readonly #users = new Set<object>();
  #unhook?: () => void;

  constructor(
    private readonly workspace: string,
    private readonly reinsHome: string,
    private readonly processes: Processes,
  ) {}

  /** Why no sandbox starts here, or undefined if one does and it really stops a write. */
  check(): Promise<string | undefined> {
    this.#checked ??= this.#probe().catch(messageOf);
    return this.#checked;
  }

  async confine(script: string): Promise<{ argv: string[]; release(): void }> {
    const readOnly = [
      ...gitControls(join(this.workspace, ".git")),
      ...READ_ONLY.map((name) => join(this.workspace, name)),
    ];
    const user = {};
    this.#users.add(user);
    const release = (): void => {
      this.#users.delete(user);
      if (this.#users.size === 0) this.#removePlaceholders();
    };
    try {
      return {
        argv: await this.#wrap(script, PLATFORM === "darwin" ? readOnly : this.#holdPlaces(readOnly)),
        release,
      };
    } catch (error) {
      release();
      throw error;
    }
  }

  close(): void {
    this.#unhook?.();
    this.#tidy();
  }

  async #wrap(script: string, readOnly: string[]): Promise<string[]> {
    const temp = join(this.#scratchFolder(), "tmp");
    const hidden = [this.reinsHome, ...CREDENTIALS_IN_HOME.map((name) => join(homedir(), name))]
      .filter(existsSync)
      .map((path) => realPath(path));
    if (PLATFORM === "darwin") {
      const { wrapCommandWithSandboxMacOS } = await import(
        "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js"
      );
      const writeConfig = { allowOnly: [this.workspace, temp, "/dev/null"], denyWithinAllow: readOnly };
      const command = wrapCommandWithSandboxMacOS({
        command: script,
        needsNetworkRestriction: true,
        readConfig: { denyOnly: hidden },
        writeConfig,
        setEnvVars: { TMPDIR: temp },
      });
      return shellArgv(command);
    }
    return [...this.#bubblewrap(temp, hidden, readOnly), ...shellArgv(script)];
  }

  #tidy(): void {
    this.#removePlaceholders();
    const scratch = this.#scratch;
    if (scratch) tolerate([...UNWRITABLE, "ENOTEMPTY"], () => rmSync(scratch, { recursive: true, force: true }));
  }

  /** Only what exists can be mounted read-only. Without a repository, all of `.git` is held, or one could be made. */
  #holdPlaces(readOnly: string[]): string[] {
    const git = join(this.workspace, ".git");
    const named = existsSync(join(git, "HEAD")) ? readOnly : [git, ...readOnly.filter((path) => !isInside(path, git))];
    // A link cannot be mounted over, and what lies outside the workspace is read-only already.
    const paths = named
      .flatMap((path) => tolerate(UNREACHABLE, () => realPath(path)) ?? [])
      .filter((path) => isInside(path, this.workspace));
    this.#placeholders.push(
      ...paths.flatMap((path) => tolerate([...UNWRITABLE, "EEXIST"], () => holdPlace(path)) ?? []),
    );
    return paths.filter(existsSync);
  }

  #bubblewrap(temp: string, hidden: string[], readOnly: string[]): string[] {
    const { workspace } = this;
    const hide = (path: string): string[] =>
      statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
    const git = realPath(join(workspace, ".git"));
    const gitFoldersAbove = (path: string): string[] =>
      path !== git && isInside(path, git) && isInside(git, workspace)
        ? [...gitFoldersAbove(dirname(path)), dirname(path)]
        : [];
    const beside = hidden.filter((path) => !isInside(workspace, path));
    return [
      ["bwrap", "--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent"],
      ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", temp, "/tmp", "--setenv", "TMPDIR", "/tmp"],
      // The sockets of Docker and the desktop session live here, and they lead out.
      ["--tmpfs", "/run", "--ro-bind-try", "/run/current-system", "/run/current-system"],
      hidden.filter((path) => isInside(workspace, path)).flatMap(hide),
      ["--bind", workspace, workspace, "--chdir", workspace],
      // As a mount point, a folder of git's cannot be swapped for a copy with other hooks.
      [...new Set(readOnly.flatMap(gitFoldersAbove))].flatMap((folder) => ["--bind", folder, folder]),
      readOnly.flatMap((path) => ["--ro-bind", path, path]),
      beside.flatMap(hide),
      // Otherwise a write there would seem to work, and vanish.
      beside.flatMap((path) => ["--remount-ro", path]),
    ].flat();
  }

  #removePlaceholders(): void {
    for (const remove of this.#placeholders.splice(0)) tolerate([...UNWRITABLE, "ENOTEMPTY", "EBUSY"], remove);
  }

  #scratchFolder(): string {
    if (!this.#scratch) {
      this.#scratch = realPath(mkdtempSync(join(tmpdir(), "reins-sandbox-")));
      mkdirSync(join(this.#scratch, "tmp"));
      this.#unhook = onExit(() => this.#tidy());
    }
    return this.#scratch;
  }

  async #probe(): Promise<string | undefined> {
    const forbidden = join(this.#scratchFolder(), "escaped");
    const argv = await this.#wrap('touch "$FORBIDDEN" 2>/dev/null; true', []);
    let said = "";
    const hear = (chunk: Buffer): void => {
      said += chunk;
    };
    const env = { PATH: process.env.PATH, FORBIDDEN: forbidden };
    const running = await this.processes.start({ argv, cwd: this.workspace, env, onStdout: hear, onStderr: hear });
    const { code } = await running.exited;
    this.ready = code === 0 && (!existsSync(forbidden) || isInside(forbidden, this.workspace));
    return this.ready ? undefined : said.trim() || `${argv[0]}: exit ${code}`;
  }
}
