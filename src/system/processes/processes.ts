import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { closeSync } from "node:fs";
import { Socket } from "node:net";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { onExit } from "signal-exit";
import { UserError } from "../../util/phrase.ts";
import { messageOf } from "../../util/text.ts";
import { endTree, isTreeAlive, killTree, mergedShellArgv, OWN_GROUP, PLATFORM, shellArgv } from "../platform.ts";
import type { LaunchOptions } from "./execa.ts";
import { type Launched, launch, launchBeforeFirstRequest } from "./launch.ts";
import { Pipes } from "./pipes.ts";
import { type Exit, type Script, SUPERVISOR, type Supervised, Supervisor } from "./supervisor.ts";
import { Watchdog } from "./watchdog.ts";

export type { Exit };

export interface Launch {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string | Buffer;
  /** The first request waits for this short-lived program, so it is started without execa and the watchdog. */
  beforeFirstRequest?: boolean;
  onStdout(chunk: Buffer): void;
  /** If absent, stderr is merged into stdout in the order in which it was written. */
  onStderr?(chunk: Buffer): void;
}

export interface Running {
  /** Settles when the program itself ends, even if a child that it left behind still holds its output open. */
  exited: Promise<Exit>;
  stop(): Promise<void>;
}

export interface ScriptRun extends Script {
  /** The environment that all scripts share. Pass the same object each time. */
  env: NodeJS.ProcessEnv;
  onOutput(chunk: Buffer): void;
}

const DRAIN_MS = 100;
const LIVENESS_CHECK_MS = 500;
/** With one of these variables, bash would run the user's start-up code or options in the supervisor itself. */
const CHANGES_BASH = ["BASH_ENV", "SHELLOPTS", "BASHOPTS", "POSIXLY_CORRECT"];

/** Starts programs, each in its own process group with no terminal, and makes sure that none outlives Reins. */
export class Processes {
  /** The process id of each program. It also identifies the program's descendants. */
  readonly #trees = new Set<number>();
  readonly #pipes = new Pipes();
  readonly #watchdog = new Watchdog();
  /** The supervisor for each environment. Undefined if none can be used. */
  readonly #supervisors = new Map<NodeJS.ProcessEnv, Promise<Supervisor | undefined>>();
  #unhook?: () => void;

  async start({ argv, cwd, env, input, beforeFirstRequest, onStdout, onStderr }: Launch): Promise<Running> {
    const pipe = onStderr ? undefined : await this.#pipes.take();
    const shared = pipe && new Socket({ fd: pipe.read, readable: true, writable: false });
    const out = pipe?.write ?? "pipe";
    let child: ChildProcess;
    try {
      const options: LaunchOptions = { cwd, env, stdio: [input === undefined ? "ignore" : "pipe", out, out] };
      const launched = beforeFirstRequest
        ? await launchBeforeFirstRequest(argv, { ...options, ...OWN_GROUP })
        : await this.launch(argv, options);
      child = launched.child;
      if (beforeFirstRequest) this.#track(child.pid as number);
    } catch (error) {
      shared?.destroy();
      throw error instanceof UserError ? error : new Error(`could not start ${argv[0]}: ${messageOf(error)}`);
    } finally {
      if (pipe) closeSync(pipe.write);
    }
    const pid = child.pid as number;
    // Ignore write errors, because a program may exit without reading its input.
    child.stdin?.on("error", () => {}).end(input);
    (shared ?? child.stdout)?.on("data", onStdout);
    child.stderr?.on("data", onStderr ?? onStdout);
    const streams = [shared, child.stdout, child.stderr].filter((stream) => stream instanceof Socket);
    const drain = prepareToDrain(streams);
    const exited = once(child, "exit").then(async ([code, signal]) => {
      await drain();
      if (!isTreeAlive(pid)) this.#forget(pid);
      return { code: code ?? undefined, signal: signal ?? undefined };
    });
    return { exited, stop: () => this.#stop(pid) };
  }

  /** Starts what `runScript` needs, so that the first script starts as quickly as later ones. */
  async warmUp(env: NodeJS.ProcessEnv): Promise<void> {
    await this.#findSupervisor(env);
  }

  /** Runs a bash script, with its errors merged into its output. On Linux, a shell that was started ahead runs it. */
  async runScript(run: ScriptRun): Promise<Running> {
    const { script, folder, variables, env, onOutput } = run;
    const supervisor = await this.#findSupervisor(env);
    const pipe = supervisor && (await this.#pipes.take());
    if (!supervisor || !pipe) {
      const whole = { ...env, PWD: folder, ...variables };
      return this.start({ argv: mergedShellArgv(script), cwd: folder, env: whole, onStdout: onOutput });
    }
    const output = new Socket({ fd: pipe.read, readable: true, writable: false }).on("data", onOutput);
    let command: Supervised;
    try {
      command = supervisor.run(run, `/proc/${process.pid}/fd/${pipe.write}`);
    } catch (error) {
      closeSync(pipe.write);
      throw error;
    }
    const drain = prepareToDrain([output]);
    const pid = await command.started;
    if (pid !== undefined) this.adopt(pid);
    // The command may have killed the shell that reports its end.
    let wasGone = false;
    const check = setInterval(() => {
      if (wasGone) setImmediate().then(command.abandon);
      wasGone = pid !== undefined && !isTreeAlive(pid);
    }, LIVENESS_CHECK_MS).unref();
    const exited = command.ended.then(async (exit) => {
      clearInterval(check);
      closeSync(pipe.write);
      await drain();
      if (pid !== undefined && !isTreeAlive(pid)) this.#forget(pid);
      return exit;
    });
    return { exited, stop: async () => (pid === undefined ? undefined : this.#stop(pid)) };
  }

  /** Starts a program in its own process group, for a caller that handles its input and output itself. */
  async launch(argv: string[], options: LaunchOptions): Promise<Launched> {
    if (!this.#watchdog.isRunning) this.#watchdog.watch(this.#trees);
    const launched = await launch(argv, { ...options, ...OWN_GROUP });
    this.adopt(launched.child.pid as number);
    return launched;
  }

  /** Registers a program that was started with `OWN_GROUP`, so that it is stopped however Reins exits. */
  adopt(pid: number): void {
    this.#track(pid);
    this.#watchdog.watch(this.#trees);
  }

  #track(pid: number): void {
    // Forget ended processes, because their ids could be reused by unrelated processes.
    for (const old of this.#trees) if (!isTreeAlive(old)) this.#trees.delete(old);
    this.#trees.add(pid);
    this.#unhook ??= onExit(() => {
      for (const each of this.#trees) killTree(each);
    });
  }

  /** Returns the supervisor for this environment, and starts it if there is none or it was killed. */
  async #findSupervisor(env: NodeJS.ProcessEnv): Promise<Supervisor | undefined> {
    if (PLATFORM !== "linux" || CHANGES_BASH.some((name) => env[name])) return undefined;
    const earlier = this.#supervisors.get(env);
    const usable = earlier && !(await earlier)?.ended;
    if (!usable && this.#supervisors.get(env) === earlier) this.#supervisors.set(env, this.#startSupervisor(env));
    return this.#supervisors.get(env);
  }

  async #startSupervisor(env: NodeJS.ProcessEnv): Promise<Supervisor | undefined> {
    // Commands open their output through Reins's folder in /proc, which a system may forbid.
    const argv = shellArgv(`[ -e /proc/${process.pid}/fd/2 ] || exit; ${SUPERVISOR}`);
    try {
      const { child } = await this.launch(argv, { cwd: "/", env, stdio: ["pipe", "pipe", "pipe"] });
      const supervisor = new Supervisor(child);
      await Promise.all([supervisor.ready, this.#pipes.fill()]);
      supervisor.holdProcess();
      return supervisor;
    } catch {
      // Each command then starts a shell of its own, which reports the cause if that fails too.
      return undefined;
    }
  }

  async close(): Promise<void> {
    for (const starting of this.#supervisors.values()) {
      const supervisor = await starting;
      // It exits by itself when its input ends, which is much quicker than stopping it.
      supervisor?.close();
      if (supervisor) this.#trees.delete(supervisor.pid);
    }
    this.#supervisors.clear();
    await Promise.all([...this.#trees].map((pid) => this.#stop(pid)));
    this.#pipes.close();
    this.#watchdog.close();
    this.#unhook?.();
    this.#unhook = undefined;
  }

  async #stop(pid: number): Promise<void> {
    if (!this.#trees.has(pid)) return;
    await endTree(pid);
    this.#forget(pid);
  }

  #forget(pid: number): void {
    this.#trees.delete(pid);
    if (this.#watchdog.isRunning) this.#watchdog.watch(this.#trees);
  }
}

/** Returns the function that reads the last output of a program that has ended. What its children print later is discarded. */
export function prepareToDrain(streams: Socket[]): () => Promise<void> {
  const closed = Promise.all(streams.map((stream) => new Promise((resolve) => stream.once("close", resolve))));
  return async () => {
    // The extra turn of the event loop reads any pending output, even if Reins was busy until the timeout.
    await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false }).then(() => setImmediate())]);
    for (const stream of streams) stream.removeAllListeners("data").resume().unref();
  };
}

/** Waits for a program to end, and stops it if `signal` aborts first. */
export async function finished(running: Running, signal: AbortSignal): Promise<Exit> {
  let stopping: Promise<void> | undefined;
  const stop = (): void => {
    stopping = running.stop();
  };
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  const exit = await running.exited.finally(() => signal.removeEventListener("abort", stop));
  await stopping;
  return exit;
}
