import type { JsonObject } from "../util/text.ts";
import type { ChangedFile, MissingBackups, Rehearsal } from "./events/changes.ts";
import type { Decision, Mode, Reason } from "./events/decision.ts";
import type { CommandEffect, Effect, Run } from "./tool.ts";

export type Danger =
  "delete" | "sudo" | "disk" | "forcePush" | "discard" | "download" | "permissions" | "publish" | "power";

export interface Judgement {
  action: "allow" | "ask" | "deny";
  reason: Reason;
  danger?: Danger;
  /** The path, flag or variable that the reason is about. */
  word?: string;
  /** The rules that matched. For an "ask", the rules that answering "always" would save. */
  rules?: string[];
}

export interface Verdict extends Judgement {
  mode: Mode;
  /** Each simple command of a line, judged on its own. */
  parts?: (Judgement & { text: string })[];
  sandboxed?: boolean;
}

/** Extra access that the user could give the sandbox, so that a command does not have to run outside it. */
export interface SandboxGrants {
  /** The hosts that would become reachable, as `host:` rules. */
  hosts: string[];
  /** Folders that would be added to the workspace. */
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
  /** Present if the user can choose to run the command in the sandbox, where it would need no approval. */
  sandbox?: SandboxGrants;
  /** The sandbox cannot start on this machine. */
  noSandbox?: true;
  later?: PendingCommand[];
  /** Runs the command in a throwaway copy of the workspace. Throws if no copy can be made. */
  rehearse?(run: Omit<Run, "sandboxed">): Promise<Rehearsal>;
  /** The user's settings ask for a rehearsal before every approval question. */
  rehearseFirst?: boolean;
  /** Why no command can be rehearsed here, in each language. */
  noRehearsal?: { en: string; zh: string };
  /** The subagent or the attempt that made the call. */
  asker?: { agent: string; task: string; call?: string; isAttempt?: boolean };
}

export interface Answer extends Pick<Decision, "allowed" | "always" | "command" | "comment"> {
  /** The user accepted the offer to use the sandbox. With `always`, the offered hosts are saved as rules. */
  sandbox?: true;
  /** The user also approved the pending commands in `later`, or in review mode the other edits of this turn. */
  all?: true;
}

export type Approver = (request: ApprovalRequest, signal: AbortSignal) => Promise<Answer>;
