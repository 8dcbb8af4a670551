import type { JsonObject } from "../util/text.ts";
import type { ApprovalRequest } from "./approval.ts";
import type { Asking, Consent } from "./consent.ts";
import type { Decision } from "./events/decision.ts";
import type { Call } from "./events/reply.ts";
import type { Action, ActionPart, Effect, Outcome } from "./tool.ts";

/** A call whose arguments have been checked. */
export interface CheckedCall {
  call: Call;
  args: JsonObject;
  effect: Effect;
}

export interface Passed {
  decision: Decision;
  seq: number;
  denial?: Outcome;
}

export interface Question extends Pick<Action, "preview">, Pick<Asking, "object">, Pick<ApprovalRequest, "files"> {
  /** The user has already approved this call on an earlier approval card. */
  isApproved?: boolean;
}

/** The steps by which a call, or one file of a patch, is allowed or denied. */
export interface Judge extends Pick<Consent, "policy"> {
  /** Returns a stage's reason to deny the call, if there is one. */
  objectTo(call: CheckedCall): Promise<string | undefined>;
  /** Applies the policy, and asks the user if necessary. */
  decide(call: CheckedCall, question: Question): Promise<Decision>;
  /** Logs the decision. */
  record(decision: Decision, call: CheckedCall): Passed;
}

export const asCall = (call: Call, { tool, args, effect }: ActionPart): CheckedCall => ({
  call: { ...call, name: tool },
  args,
  effect,
});

/**
 * Checks each file of a patch as if it were a separate call. If a rule or a hook forbids any file, the patch is denied
 * without asking. Files that need approval only because of review mode share one approval card. Every other file that
 * needs approval gets its own card.
 */
export async function passParts(
  call: Call,
  parts: ActionPart[],
  { policy, objectTo, decide, record }: Judge,
): Promise<Passed> {
  const verdicts = parts.map(({ effect, tool }) => policy(effect, tool));
  const refuse = async (part: ActionPart, objection?: string): Promise<Passed> =>
    record(await decide(asCall(call, part), { object: async () => objection }), asCall(call, part));
  const forbidden = parts.find((_, index) => verdicts[index]?.action === "deny");
  if (forbidden) return addFileToDenial(await refuse(forbidden), forbidden);
  for (const part of parts) {
    const objection = await objectTo(asCall(call, part));
    if (objection !== undefined) return addFileToDenial(await refuse(part, objection), part);
  }

  const sharesCard = (index: number): boolean => verdicts[index]?.reason === "reviewMode";
  let approvedUpTo = 0;
  let passed: Passed | undefined;
  for (const [index, part] of parts.entries()) {
    const isApproved = index < approvedUpTo;
    let end = index + 1;
    while (sharesCard(index) && sharesCard(end)) end++;
    const shown = parts.slice(index, end);
    const decision = await decide(asCall(call, part), {
      preview: async () => (await Promise.all(shown.map(({ preview }) => preview()))).join(""),
      object: async () => undefined,
      files: shown.map(({ effect, change }) => ({ path: effect.path, change })),
      isApproved,
    });
    if (decision.by === "user") approvedUpTo = end;
    // Log every answer from the user. If the user was not asked, log one decision for the whole call.
    const isLast = index === parts.length - 1;
    if (!decision.allowed) return addFileToDenial(record(decision, asCall(call, part)), part);
    if ((decision.by === "user" && !isApproved) || (isLast && !passed)) passed = record(decision, asCall(call, part));
  }
  return passed as Passed;
}

function addFileToDenial(passed: Passed, { args }: ActionPart): Passed {
  const text = `no file was changed. As to ${args.path}, ${passed.denial?.text}`;
  return { ...passed, denial: { status: "denied", text } };
}
