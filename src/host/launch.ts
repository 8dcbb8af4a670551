import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { PLATFORM } from "./platform.ts";

/** Starts a program, or rejects. On Windows it also finds Git Bash for `shellArgv`, and `npx.cmd` for `npx`. */
export async function launch(argv: string[], options: SpawnOptions): Promise<ChildProcess> {
  const [file = "", ...args] = argv;
  const child =
    PLATFORM === "win32"
      ? (await import("./windows/launch.ts")).launchOnWindows(argv, options)
      : spawn(file, args, options);
  if (child.pid === undefined) await once(child, "spawn");
  return child;
}
