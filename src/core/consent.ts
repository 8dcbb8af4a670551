import {
  type Answer,
  type ApprovalRequest,
  type Approver,
  listOpened,
  type SandboxGrants,
  type Verdict,
} from "./approval.ts";
import type { Decision, Reason } from "./events/decision.ts";
import type { Log } from "./log.ts";
import { type Action, type CommandEffect, type Effect, untilAborted } from "./tool.ts";

/** The policy and the user prompts that decide whether a call may run. */
export interface Consent {
  policy(effect: Effect, tool: string): Verdict;
  /** Asks the user for approval. Absent if there is no user to ask, as in a non-interactive run. */
  approve?: Approver;
  /** Queues approval questions, including those of subagents, so that only one is open at a time. */
  inTurn<Value>(ask: () => Promise<Value>): Promise<Value>;
  saveRules(rules: string[]): void;
  /** From now on, pages from these hosts are fetched without asking. */
  allowFetching(rules: string[]): void;
  offerSandbox(effect: CommandEffect, tool: string): Promise<Pick<ApprovalRequest, "sandbox" | "noSandbox">>;
  /** From now on, commands run in the sandbox without asking. */
  chooseSandbox(grants: SandboxGrants): void;
  /** Until the turn ends, edits that ask only because of review mode are applied without asking. */
  acceptEdits(): void;
}

/** The functions that are needed to ask the user to approve one tool call. */
export interface Asking {
  describe(): Promise<Partial<ApprovalRequest>>;
  /** Returns a hook's reason to block a call that the policy has not denied. `command` is the user's edited command. */
  object(command?: string): Promise<string | undefined>;
  /** Whether the user must be asked about a call that the policy allows, because undo could not revert it. */
  cannotUndo(verdict: Verdict): Promise<boolean>;
  /** The ids of the calls in this reply that the user has approved in advance. */
  approved: Set<string>;
}

type Subject = Pick<ApprovalRequest, "call" | "tool" | "args">;

const RISKY: Reason[] = ["dangerous", "hiddenCharacters", "leavesSandbox", "secret", "protected", "privateAddress"];

/** A risky call is never approved together with other calls. It gets its own approval card, with "no" selected. */
export const isRisky = ({ reason }: Pick<Verdict, "reason">): boolean => RISKY.includes(reason);

const DENIAL_REASONS: Partial<Record<Reason, string>> = {
  planMode: "plan mode is on: look around and propose, and change nothing",
  outside: "the path is outside the workspace",
  protected: "the path is protected",
  secret: "the file may hold secrets",
  variable: "no rule covers a variable that may change which code runs",
  dangerous: "the command is dangerous",
  noUndo: "undo has no copy of files that it could change",
  refused: "the command could wreck the machine, and is refused in every mode",
  denyRule: "one of the user's rules forbids it",
  privateAddress: "the name leads to a private address",
  gateError: "the check itself failed",
};

/** Applies the policy to a call, and asks the user if the policy requires it. */
export async function decide(
  subject: Subject,
  action: Pick<Action, "effect" | "preview">,
  consent: Consent & Asking,
  log: Log,
  signal: AbortSignal,
): Promise<Decision> {
  const verdict = consent.policy(action.effect, subject.tool);
  if (verdict.action === "deny") return decisionOn(verdict, false, "policy");
  const objected = (objection: string, command?: string): Decision => ({
    ...decisionOn({ mode: verdict.mode, action: "deny", reason: "hook" }, false, "policy"),
    objection,
    command,
  });
  const objection = await consent.object();
  if (objection !== undefined) return objected(objection);
  const cannotUndo = verdict.action === "allow" && (await consent.cannotUndo(verdict));
  if (verdict.action === "allow" && !cannotUndo) return decisionOn(verdict, true, "policy");

  const asking = cannotUndo ? { ...consent, policy: askingForUndo(consent) } : consent;
  const decision = await consent.inTurn(() => ask(subject, action, asking, log, signal));
  const { allowed, command } = decision;
  const objectionToEdit = allowed && command !== undefined ? await consent.object(command) : undefined;
  return objectionToEdit === undefined ? decision : objected(objectionToEdit, command);
}

function askingForUndo({ policy }: Consent): Consent["policy"] {
  return (effect, tool) => {
    const verdict = policy(effect, tool);
    const { mode, sandboxed } = verdict;
    return verdict.action === "allow" ? { action: "ask", reason: "noUndo", mode, sandboxed } : verdict;
  };
}

async function ask(
  subject: Subject,
  action: Pick<Action, "effect" | "preview">,
  consent: Consent & Asking,
  log: Log,
  signal: AbortSignal,
): Promise<Decision> {
  signal.throwIfAborted();
  const { effect } = action;
  // Check the policy again, because the answer to the previous question may have added a rule for this call.
  const verdict = consent.policy(effect, subject.tool);
  if (verdict.action !== "ask") return decisionOn(verdict, verdict.action === "allow", "policy");
  if (!consent.approve) return decisionOn(verdict, false, "nobody");

  if (consent.approved.has(subject.call) && !isRisky(verdict))
    return { ...decisionOn(verdict, true, "user"), together: true };

  const diff = log.mask(await preview(action, subject.tool, consent));
  const offer = effect.kind === "command" ? consent.offerSandbox(effect, subject.tool) : undefined;
  const more = await untilAborted(Promise.all([consent.describe(), offer]), signal);
  signal.throwIfAborted();
  const request: ApprovalRequest = Object.assign({ ...subject, effect, verdict, diff }, ...more);
  log.append({ type: "asked", call: subject.call });
  try {
    return applyAnswer(await untilAborted(consent.approve(request, signal), signal), request, consent);
  } catch {
    signal.throwIfAborted();
    return { allowed: false, by: "policy", mode: verdict.mode, reason: "gateError" };
  }
}

/** Turns the user's answer into a decision. An answer cannot grant more than the question offered. */
function applyAnswer(answer: Answer, request: ApprovalRequest, consent: Consent & Asking): Decision {
  const { effect, verdict, tool, sandbox, later = [] } = request;
  if (!answer.allowed || (answer.sandbox && !sandbox))
    return { ...decisionOn(verdict, false, "user"), comment: answer.comment };
  if (answer.command !== undefined && effect.kind === "command") {
    // A command that the user edited counts as approved, unless the policy denies it.
    const edited = consent.policy({ ...effect, line: answer.command }, tool);
    const allowed = edited.action !== "deny";
    return { ...decisionOn(edited, allowed, allowed ? "user" : "policy"), command: answer.command };
  }
  const decision = decisionOn(verdict, true, "user");
  if (answer.sandbox && sandbox) {
    consent.chooseSandbox(sandbox);
    const opened = listOpened(sandbox);
    Object.assign(
      decision,
      { sandboxed: true, rules: sandbox.hosts },
      opened.length > 0 ? { opened } : { fromNowOn: true },
    );
  }
  if (effect.kind === "fetch" && !answer.always) consent.allowFetching(decision.rules ?? []);
  if (answer.all && verdict.reason === "reviewMode") consent.acceptEdits();
  else if (answer.all) for (const { call } of later) consent.approved.add(call);
  if (!answer.always || !decision.rules?.length) return decision;
  consent.saveRules(decision.rules);
  return { ...decision, always: true };
}

export function explainDenial({ by, reason, comment, objection }: Decision, { parts = [] }: Verdict): string {
  if (objection !== undefined) return `one of the user's hooks stopped it: ${objection}`;
  if (by === "user")
    return comment
      ? `the user said no: ${comment}`
      : "the user said no. Do not try it again; go on without it, or ask what they want.";
  const why = DENIAL_REASONS[reason];
  if (by === "policy") return `${why}. Do not look for a way around this.`;
  // Tell the model which parts of the command were allowed. Otherwise the model would give up on `npm test` because it
  // had added `| tail`.
  const covered = parts.filter((part) => part.reason === "rule").map(({ text }) => `\`${text}\``);
  const next =
    covered.length > 0
      ? `These parts are allowed if you run them alone: ${covered.join(", ")}.`
      : "Go on without it, and say what you could not do.";
  return `this needs the user's consent${why ? ` (${why})` : ""}, and nobody can be asked here. ${next}`;
}

const decisionOn = ({ mode, reason, rules, sandboxed }: Verdict, allowed: boolean, by: Decision["by"]): Decision => ({
  allowed,
  by,
  mode,
  reason,
  rules,
  sandboxed,
});

/**
 * Returns the diff to show. An edit that cannot be applied fails here, before the user is asked. The exception is a
 * file that needs approval to read, because the error message would quote it.
 */
async function preview(
  action: Pick<Action, "effect" | "preview">,
  tool: string,
  { policy }: Consent,
): Promise<string | undefined> {
  try {
    return await action.preview?.();
  } catch (error) {
    const { effect } = action;
    if (effect.kind === "write" && policy({ ...effect, kind: "read" }, tool).action === "allow") throw error;
    return undefined;
  }
}
