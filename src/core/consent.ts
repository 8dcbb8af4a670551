import type { Decision, Reason } from "./events.ts";
import type { Log } from "./log.ts";
import {
  type Action,
  type Answer,
  type ApprovalRequest,
  type Approver,
  type CommandEffect,
  type Effect,
  listOpened,
  type SandboxGrants,
  untilAborted,
  type Verdict,
} from "./tool.ts";

/** Who decides on a call. */
export interface Consent {
  policy(effect: Effect, tool: string): Verdict;
  /** Absent where nobody can be asked. */
  approve?: Approver;
  /** Holds a question back while another is open, also one of a subagent. */
  inTurn<Value>(ask: () => Promise<Value>): Promise<Value>;
  saveRules(rules: string[]): void;
  /** From now on, pages from these hosts are fetched unasked. */
  allowFetching(rules: string[]): void;
  offerSandbox(effect: CommandEffect, tool: string): Promise<Pick<ApprovalRequest, "sandbox" | "noSandbox">>;
  /** From now on, commands run in the sandbox unasked. */
  chooseSandbox(grants: SandboxGrants): void;
}

/** What one call's question needs from the gate. */
export interface Asking {
  describe(): Promise<Partial<ApprovalRequest>>;
  /** What speaks against a call that the policy has not denied. `command` is the user's edit of it. */
  object(command?: string): Promise<string | undefined>;
  /** Whether a call that the policy allows must be asked about all the same, since undo could not take it back. */
  cannotUndo(verdict: Verdict): Promise<boolean>;
  /** The calls of this reply that the user has approved ahead. */
  approved: Set<string>;
}

type Subject = Pick<ApprovalRequest, "call" | "tool" | "args">;

const RISKY: Reason[] = ["dangerous", "hiddenCharacters", "leavesSandbox", "secret", "protected", "privateAddress"];

/** Such a question is never answered in passing: it has a card of its own, which starts on "no". */
export const isRisky = ({ reason }: Pick<Verdict, "reason">): boolean => RISKY.includes(reason);

const WHY: Partial<Record<Reason, string>> = {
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

/** Lets the policy decide, and the user where it says to ask. */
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
  const toTheEdit = allowed && command !== undefined ? await consent.object(command) : undefined;
  return toTheEdit === undefined ? decision : objected(toTheEdit, command);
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
  // The answer to the question before may have settled this one.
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
    return follow(await untilAborted(consent.approve(request, signal), signal), request, consent);
  } catch {
    signal.throwIfAborted();
    return { allowed: false, by: "policy", mode: verdict.mode, reason: "gateError" };
  }
}

/** An answer gives no more than the question offered. */
function follow(answer: Answer, request: ApprovalRequest, consent: Consent & Asking): Decision {
  const { effect, verdict, tool, sandbox, later = [] } = request;
  if (!answer.allowed || (answer.sandbox && !sandbox))
    return { ...decisionOn(verdict, false, "user"), comment: answer.comment };
  if (answer.command !== undefined && effect.kind === "command") {
    // Typing a command is consent to it, but what is denied stays denied.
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
  if (answer.all) for (const { call } of later) consent.approved.add(call);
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
  const why = WHY[reason];
  if (by === "policy") return `${why}. Do not look for a way around this.`;
  // Or the model would give up on `npm test` because of the `| tail` that it added.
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

/** A change that cannot apply fails without a question, unless the error would quote a file that needs consent to read. */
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
