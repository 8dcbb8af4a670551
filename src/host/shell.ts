import { existsSync } from "node:fs";
import type { Wall } from "../core/events.ts";
import { Output } from "./output.ts";
import { shellArgv } from "./platform.ts";
import type { Exit, Processes, Running } from "./processes.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import { inUserShell } from "./user-shell.ts";

export interface Command extends Running {
  line: string;
  output: Output;
  startedAt: number;
  exit?: Exit;
  /** What it has run into since the last time, if it is sandboxed. `output` is what it has printed since then. */
  walls(output: string): Wall[];
  /** From now on it runs in the background. */
  detach(): void;
}

export interface Start {
  sandboxed: boolean;
  /** By default the workspace. */
  folder?: string;
  background?: boolean;
  /** The user typed it, for their own shell. */
  own?: boolean;
  show?(tail: string): void;
}

/** Nothing may wait for a person: a pager prints, an editor fails, a password prompt gives up. */
export const UNATTENDED = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  EDITOR: "false",
  VISUAL: "false",
  GIT_EDITOR: "false",
  GIT_SEQUENCE_EDITOR: "false",
  GIT_TERMINAL_PROMPT: "0",
  DEBIAN_FRONTEND: "noninteractive",
  PYTHONUNBUFFERED: "1",
  TERM: "dumb",
  // It would send a `cd` that was judged to stay in the workspace elsewhere.
  CDPATH: "",
};

const PREVIEW_EVERY_MS = 80;

/** Runs bash command lines in the workspace. */
export class Shell {
  /** Background commands. A job's id is its position, from 1. */
  readonly jobs: Command[] = [];
  /** For each command that is being waited for, the function that moves it to the background. */
  readonly foreground = new Set<() => void>();

  constructor(
    private readonly workspace: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly processes: Processes,
    private readonly sandbox: Sandbox,
  ) {}

  async start(line: string, start: Start): Promise<Command> {
    const { sandboxed, folder = this.workspace, background = false } = start;
    let { show } = start;
    if (!existsSync(this.workspace))
      throw new Error(`the workspace ${this.workspace} no longer exists. Tell the user.`);
    const output = new Output();
    let timer: NodeJS.Timeout | undefined;
    const onOutput = (chunk: Buffer): void => {
      output.add(chunk);
      if (!show) return;
      timer ??= setTimeout(() => {
        timer = undefined;
        show?.(output.preview);
      }, PREVIEW_EVERY_MS);
    };
    // Where no pipe can be had, this keeps output and errors in the order in which they were written.
    const script = `exec 2>&1; ${line}`;
    const confined = sandboxed ? await this.sandbox.confine(script, folder, background) : undefined;
    const launch = confined ?? (start.own ? inUserShell(line, this.env) : undefined);
    const argv = launch?.argv ?? shellArgv(script);
    const env = { ...this.env, ...UNATTENDED, PWD: folder, ...launch?.env };
    const running = await this.processes.start({ argv, cwd: folder, env, onStdout: onOutput }).catch((error) => {
      confined?.release();
      throw error;
    });
    const exited = running.exited.then((exit) => {
      clearTimeout(timer);
      confined?.release();
      command.exit = exit;
      return exit;
    });
    const walls = (text: string): Wall[] => confined?.walls(text, (command.exit?.code ?? 0) !== 0) ?? [];
    const detach = (): void => {
      show = undefined;
      confined?.detach();
    };
    const command: Command = { line, output, startedAt: Date.now(), stop: running.stop, exited, walls, detach };
    return command;
  }
}
