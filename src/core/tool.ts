import type { JsonObject } from "../util/text.ts";
import type {
  ChangedFile,
  Decision,
  MissingBackups,
  Mode,
  Reason,
  Rehearsal,
  Result,
  Seen,
  ToolSpec,
} from "./events.ts";

export interface ResolvedPath {
  /** With every symlink followed. */
  path: string;
  /** As the call named it, made absolute. */
  named: string;
}

export interface CommandEffect {
  kind: "command";
  line: string;
  /** Where it starts, with every symlink followed. By default the workspace. */
  folder?: string;
  outsideSandbox?: boolean;
  background?: boolean;
  /** In seconds, if the call set one. */
  timeout?: number;
}

export interface FetchEffect {
  kind: "fetch";
  url: string;
  /** The private address to which its name leads. */
  address?: string;
  /** The page that redirects to it. */
  from?: string;
}

/** What a call would do. The policy judges this and nothing else. */
export type Effect =
  | ({ kind: "read" | "write" } & ResolvedPath)
  | CommandEffect
  | FetchEffect
  | { kind: "external"; tool: string; args: JsonObject; readOnly: boolean }
  | { kind: "none" };

/** A command or an outside tool does not say which files it will change. */
export const mayChangeAnything = (effect: Effect): boolean =>
  effect.kind === "command" || (effect.kind === "external" && !effect.readOnly);

export type Outcome = Partial<Result> & { text: string };

/** A failure whose message shows a file to the model. */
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
  /** Shows the newest output. */
  show(tail: string): void;
}

export interface CallRun extends Run {
  /** The call's id. */
  call: string;
  /** Takes something that turned up on the way through the gate. Gives the denial, if it is not allowed. */
  ask(effect: Effect): Promise<Outcome | undefined>;
}

export interface Action {
  effect: Effect;
  /** The diff that `run` would apply. Unlike `prepare`, this opens the file. */
  preview?(): Promise<string>;
  /** For a call that writes several files. The gate judges these in place of `effect`, and each must be allowed. */
  parts?: ActionPart[];
  run(run: CallRun): Promise<Outcome>;
}

/** One file of a call, written as the single call that would do the same, so that rules and hooks need no other form. */
export interface ActionPart {
  tool: string;
  args: JsonObject;
  effect: { kind: "write" } & ResolvedPath;
  change: ChangedFile["change"];
  preview(): Promise<string>;
}

export interface Tool<Args = never> extends ToolSpec {
  /** Changes nothing, so it may run beside its neighbours. */
  readOnly?: boolean;
  /** The same, for a tool of which it depends on the call. The arguments have not been checked. */
  onlyReads?(args: unknown): boolean;
  /** It would pass over an argument that its schema lacks, so such a call is refused. */
  closed?: boolean;
  /** Its schema is offered as it was written, and a `null` that the schema allows reaches it. */
  exact?: boolean;
  /** Opens nothing and changes nothing. The action then does exactly what its effect describes. */
  prepare(args: Args): Action;
}

export type Danger =
  "delete" | "sudo" | "disk" | "forcePush" | "discard" | "download" | "permissions" | "publish" | "power";

export interface Judgement {
  action: "allow" | "ask" | "deny";
  reason: Reason;
  danger?: Danger;
  /** The path, flag or variable that the reason is about. */
  word?: string;
  /** The rules that decided; for an "ask", those that "always" would save. */
  rules?: string[];
}

export interface Verdict extends Judgement {
  mode: Mode;
  /** Each simple command of a line, judged on its own. */
  parts?: (Judgement & { text: string })[];
  sandboxed?: boolean;
}

/** What would be opened to the sandbox, so that a command need not leave it. */
export interface SandboxGrants {
  /** As `host:` rules. */
  hosts: string[];
  /** They would count as the workspace. */
  folders: string[];
  /** Hidden paths that would become readable. */
  readable?: string[];
  /** Files that would become writable although undo has no copy of them. */
  withoutCopy?: string[];
}

export function listOpened({ hosts, folders, readable = [], withoutCopy = [] }: SandboxGrants): string[] {
  return [...hosts, ...folders, ...readable, ...withoutCopy];
}

/** A later command of the same reply, which the user may approve along with this one. */
export interface PendingCommand {
  call: string;
  effect: CommandEffect;
  verdict: Verdict;
}

export interface ApprovalRequest {
  call: string;
  tool: string;
  args: JsonObject;
  effect: Effect;
  verdict: Verdict;
  diff?: string;
  /** For a patch: every file that this answer covers. */
  files?: ChangedFile[];
  gaps?: MissingBackups;
  /** Present if the command would run in the sandbox with no question. */
  sandbox?: SandboxGrants;
  /** No sandbox starts on this machine. */
  noSandbox?: true;
  later?: PendingCommand[];
  /** Runs the command in a throwaway copy. It throws why, if none can be made. */
  rehearse?(run: Omit<Run, "sandboxed">): Promise<Rehearsal>;
  /** The user wants to see that before every question. */
  rehearseFirst?: boolean;
  /** Why no command can be rehearsed here, in each language. */
  noRehearsal?: { en: string; zh: string };
  /** The subagent whose call it is. */
  asker?: { agent: string; task: string; call?: string };
}

/** How large a result may be and still be sent whole. */
export interface ResultLimit {
  characters: number;
  tokens: number;
}

export interface Answer extends Pick<Decision, "allowed" | "always" | "command" | "comment"> {
  /** Takes the offer of the sandbox. With `always`, its hosts are saved. */
  sandbox?: true;
  /** The later commands too. */
  all?: true;
}

export type Approver = (request: ApprovalRequest, signal: AbortSignal) => Promise<Answer>;

/** Rejects when `signal` aborts, for work that may not heed it. */
export function untilAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
