import { constants, mkdirSync, openSync, unlinkSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MISSING, tolerate } from "../system/errors.ts";
import { endTree, shellArgv } from "../system/platform.ts";
import { listChildren, readProc } from "../system/processes/proc.ts";
import { type Processes, prepareToDrain, type Running } from "../system/processes/processes.ts";
import { listSetup, type Script, SUPERVISOR, SUPERVISOR_MARK, Supervisor } from "../system/processes/supervisor.ts";
import type { PseudoTerminal } from "../system/terminal/pseudo-terminal.ts";
import type { Size } from "../system/terminal/transcript.ts";
import { succeeds } from "./namespaces.ts";

export interface ScriptLaunch extends Script {
  input?: string;
  /** If present, the command runs on a terminal of this size. */
  size?: Size;
  onOutput(chunk: Buffer): void;
}

export interface RunningScript extends Running {
  terminal?: PseudoTerminal;
}

/** The path, inside the container, of the folder that holds each command's named pipe. */
export const CONTROL = "/run/reins";

/**
 * With job control, the command is the terminal's foreground group, so Ctrl+C reaches it and not bubblewrap. Ctrl+Z is
 * turned off, because nothing could resume the command.
 */
const IN_FOREGROUND = 'stty susp undef; set -m; eval "$1" && "$BASH" --norc -c "$2" bash; exit $?';

/** How many named pipes are created at once. Creating them needs a process, so it is done in batches. */
const PIPE_BATCH = 32;
const STOP_TIMEOUT_MS = 1000;

/**
 * One bubblewrap process that runs many commands. They share their processes as in a shell: a server that one command
 * leaves running lives on, and a later command can stop it. The supervisor is its first process, which no command can
 * kill. Everything in it ends with Reins.
 */
export class Container {
  readonly #sparePipes: string[] = [];
  #pipeCount = 0;
  #terminalCount = 0;

  private constructor(
    private readonly pid: number,
    private readonly supervisor: Supervisor,
    private readonly control: string,
    private readonly confinement: { argv: string[]; env: NodeJS.ProcessEnv },
    private readonly processes: Processes,
  ) {}

  /**
   * Starts a container. `confine` is the command line that ends with bubblewrap's arguments. `control` is a dedicated
   * folder outside the sandbox.
   */
  static async start(
    confine: string[],
    control: string,
    env: NodeJS.ProcessEnv,
    processes: Processes,
  ): Promise<Container> {
    mkdirSync(control, { recursive: true });
    const confinement = { argv: [...confine, "--ro-bind", control, CONTROL], env };
    const argv = [...confinement.argv, "--as-pid-1", ...shellArgv(SUPERVISOR)];
    const { child } = await processes.launch(argv, { cwd: "/", env, stdio: ["pipe", "pipe", "pipe"] });
    const supervisor = new Supervisor(child);
    const container = new Container(child.pid as number, supervisor, control, confinement, processes);
    await Promise.all([supervisor.ready, container.#makePipes()]);
    supervisor.holdProcess();
    return container;
  }

  /** Why the container ended. Undefined while it runs. */
  get ended(): string | undefined {
    return this.supervisor.ended;
  }

  /** Whether a command is still running, or a process that a finished command started. */
  get isBusy(): boolean {
    if (this.supervisor.isBusy || this.#terminalCount > 0) return true;
    return listChildren(this.pid)
      .flatMap(listChildren)
      .some((pid) => !isSupervisor(pid));
  }

  async run(launch: ScriptLaunch): Promise<RunningScript> {
    if (launch.size) return this.#runOnTerminal(launch, launch.size);
    while (this.#sparePipes.length === 0) await this.#makePipes();
    const name = this.#sparePipes.pop() as string;
    const pipe = join(this.control, name);
    const hasInput = launch.input !== undefined;
    if (hasInput) writeFileSync(`${pipe}.in`, launch.input ?? "");
    const command = this.supervisor.run(launch, `${CONTROL}/${name}`, hasInput ? `${CONTROL}/${name}.in` : undefined);
    const fd = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
    const drain = prepareToDrain([new Socket({ fd, readable: true, writable: false }).on("data", launch.onOutput)]);
    const exited = command.ended.then(async (exit) => {
      await drain();
      for (const path of hasInput ? [pipe, `${pipe}.in`] : [pipe]) tolerate(MISSING, () => unlinkSync(path));
      return exit;
    });
    const stop = async (): Promise<void> => {
      const innerPid = await Promise.race([command.ended.then(() => undefined), command.started]);
      const pid = innerPid === undefined ? undefined : this.#findOuterPid(innerPid);
      if (pid !== undefined) await endTree(pid);
      // Wait only for a limited time, because the command may have killed the shell that reports its end.
      await Promise.race([command.ended, sleep(STOP_TIMEOUT_MS, undefined, { ref: false })]);
      command.abandon();
    };
    return { exited, stop };
  }

  close(): void {
    this.supervisor.close();
  }

  /**
   * A terminal cannot be passed into a running container, so the command gets its own, with the same mounts and network.
   * It needs no new session: the only terminal that it can reach is its own.
   */
  async #runOnTerminal(launch: ScriptLaunch, size: Size): Promise<RunningScript> {
    if (launch.script.includes("\0")) throw new Error("the command holds a NUL character.");
    const { PseudoTerminal } = await import("../system/terminal/pseudo-terminal.ts");
    const { argv: confine, env } = this.confinement;
    const inside = [...shellArgv(IN_FOREGROUND), "bash", listSetup(launch).join(" && "), launch.script];
    const argv = [...confine.filter((word) => word !== "--new-session"), ...inside];
    const terminal = new PseudoTerminal({ argv, cwd: "/", env, size, onOutput: launch.onOutput }, this.processes);
    this.#terminalCount++;
    const exited = terminal.exited.finally(() => this.#terminalCount--);
    return { exited, stop: terminal.stop, terminal };
  }

  async #makePipes(): Promise<void> {
    const names = Array.from({ length: PIPE_BATCH }, () => String(++this.#pipeCount));
    if (!(await succeeds(["mkfifo", ...names], this.control, this.processes)))
      throw new Error(`could not make pipes in ${this.control}`);
    this.#sparePipes.push(...names);
  }

  /**
   * Converts a process id in the container to the id outside it. A command is a child or a grandchild of the
   * supervisor.
   */
  #findOuterPid(innerPid: number): number | undefined {
    const children = listChildren(this.pid).flatMap(listChildren);
    const hasId = new RegExp(`^NSpid:.*\\s${innerPid}$`, "m");
    return [...children.flatMap(listChildren), ...children].find((pid) => hasId.test(readProc(pid, "status")));
  }
}

/** Whether the process is the container's supervisor. Also returns true for a process that has just ended. */
function isSupervisor(pid: number): boolean {
  const line = readProc(pid, "cmdline");
  return line === "" || line.includes(SUPERVISOR_MARK);
}
