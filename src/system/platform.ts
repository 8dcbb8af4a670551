import { statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withSlashes } from "../util/paths.ts";
import { resolveOnWindows } from "../util/windows-paths.ts";
import { tolerate, UNREACHABLE } from "./errors.ts";
import { findProgram } from "./windows/programs.ts";
import { isRunning, killOnWindows } from "./windows/trees.ts";

// How paths, the shell and processes differ between operating systems.

export const PLATFORM = process.platform;

const ON_WINDOWS = PLATFORM === "win32";
const GRACE_MS = 500;

/** A path as a person or a model wrote it, made absolute. */
export const resolveTyped = (folder: string, path: string): string =>
  ON_WINDOWS
    ? resolveOnWindows(folder, path, { home: homedir(), temp: tmpdir() })
    : resolve(folder, path.replace(/^~(?=\/|$)/, homedir));

export const isFile = (path: string): boolean =>
  tolerate([...UNREACHABLE, "EINVAL", "UNKNOWN"], () => statSync(path, { throwIfNoEntry: false }))?.isFile() ?? false;

/** For starting an installed program without `launch`. Undefined if it is known to be missing. */
export const programPath = (name: string): string | undefined =>
  ON_WINDOWS ? findProgram(name, ".", process.env, isFile) : name;

export const SHELL = "bash";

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

export const DEFAULT_EDITOR = ON_WINDOWS ? "notepad" : "vi";

/**
 * To be started by `launch` or `Processes`, which know where Windows keeps its bash.
 * Without `--norc`, a socket for its input would make it read `.bashrc`, as for a remote shell.
 */
export const shellArgv = (script: string): string[] => [SHELL, "--norc", "-c", script];

/** Runs a line of the user's, such as `$EDITOR`, with one more argument that the shell does not read. */
export const argvWithArgument = (line: string, argument: string): string[] => [
  ON_WINDOWS ? SHELL : "sh",
  "-c",
  `${line} "$1"`,
  "sh",
  withSlashes(argument),
];

/** Spawn options that give a program a process group, or on Windows a hidden console, out of reach of the terminal's Ctrl+C. */
export const OWN_GROUP = ON_WINDOWS ? { windowsHide: true } : { detached: true };

/** False if there is no such process, or it is another user's by now. */
const send = (pid: number, signal: NodeJS.Signals | 0): boolean =>
  tolerate(["ESRCH", "EPERM"], () => process.kill(pid, signal)) ?? false;

/** `pid` was started by `launch` with `OWN_GROUP`, here and below. */
export const isTreeAlive = (pid: number): boolean => (ON_WINDOWS ? isRunning(pid) : send(-pid, 0));

/** At once, for when Reins itself is ending. */
export const killTree = (pid: number): boolean => (ON_WINDOWS ? killOnWindows(pid) : send(-pid, "SIGKILL"));

/** Asks first, and kills after a moment. Descendants are looked up as well, since some leave the group. */
export async function endTree(pid: number): Promise<void> {
  if (ON_WINDOWS) return void killOnWindows(pid);
  const { default: pidtree } = await import("pidtree");
  // The lookup fails if the leader has ended or there is no `ps`. The group is still reached.
  const all = [-pid, ...(await pidtree(pid).catch(() => []))];
  for (const each of all) send(each, "SIGTERM");
  for (let waited = 0; waited < GRACE_MS && all.some((each) => send(each, 0)); waited += 20) await sleep(20);
  for (const each of all) send(each, "SIGKILL");
}

/** Stops Reins and whatever started it, as Ctrl+Z does when the terminal is not raw. */
export const suspendJob = (): boolean => process.kill(0, "SIGTSTP");
