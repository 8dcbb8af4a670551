import { homedir } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tolerate } from "./errors.ts";

// All that differs between operating systems, the sandbox aside.

export const PLATFORM = process.platform;

const GRACE_MS = 500;

/** A path as a person or a model wrote it, made absolute. */
export const resolveTyped = (folder: string, path: string): string =>
  resolve(folder, path.replace(/^~(?=\/|$)/, homedir));

export const SHELL = "bash";

/** With a socket for its input, bash would take itself for a remote shell and read `.bashrc`. */
export const shellArgv = (script: string): string[] => [SHELL, "--norc", "-c", script];

/** Runs a line of the user's, such as `$EDITOR`, with one more argument that the shell does not read. */
export const argvWithArgument = (line: string, argument: string): string[] => [
  "sh",
  "-c",
  `${line} "$1"`,
  "sh",
  argument,
];

/** Spawn options that give a program a process group of its own, out of reach of the terminal's Ctrl+C. */
export const OWN_GROUP = { detached: true } as const;

/** False if there is no such process, or it is another user's by now. */
const send = (pid: number, signal: NodeJS.Signals | 0): boolean =>
  tolerate(["ESRCH", "EPERM"], () => process.kill(pid, signal)) ?? false;

/** `pid` was started with `OWN_GROUP`, here and below. */
export const isTreeAlive = (pid: number): boolean => send(-pid, 0);

/** At once, for when Reins itself is ending. */
export const killTree = (pid: number): boolean => send(-pid, "SIGKILL");

/** Asks first, and kills after a moment. Descendants are looked up as well, since some leave the group. */
export async function endTree(pid: number): Promise<void> {
  const { default: pidtree } = await import("pidtree");
  // The lookup fails if the leader has ended or there is no `ps`. The group is still reached.
  const all = [-pid, ...(await pidtree(pid).catch(() => []))];
  for (const each of all) send(each, "SIGTERM");
  for (let waited = 0; waited < GRACE_MS && all.some((each) => send(each, 0)); waited += 20) await sleep(20);
  for (const each of all) send(each, "SIGKILL");
}

/** Stops Reins and whatever started it, as Ctrl+Z does when the terminal is not raw. */
export const suspendJob = (): boolean => process.kill(0, "SIGTSTP");
