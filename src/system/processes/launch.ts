import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { PLATFORM } from "../platform.ts";
import { type LaunchOptions, spawnProgram } from "./execa.ts";

/**
 * A started process. It is wrapped in an object, because execa's child is also a promise, and `await` would wait for
 * its end.
 */
export interface Launched {
  child: ChildProcess;
}

/**
 * Starts a program, or rejects. On Windows it also finds Git Bash for `shellArgv`, and `npx.cmd` for `npx`.
 * Listen to its output at once: execa discards what nobody is reading by the next turn of the event loop.
 */
export async function launch(argv: string[], options: LaunchOptions): Promise<Launched> {
  const [file = "", ...args] = argv;
  const subprocess =
    PLATFORM === "win32"
      ? (await import("../windows/launch.ts")).launchOnWindows(argv, options)
      : spawnProgram(file, args, options);
  if (subprocess.pid !== undefined) return { child: subprocess as ChildProcess };
  const failure = await subprocess;
  throw failure.cause ?? failure;
}

/**
 * The only launcher that bypasses execa. It is for programs that the first request waits for, which loading execa would
 * delay.
 */
export async function launchBeforeFirstRequest(argv: string[], options: LaunchOptions): Promise<Launched> {
  if (PLATFORM === "win32") return launch(argv, options);
  const [file = "", ...args] = argv;
  const child = spawn(file, args, options);
  if (child.pid === undefined) await once(child, "spawn");
  return { child };
}
