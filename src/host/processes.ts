import { once } from "node:events";
import type { Socket } from "node:net";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { onExit } from "signal-exit";
import { attempt } from "./files.ts";

export interface Launch {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string;
  onStdout(chunk: Buffer): void;
  onStderr(chunk: Buffer): void;
}

export interface Exit {
  code?: number;
  signal?: string;
}

export interface Running {
  /** Settles when the program itself ends, even if a child that it left behind still holds its output open. */
  exited: Promise<Exit>;
  stop(): Promise<void>;
}

const DRAIN_MS = 100;
const GRACE_MS = 500;

const send = (pid: number, signal: NodeJS.Signals | 0): boolean => attempt(() => process.kill(pid, signal)) ?? false;

/** Starts programs, each in its own process group with no terminal, and sees to it that none outlives its owner. */
export class Processes {
  /** What to signal: the negative id of a group, or the id of an adopted process. */
  readonly #targets = new Set<number>();
  #unhook?: () => void;

  async start({ argv: [file = "", ...args], cwd, env, input, onStdout, onStderr }: Launch): Promise<Running> {
    const { execa } = await import("execa");
    const feed = input === undefined ? { stdin: "ignore" as const } : { input };
    const child = execa(file, args, {
      cwd,
      env,
      extendEnv: false,
      detached: true,
      buffer: false,
      reject: false,
      encoding: "buffer",
      ...feed,
    });
    if (child.pid === undefined) throw new Error(`could not start ${file}: ${(await child).originalMessage}`);
    const group = -child.pid;
    this.adopt(group);
    child.stdout.on("data", onStdout);
    child.stderr.on("data", onStderr);
    const closed = new Promise((resolve) => child.once("close", resolve));
    const exited = once(child, "exit").then(async ([code, signal]) => {
      // The extra turn of the event loop reads what is waiting, even if Reins was too busy until the time was up.
      await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false }).then(() => setImmediate())]);
      for (const stream of [child.stdout, child.stderr]) (stream.removeAllListeners("data").resume() as Socket).unref();
      if (!send(group, 0)) this.#targets.delete(group);
      return { code: code ?? undefined, signal: signal ?? undefined };
    });
    return { exited, stop: () => this.#stop(group) };
  }

  /** Ends `target` with the rest, however Reins itself ends. Returns the function that lets it go. */
  adopt(target: number): () => void {
    // An id that has fallen free could be given to a stranger's process.
    for (const old of this.#targets) if (!send(old, 0)) this.#targets.delete(old);
    this.#targets.add(target);
    this.#unhook ??= onExit(() => {
      for (const each of this.#targets) send(each, "SIGKILL");
    });
    return () => this.#targets.delete(target);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#targets].map((target) => this.#stop(target)));
    this.#unhook?.();
    this.#unhook = undefined;
  }

  /** Descendants are looked up as well, since some leave the group. */
  async #stop(target: number): Promise<void> {
    if (!this.#targets.has(target)) return;
    const { default: pidtree } = await import("pidtree");
    const all = [target, ...(await pidtree(Math.abs(target)).catch(() => []))];
    for (const pid of all) send(pid, "SIGTERM");
    for (let waited = 0; waited < GRACE_MS && all.some((pid) => send(pid, 0)); waited += 20) await sleep(20);
    for (const pid of all) send(pid, "SIGKILL");
    this.#targets.delete(target);
  }
}

/** Waits for the end, stopping the program if `signal` aborts first. */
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

/** Hands the terminal to a command, such as the user's editor, until it ends. */
export async function runAttached(line: string, argument: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const { execa } = await import("execa");
  return !(
    await execa("sh", ["-c", `${line} "$1"`, "sh", argument], {
      stdio: "inherit",
      reject: false,
      env,
      extendEnv: false,
    })
  ).failed;
}
