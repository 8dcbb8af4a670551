import { statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withSlashes } from "../util/paths.ts";
import { resolveOnWindows } from "../util/windows-paths.ts";
import { tolerate, UNREACHABLE } from "./errors.ts";
import { isAnyLiving, listDescendants } from "./processes/proc.ts";
import { findProgram } from "./windows/programs.ts";
import { isRunning, killOnWindows } from "./windows/trees.ts";

// How paths, the shell and processes differ between operating systems.

export const PLATFORM = process.platform;

const ON_WINDOWS = PLATFORM === "win32";
const GRACE_MS = 500;
/** Each pause is twice the one before, so together they take about `GRACE_MS`. */
const FIRST_PAUSE_MS = 2;

/** A path as a person or a model wrote it, made absolute. */
export const resolveTyped = (folder: string, path: string): string =>
  ON_WINDOWS
    ? resolveOnWindows(folder, path, { home: homedir(), temp: tmpdir() })
    : resolve(folder, path.replace(/^~(?=\/|$)/, homedir));

export const isFile = (path: string): boolean =>
  tolerate([...UNREACHABLE, "EINVAL", "UNKNOWN"], () => statSync(path, { throwIfNoEntry: false }))?.isFile() ?? false;

/** The program to start when not using `launch`. Returns undefined if it is known to be missing. */
export const programPath = (name: string): string | undefined =>
  ON_WINDOWS ? findProgram(name, ".", process.env, isFile) : name;

export const SHELL = "bash";

/**
 * Environment variables that keep a command from waiting for input: pagers just print, and editors and password prompts
 * fail.
 */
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
  // With CDPATH set, a `cd` that was judged to stay in the workspace could go somewhere else.
  CDPATH: "",
};

/**
 * Environment variables for a command on a pseudo-terminal. Pagers still just print, so that the output can be read in
 * one piece.
 */
export const ON_TERMINAL = { PAGER: "cat", GIT_PAGER: "cat", MANPAGER: "cat", TERM: "xterm-256color" };

/** The model's commands on a terminal get `vi`, because the user's own editor may open a window. */
export const MODEL_ON_TERMINAL = {
  ...ON_TERMINAL,
  EDITOR: "vi",
  VISUAL: "vi",
  GIT_EDITOR: "vi",
  GIT_SEQUENCE_EDITOR: "vi",
  GIT_TERMINAL_PROMPT: "1",
};

export const DEFAULT_EDITOR = ON_WINDOWS ? "notepad" : "vi";

/**
 * Returns the arguments that run a script in bash. Start them with `launch` or `Processes`, which can find bash on
 * Windows. `--norc` is needed because bash reads `.bashrc` when its input is a socket, as it does for a remote shell.
 */
export const shellArgv = (script: string): string[] => [SHELL, "--norc", "-c", script];

/** Where a script's two streams cannot share one pipe, `2>&1` keeps them in the order in which they were written. */
export const mergedShellArgv = (script: string): string[] => shellArgv(`exec 2>&1; ${script}`);

/** Runs a user's command line, such as `$EDITOR`, with one extra argument that the shell does not interpret. */
export const argvWithArgument = (line: string, argument: string): string[] => [
  ON_WINDOWS ? SHELL : "sh",
  "-c",
  `${line} "$1"`,
  "sh",
  withSlashes(argument),
];

/**
 * Spawn options that give a program its own process group, or a hidden console on Windows, so that Ctrl+C does not
 * reach it.
 */
export const OWN_GROUP = ON_WINDOWS ? { windowsHide: true } : { detached: true };

/** Sends a signal. Returns false if the process does not exist, or its id now belongs to another user. */
const send = (pid: number, signal: NodeJS.Signals | 0): boolean =>
  tolerate(["ESRCH", "EPERM"], () => process.kill(pid, signal)) ?? false;

/** In this function and the next two, `pid` must have been started by `launch` with `OWN_GROUP`. */
export const isTreeAlive = (pid: number): boolean => (ON_WINDOWS ? isRunning(pid) : send(-pid, 0));

/** Kills the process tree immediately. Used when Reins itself is exiting. */
export const killTree = (pid: number): boolean => (ON_WINDOWS ? killOnWindows(pid) : send(-pid, "SIGKILL"));

/**
 * Sends SIGTERM, and SIGKILL after a grace period. It also looks up descendants, because some leave the process group.
 */
export async function endTree(pid: number): Promise<void> {
  if (ON_WINDOWS) return void killOnWindows(pid);
  const descendants = await findDescendants(pid);
  const all = [-pid, ...descendants];
  const isAnyLeft = (): boolean =>
    all.some((each) => send(each, 0)) && (PLATFORM !== "linux" || isAnyLiving([pid, ...descendants], pid));
  for (const each of all) send(each, "SIGTERM");
  for (let pause = FIRST_PAUSE_MS; pause < GRACE_MS && isAnyLeft(); pause *= 2) await sleep(pause);
  for (const each of all) send(each, "SIGKILL");
}

async function findDescendants(pid: number): Promise<number[]> {
  if (PLATFORM === "linux") return listDescendants(pid);
  const { default: pidtree } = await import("pidtree");
  // The lookup fails if the group leader has exited or `ps` is missing. The group still gets the signal.
  return pidtree(pid).catch(() => []);
}

/** Stops Reins and whatever started it, as Ctrl+Z does when the terminal is not raw. */
export const suspendJob = (): boolean => process.kill(0, "SIGTSTP");
