import { closeSync, openSync } from "node:fs";
import type { Options, ResultPromise, SyncOptions } from "execa";

// Every program starts here, through execa. execa is loaded on first use, so that it does not delay the first request.

type Stdio = "pipe" | "ignore" | "inherit" | "ipc" | number;

/** The options that mean the same in execa and in Node's own `spawn`. */
export interface LaunchOptions {
  cwd?: string;
  /** The program's complete environment. Nothing is inherited from Reins. */
  env: NodeJS.ProcessEnv;
  stdio?: [Stdio, Stdio, Stdio, ...Stdio[]];
  timeout?: number;
  detached?: boolean;
  windowsHide?: boolean;
}

const loadExeca = (): typeof import("execa") => require("execa");

/**
 * Turns off execa's extras. Callers stream the output, check the exit code and pass the whole environment themselves.
 * `Processes` ends whole process groups, whereas execa would end only the child.
 */
const DEFAULTS = { buffer: false, reject: false, extendEnv: false, cleanup: false } as const;

/**
 * The open pseudo-terminals. node-pty does not mark them close-on-exec, and a sandboxed command that inherited one could
 * type into a program outside the sandbox.
 */
export const PRIVATE_DESCRIPTORS = new Set<number>();

/**
 * The result is both the child process and a promise of its exit, so an `async` function must wrap it before returning
 * it.
 */
export function spawnProgram(file: string, args: string[], options: LaunchOptions): ResultPromise {
  // execa's types allow file descriptors only up to 9, though it takes any.
  const start = (stdio?: Stdio[]): ResultPromise =>
    loadExeca().execa(file, args, { ...DEFAULTS, ...options, stdio } as Options);
  if (PRIVATE_DESCRIPTORS.size === 0) return start(options.stdio);
  // Hide private descriptors behind /dev/null, because Node cannot close a descriptor in the child but can replace it.
  const blank = openSync("/dev/null", "r");
  const given = options.stdio ?? ["pipe", "pipe", "pipe"];
  const length = Math.max(given.length, Math.max(...PRIVATE_DESCRIPTORS) + 1);
  try {
    return start(Array.from({ length }, (_, i) => given[i] ?? (PRIVATE_DESCRIPTORS.has(i) ? blank : "ignore")));
  } finally {
    closeSync(blank);
  }
}

export interface SyncResult {
  /** The exit code. Absent if a signal ended the program, or it could not start. */
  code?: number;
  stdout: Buffer;
  stderr: Buffer;
  /** Why the program has no exit code. */
  error?: Error;
}

/** Runs a program to its end, and blocks meanwhile. */
export function runProgramSync(
  file: string,
  args: string[],
  options: Pick<SyncOptions, "cwd" | "env" | "maxBuffer" | "timeout"> & { input?: string | Uint8Array },
): SyncResult {
  const result = loadExeca().execaSync(file, args, {
    ...options,
    reject: false,
    extendEnv: false,
    encoding: "buffer",
    stripFinalNewline: false,
  });
  const code = result.isMaxBuffer ? undefined : result.exitCode;
  const error = code === undefined ? new Error(result.originalMessage || result.shortMessage) : undefined;
  return { code, stdout: asBuffer(result.stdout), stderr: asBuffer(result.stderr), error };
}

const asBuffer = (bytes: Uint8Array = new Uint8Array()): Buffer =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
