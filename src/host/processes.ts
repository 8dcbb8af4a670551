import { once } from "node:events";
import type { Socket } from "node:net";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { onExit } from "signal-exit";
import { endTree, isTreeAlive, killTree, OWN_GROUP } from "./platform.ts";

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

/** Starts programs, each in its own process group with no terminal, and sees to it that none outlives its owner. */
export class Processes {
  /** The id of each program, which stands for all that it has started. */
  readonly #trees = new Set<number>();
  #unhook?: () => void;

  async start({ argv: [file = "", ...args], cwd, env, input, onStdout, onStderr }: Launch): Promise<Running> {
    const { execa } = await import("execa");
    const feed = input === undefined ? { stdin: "ignore" as const } : { input };
    const child = execa(file, args, {
      cwd,
      env,
      extendEnv: false,
      ...OWN_GROUP,
      buffer: false,
      reject: false,
      encoding: "buffer",
      ...feed,
    });
    if (child.pid === undefined) throw new Error(`could not start ${file}: ${(await child).originalMessage}`);
    const { pid } = child;
    this.adopt(pid);
    child.stdout.on("data", onStdout);
    child.stderr.on("data", onStderr);
    const closed = new Promise((resolve) => child.once("close", resolve));
    const exited = once(child, "exit").then(async ([code, signal]) => {
      // The extra turn of the event loop reads what is waiting, even if Reins was too busy until the time was up.
      await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false }).then(() => setImmediate())]);
      for (const stream of [child.stdout, child.stderr]) (stream.removeAllListeners("data").resume() as Socket).unref();
      if (!isTreeAlive(pid)) this.#trees.delete(pid);
      return { code: code ?? undefined, signal: signal ?? undefined };
    });
    return { exited, stop: () => this.#stop(pid) };
  }

  /** Ends a program that was started with `OWN_GROUP` with the rest, however Reins itself ends. */
  adopt(pid: number): void {
    // An id that has fallen free could be given to a stranger's process.
    for (const old of this.#trees) if (!isTreeAlive(old)) this.#trees.delete(old);
    this.#trees.add(pid);
    this.#unhook ??= onExit(() => {
      for (const each of this.#trees) killTree(each);
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#trees].map((pid) => this.#stop(pid)));
    this.#unhook?.();
    this.#unhook = undefined;
  }

  async #stop(pid: number): Promise<void> {
    if (!this.#trees.has(pid)) return;
    await endTree(pid);
    this.#trees.delete(pid);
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
