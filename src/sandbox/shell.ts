import { existsSync } from "node:fs";
import type { SandboxDenial } from "../core/events/result.ts";
import { MODEL_ON_TERMINAL, mergedShellArgv, ON_TERMINAL, PLATFORM, UNATTENDED } from "../system/platform.ts";
import { Output } from "../system/processes/output.ts";
import type { Exit, Processes } from "../system/processes/processes.ts";
import { inUserShell } from "../system/processes/user-shell.ts";
import type { RunningScript, ScriptLaunch } from "./container.ts";
import type { CopyView } from "./copy-view.ts";
import type { Sandbox } from "./sandbox.ts";

export interface Command extends RunningScript {
  line: string;
  sandboxed: boolean;
  output: Pick<Output, "preview" | "take">;
  startedAt: number;
  exit?: Exit;
  /** The command was stopped because it ran too long. */
  timedOut?: boolean;
  /**
   * Returns what the sandbox has blocked since this method was last called. `output` is what the command printed since
   * then.
   */
  walls(output: string): SandboxDenial[];
  /** Call this when the command moves to the background. */
  detach(): void;
}

export interface Start {
  sandboxed: boolean;
  /** The folder to run in. The default is the workspace. */
  folder?: string;
  background?: boolean;
  /** The command runs on a terminal, so that it can be typed into. */
  interactive?: boolean;
  /** True if the user typed the command. It then runs in the user's own shell. */
  own?: boolean;
  /** Environment variables for this command only. */
  variables?: Record<string, string>;
  input?: string;
  show?(tail: string): void;
  /** The script that the shell runs instead of the command line, such as a version that records each exit code. */
  script?: string;
  /** Gets the output as it comes, with its escape codes. */
  onOutput?(chunk: Buffer): void;
  /** Further paths that a sandboxed command cannot change. */
  readOnly?: string[];
  /** If true, a sandboxed command can write only in its temporary folder and its caches. */
  onlyReads?: boolean;
}

export type Starter = Pick<Shell, "start">;

const PREVIEW_EVERY_MS = 80;
/** The pseudo-terminal sizes. The user's own commands get a size whose output fits the chat. */
const TERMINAL_SIZES = { model: { columns: 200, rows: 50 }, user: { columns: 80, rows: 24 } };

/** Runs bash command lines in the workspace. */
export class Shell {
  readonly #unattended: NodeJS.ProcessEnv;

  constructor(
    private readonly workspace: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly processes: Processes,
    private readonly sandbox: Sandbox,
    private readonly copy?: CopyView,
  ) {
    this.#unattended = { ...env, ...UNATTENDED };
  }

  /** Prepares for the first command outside the sandbox. */
  warmUp(): Promise<void> {
    return this.processes.warmUp(this.#unattended);
  }

  async start(line: string, start: Start): Promise<Command> {
    if (this.copy) await Promise.all([this.copy.check(), this.copy.fill()]);
    const { sandboxed, folder: given = this.workspace, background = false } = start;
    const folder = this.copy?.show(given) ?? given;
    let { show } = start;
    if (!existsSync(this.workspace))
      throw new Error(`the workspace ${this.workspace} no longer exists. Tell the user.`);
    if (start.interactive && PLATFORM === "win32")
      throw new Error("interactive is not available on Windows. Pipe the answers into the command instead.");
    const output = new Output();
    let timer: NodeJS.Timeout | undefined;
    const onOutput = (chunk: Buffer): void => {
      output.add(chunk);
      start.onOutput?.(chunk);
      if (!show) return;
      timer ??= setTimeout(() => {
        timer = undefined;
        show?.(output.preview);
      }, PREVIEW_EVERY_MS);
    };
    const launch: ScriptLaunch = {
      script: start.script ?? line,
      folder,
      variables: start.variables,
      input: start.input,
      onOutput,
    };
    if (start.interactive) {
      launch.size = TERMINAL_SIZES[start.own ? "user" : "model"];
      launch.variables = { ...(start.own ? ON_TERMINAL : MODEL_ON_TERMINAL), ...start.variables };
    }
    const confined = sandboxed ? await this.sandbox.start(launch, background, start) : undefined;
    const running = confined ?? (await this.#startUnconfined(launch, start.own));
    const exited = running.exited.then((exit) => {
      clearTimeout(timer);
      command.exit = exit;
      return exit;
    });
    const walls = (text: string): SandboxDenial[] => confined?.walls(text, (command.exit?.code ?? 0) !== 0) ?? [];
    const detach = (): void => {
      show = undefined;
      confined?.detach();
    };
    const { stop, terminal } = running;
    const shown: Command["output"] = terminal
      ? {
          get preview() {
            return terminal.hideTyped(output.preview);
          },
          take: () => terminal.take(),
        }
      : output;
    const command: Command = {
      line,
      sandboxed,
      output: shown,
      startedAt: Date.now(),
      stop,
      terminal,
      exited,
      walls,
      detach,
    };
    return command;
  }

  async #startUnconfined(
    { script, folder, variables, input, size, onOutput }: ScriptLaunch,
    isUsers = false,
  ): Promise<RunningScript> {
    const enter = this.copy?.enter(folder) ?? [];
    if (!isUsers && !size && input === undefined && enter.length === 0)
      return this.processes.runScript({ script, folder, variables, env: this.#unattended, onOutput });
    const launch = isUsers ? inUserShell(script, this.env) : { argv: mergedShellArgv(script), env: {} };
    const env = { ...this.env, ...(isUsers && size ? {} : UNATTENDED), PWD: folder, ...variables, ...launch.env };
    const cwd = enter.length > 0 ? "/" : folder;
    const argv = [...enter, ...launch.argv];
    if (!size) return this.processes.start({ argv, cwd, env, input, onStdout: onOutput });
    const { PseudoTerminal } = await import("../system/terminal/pseudo-terminal.ts");
    const terminal = new PseudoTerminal({ argv, cwd, env, size, onOutput }, this.processes);
    return { exited: terminal.exited, stop: terminal.stop, terminal };
  }
}
