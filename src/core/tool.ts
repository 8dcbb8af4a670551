import type { JsonObject } from "../util/text.ts";
import type { ChangedFile } from "./events/changes.ts";
import type { ToolSpec } from "./events/reply.ts";
import type { Result, Seen } from "./events/result.ts";

export interface ResolvedPath {
  /** The absolute path, with all symlinks resolved. */
  path: string;
  /** The absolute form of the path in the call, with symlinks not resolved. */
  named: string;
}

export interface CommandEffect {
  kind: "command";
  line: string;
  /** The working directory, with symlinks resolved. By default the workspace. */
  folder?: string;
  outsideSandbox?: boolean;
  background?: boolean;
  /** The command runs as a background job on a pseudo-terminal, so that it can receive input. */
  interactive?: boolean;
  /** The command's timeout in seconds, if the call set one. */
  timeout?: number;
}

/** Keys that are typed into a job on a terminal. */
export interface InputEffect {
  kind: "input";
  job: number;
  /** The command line that started the job. */
  program: string;
  text: string;
  /** What earlier calls have typed on the same line. */
  unsent: string;
  sandboxed: boolean;
}

export interface FetchEffect {
  kind: "fetch";
  url: string;
  /** The private IP address that the URL's host name resolves to. */
  address?: string;
  /** The URL of the page that redirected to this one. */
  from?: string;
}

/** What a tool call would do. The permission policy looks only at this description. */
export type Effect =
  | ({ kind: "read" | "write" } & ResolvedPath)
  | CommandEffect
  | InputEffect
  | FetchEffect
  | { kind: "external"; tool: string; args: JsonObject; readOnly: boolean }
  | { kind: "none" };

/** Commands and external tools do not declare which files they will change. */
export const mayChangeAnything = (effect: Effect): boolean =>
  effect.kind === "command" || effect.kind === "input" || (effect.kind === "external" && !effect.readOnly);

export type Outcome = Partial<Result> & {
  text: string;
  /**
   * Set if the text is the output of a check that passed, so that it can be shortened more. This field is not stored.
   */
  passingCheck?: { keepsTables: boolean };
};

/** An error whose message includes a file's content, so the model has now seen that version of the file. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly seen: Seen,
  ) {
    super(message);
  }
}

export interface Run {
  signal: AbortSignal;
  sandboxed: boolean;
  /** Shows the newest output of the running call to the user. */
  show(tail: string): void;
}

export interface CallRun extends Run {
  /** The call's id. */
  call: string;
  /** Other calls of this tool run at the same time. See `keepsCallsApart`. */
  isSideBySide?: boolean;
  /**
   * Requests permission for an effect that was discovered while running, such as a redirect. Returns the denial, if
   * any.
   */
  ask(effect: Effect): Promise<Outcome | undefined>;
}

export interface Action {
  effect: Effect;
  /** The diff that `run` would apply. Unlike `prepare`, this opens the file. */
  preview?(): Promise<string>;
  /**
   * For a call that writes several files, one part for each file. Permission is checked for each part instead of for
   * `effect`.
   */
  parts?: ActionPart[];
  run(run: CallRun): Promise<Outcome>;
}

/**
 * One file of a multi-file call, expressed as the equivalent single-file call. Rules and hooks then need no special
 * case.
 */
export interface ActionPart {
  tool: string;
  args: JsonObject;
  effect: { kind: "write" } & ResolvedPath;
  change: ChangedFile["change"];
  preview(): Promise<string>;
}

export interface Tool<Args = never> extends ToolSpec {
  /** The tool changes nothing, so it may run in parallel with other read-only calls. */
  readOnly?: boolean;
  /** The tool edits or writes files. If a call fails, the later commands of the same reply are skipped. */
  writes?: boolean;
  /** Whether a call with these arguments changes nothing. The arguments have not been validated yet. */
  onlyReads?(args: unknown): boolean;
  /**
   * Consecutive calls of this tool may run in parallel even if they change files, because the tool isolates them from
   * each other.
   */
  keepsCallsApart?: boolean;
  /** Calls with an argument that is not in the schema are refused, because the tool would silently ignore it. */
  closed?: boolean;
  /** The schema is sent to the model unchanged, and a `null` that the schema allows is passed on to the tool. */
  exact?: boolean;
  /**
   * Builds the action for a call, without opening or changing any file. The returned action must do exactly what its
   * effect describes.
   */
  prepare(args: Args): Action;
}

/** The largest tool result that is sent to the model without being shortened. */
export interface ResultLimit {
  characters: number;
  tokens: number;
}

/** Rejects as soon as `signal` aborts, even if `work` ignores the signal. */
export function untilAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
