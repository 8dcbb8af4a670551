import type { ChildProcess } from "node:child_process";
import { constants, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { MISSING, tolerate } from "../system/errors.ts";
import { endTree, shellArgv } from "../system/platform.ts";
import { type Exit, type Processes, prepareToDrain, type Running } from "../system/processes/processes.ts";
import type { PseudoTerminal } from "../system/terminal/pseudo-terminal.ts";
import type { Size } from "../system/terminal/transcript.ts";
import { quoteWord } from "../util/shell-words.ts";
import { succeeds } from "./namespaces.ts";

export interface ScriptLaunch {
  script: string;
  folder: string;
  /** Environment variables for this command, in addition to those that every command gets. */
  variables?: Record<string, string>;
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
 * The first process in the container, which no command can kill. It starts each command in a process group of its own,
 * and reports its start and its end. Its variables have a prefix, so that they replace none of the user's.
 */
const SUPERVISOR = `
  set -m
  echo ready
  while IFS= read -r -d '' reins_id && IFS= read -r -d '' reins_setup && IFS= read -r -d '' reins_script; do
    (
      set -m
      (exec >"${CONTROL}/$reins_id" 2>&1 </dev/null && eval "$reins_setup" && exec "$BASH" --norc -c "$reins_script" bash) &
      set +m
      trap '' HUP INT TERM
      echo "started $reins_id $!"
      wait $!
      echo "ended $reins_id $?"
    ) 2>/dev/null &
    disown
  done`;

/**
 * With job control, the command is the terminal's foreground group, so Ctrl+C reaches it and not bubblewrap. Ctrl+Z is
 * turned off, because nothing could resume the command.
 */
const IN_FOREGROUND = 'stty susp undef; set -m; eval "$1" && "$BASH" --norc -c "$2" bash; exit $?';

/** How many named pipes are created at once. Creating them needs a process, so it is done in batches. */
const PIPE_BATCH = 32;
const STOP_TIMEOUT_MS = 1000;

interface Command {
  onStarted(innerPid: number): void;
  onEnded(exit: Exit): void;
}

/**
 * One bubblewrap process that runs many commands. They share their processes as in a shell: a server that one command
 * leaves running lives on, and a later command can stop it. Everything in it ends with Reins.
 */
export class Container {
  /** Why the container ended. Undefined while it runs. */
  ended?: string;
  readonly #commands = new Map<string, Command>();
  readonly #sparePipes: string[] = [];
  #pipeCount = 0;
  #terminalCount = 0;
  readonly #ready: Promise<void>;

  private constructor(
    private readonly child: ChildProcess,
    private readonly control: string,
    private readonly confinement: { argv: string[]; env: NodeJS.ProcessEnv },
    private readonly processes: Processes,
  ) {
    let complaint = "";
    child.stdin?.on("error", () => {});
    child.stderr?.on("data", (chunk) => {
      complaint = (complaint + chunk).slice(0, 1000);
    });
    this.#ready = new Promise((resolve, reject) => {
      createInterface(child.stdout as Socket).on("line", (line) => (line === "ready" ? resolve() : this.#hear(line)));
      child.on("close", (code) => {
        this.ended = complaint.trim() || `the sandbox ended with exit code ${code}`;
        for (const command of this.#commands.values()) command.onEnded({ signal: "SIGKILL" });
        reject(new Error(this.ended));
      });
    });
  }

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
    const container = new Container(child, control, confinement, processes);
    await Promise.all([container.#ready, container.#makePipes()]);
    container.#holdProcess();
    return container;
  }

  /** Whether a command is still running, or a process that a finished command started. */
  get isBusy(): boolean {
    const children = listChildren(this.child.pid).flatMap(listChildren);
    return this.#commands.size + this.#terminalCount > 0 || children.some((pid) => !isSupervisor(pid));
  }

  async run(launch: ScriptLaunch): Promise<RunningScript> {
    if (launch.script.includes("\0")) throw new Error("the command holds a NUL character.");
    if (launch.size) return this.#runOnTerminal(launch, launch.size);
    while (this.#sparePipes.length === 0) await this.#makePipes();
    if (this.ended) throw new Error(this.ended);
    const id = this.#sparePipes.pop() as string;
    const pipe = join(this.control, id);
    const fd = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
    const drain = prepareToDrain([new Socket({ fd, readable: true, writable: false }).on("data", launch.onOutput)]);
    const command = {} as Command;
    const started = new Promise<number>((resolve) => {
      command.onStarted = resolve;
    });
    const ended = new Promise<Exit>((resolve) => {
      command.onEnded = resolve;
    });
    this.#commands.set(id, command);
    this.#send(id, launch);

    const exited = ended.then(async (exit) => {
      this.#commands.delete(id);
      await drain();
      this.#holdProcess();
      for (const path of [pipe, `${pipe}.in`]) rmSync(path, { force: true });
      return exit;
    });
    const stop = async (): Promise<void> => {
      const innerPid = await Promise.race([ended.then(() => undefined), started]);
      const pid = innerPid === undefined ? undefined : this.#findOuterPid(innerPid);
      if (pid !== undefined) await endTree(pid);
      // Wait only for a limited time, because the command may have killed the shell that reports its end.
      await Promise.race([ended, sleep(STOP_TIMEOUT_MS, undefined, { ref: false })]);
      command.onEnded({ signal: "SIGKILL" });
    };
    return { exited, stop };
  }

  close(): void {
    this.child.stdin?.end();
  }

  /**
   * A terminal cannot be passed into a running container, so the command gets its own, with the same mounts and network.
   * It needs no new session: the only terminal that it can reach is its own.
   */
  async #runOnTerminal(launch: ScriptLaunch, size: Size): Promise<RunningScript> {
    const { PseudoTerminal } = await import("../system/terminal/pseudo-terminal.ts");
    const { argv: confine, env } = this.confinement;
    const inside = [...shellArgv(IN_FOREGROUND), "bash", listSetup(launch).join(" && "), launch.script];
    const argv = [...confine.filter((word) => word !== "--new-session"), ...inside];
    const terminal = new PseudoTerminal({ argv, cwd: "/", env, size, onOutput: launch.onOutput }, this.processes);
    this.#terminalCount++;
    const exited = terminal.exited.finally(() => this.#terminalCount--);
    return { exited, stop: terminal.stop, terminal };
  }

  #send(id: string, launch: ScriptLaunch): void {
    const { script, input } = launch;
    if (input !== undefined) writeFileSync(join(this.control, `${id}.in`), input);
    const setup = [...listSetup(launch), ...(input === undefined ? [] : [`exec <${CONTROL}/${id}.in`])];
    this.#holdProcess();
    this.child.stdin?.write(`${id}\0${setup.join(" && ")}\0${script}\0`);
  }

  #hear(line: string): void {
    const [verb, id = "", number] = line.split(" ");
    if (verb === "started") this.#commands.get(id)?.onStarted(Number(number));
    else this.#commands.get(id)?.onEnded({ code: Number(number) });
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
    const children = listChildren(this.child.pid).flatMap(listChildren);
    const hasId = new RegExp(`^NSpid:.*\\s${innerPid}$`, "m");
    return [...children.flatMap(listChildren), ...children].find((pid) => hasId.test(readProc(pid, "status")));
  }

  /** An idle container must not keep Reins from exiting. */
  #holdProcess(): void {
    const { child } = this;
    const verb = this.#commands.size > 0 ? "ref" : "unref";
    for (const part of [child, child.stdin, child.stdout, child.stderr] as Socket[]) part[verb]();
  }
}

const listSetup = ({ folder, variables = {} }: ScriptLaunch): string[] => [
  `cd -- ${quoteWord(folder)}`,
  ...Object.entries(variables).map(([name, value]) => `export ${name}=${quoteWord(value)}`),
];

const readProc = (pid: number | undefined, name: string): string =>
  tolerate([...MISSING, "ESRCH"], () => readFileSync(`/proc/${pid}/${name}`, "utf8")) ?? "";

const listChildren = (pid: number | undefined): number[] =>
  (readProc(pid, `task/${pid}/children`).match(/\d+/g) ?? []).map(Number);

/** Whether the process is the container's supervisor. Also returns true for a process that has just ended. */
function isSupervisor(pid: number): boolean {
  const line = readProc(pid, "cmdline");
  return line === "" || line.includes("reins_script");
}
