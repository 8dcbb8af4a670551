import type { JsonObject } from "../util/text.ts";
import type { Asking, Consent } from "./consent.ts";
import type { Call, Decision } from "./events.ts";
import type { Action, ActionPart, ApprovalRequest, Effect, Outcome } from "./tool.ts";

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

interface Question extends Pick<Action, "preview">, Pick<Asking, "object">, Pick<ApprovalRequest, "files"> {
  /** The user has approved it on an earlier card. */
  isApproved?: boolean;
}

export type Judge = (call: CheckedCall, question: Question) => Promise<Decision>;

interface PartsGate extends Pick<Consent, "policy"> {
  judge: Judge;
  objectTo(part: CheckedCall): Promise<string | undefined>;
  record(decision: Decision, call: CheckedCall): Passed;
}

export const asCall = (call: Call, { tool, args, effect }: ActionPart): CheckedCall => ({
  call: { ...call, name: tool },
  args,
  effect,
});

/**
 * Lets each file of a patch pass as a call of its own. Nobody is asked if a rule or a hook forbids one of them.
 * Files that only review mode asks about share one card, and any other question has its own.
 */
export async function passParts(
  call: Call,
  parts: ActionPart[],
  { policy, objectTo, judge, record }: PartsGate,
): Promise<Passed> {
  const verdicts = parts.map(({ effect, tool }) => policy(effect, tool));
  const refuse = async (part: ActionPart, objection?: string): Promise<Passed> =>
    record(await judge(asCall(call, part), { object: async () => objection }), asCall(call, part));
  const forbidden = parts.find((_, index) => verdicts[index]?.action === "deny");
  if (forbidden) return namingFile(await refuse(forbidden), forbidden);
  for (const part of parts) {
    const objection = await objectTo(asCall(call, part));
    if (objection !== undefined) return namingFile(await refuse(part, objection), part);
  }

  const isOrdinary = (index: number): boolean => verdicts[index]?.reason === "reviewMode";
  let approvedUpTo = 0;
  let passed: Passed | undefined;
  for (const [index, part] of parts.entries()) {
    const isApproved = index < approvedUpTo;
    let end = index + 1;
    while (isOrdinary(index) && isOrdinary(end)) end++;
    const shown = parts.slice(index, end);
    const decision = await judge(asCall(call, part), {
      preview: async () => (await Promise.all(shown.map(({ preview }) => preview()))).join(""),
      object: async () => undefined,
      files: shown.map(({ effect, change }) => ({ path: effect.path, change })),
      isApproved,
    });
    if (decision.by === "user") approvedUpTo = end;
    // The log holds each answer of the user's, and otherwise one decision for the whole call.
    const isLast = index === parts.length - 1;
    if (!decision.allowed) return namingFile(record(decision, asCall(call, part)), part);
    if ((decision.by === "user" && !isApproved) || (isLast && !passed)) passed = record(decision, asCall(call, part));
  }
  return passed as Passed;
}

function namingFile(passed: Passed, { args }: ActionPart): Passed {
  const text = `no file was changed. As to ${args.path}, ${passed.denial?.text}`;
  return { ...passed, denial: { status: "denied", text } };
}
