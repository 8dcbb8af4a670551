import { readArguments } from "./arguments.ts";
import { type Consent, decide, explainDenial } from "./consent.ts";
import type { Call, Decision, Result } from "./events.ts";
import type { Log } from "./log.ts";
import { messageOf } from "./text.ts";
import type { Effect, Outcome, Tool } from "./tool.ts";

export interface Gate extends Consent {
  tools: ReadonlyMap<string, Tool>;
  /** Runs `work`, recording what it changes for the decision numbered `seq`. */
  record(effect: Effect, seq: number, signal: AbortSignal, work: () => Promise<Outcome>): Promise<Outcome>;
  /** Shortens a result that is too long to send whole. */
  fit(text: string): Promise<string>;
}

/** Gives every call exactly one result, in order. Adjacent reads run together; a change waits for all before it. */
export async function runCalls(calls: Call[], gate: Gate, log: Log, signal: AbortSignal): Promise<Result[]> {
  const results: Result[] = [];
  let logged = Promise.resolve();
  for (const call of calls) {
    const alone = !gate.tools.get(call.name)?.readOnly;
    if (alone) await logged;
    // Calls are admitted one at a time, so that the user never faces two questions at once.
    const run = await admit(call, gate, log, signal).catch((error) => async () => failure(error, signal));
    const outcome = run().catch((error) => failure(error, signal));
    logged = logged.then(async () => {
      const result = await finish(await outcome, gate);
      results.push(result);
      log.append({ type: "result", call: call.id, name: call.name, ...result });
    });
    if (alone) await logged;
  }
  await logged;
  return results;
}

/** The one way from a call to its execution. */
async function admit(call: Call, gate: Gate, log: Log, signal: AbortSignal): Promise<() => Promise<Outcome>> {
  signal.throwIfAborted();
  const tool = gate.tools.get(call.name);
  if (gate.tools.size === 0) throw new Error("no tool can be used for this reply. Answer in text.");
  if (!tool)
    throw new Error(`there is no tool named "${call.name}". Use one of: ${[...gate.tools.keys()].join(", ")}.`);
  const args = readArguments(call, tool);
  if (!tool.readOnly && gate.secrets.holdsMask(JSON.stringify(args))) {
    throw new Error(
      "the arguments hold a mask that stands for a secret, and it would replace the real value. Leave that text as it is and change only what is around it.",
    );
  }
  const asked = tool.prepare(args as never);
  const decision = await decide({ call: call.id, tool: call.name, args }, asked, gate, log, signal);
  const { seq } = log.append({ type: "decision", call: call.id, ...maskDecision(decision, gate) });
  if (!decision.allowed)
    return async () => ({ status: "denied", text: explainDenial(decision, gate.policy(asked.effect, call.name)) });

  const { command, sandboxed = false } = decision;
  const action = command === undefined ? asked : tool.prepare({ ...args, command } as never);
  const show = (tail: string): void =>
    log.deltas.emit({ type: "output", call: call.id, tail: gate.secrets.mask(tail) });
  return () =>
    gate.record(action.effect, seq, signal, async () => {
      signal.throwIfAborted();
      const startedAt = performance.now();
      const outcome = await action.run({ signal, sandboxed, show }).catch((error) => failure(error, signal));
      const preface = command === undefined ? "" : `The user changed the command to: ${command}\n`;
      return { ...outcome, text: preface + outcome.text, ms: Math.round(performance.now() - startedAt) };
    });
}

/** What the user typed on a card can hold a secret, and so can a rule made from it. */
const maskDecision = ({ command, comment, rules, ...rest }: Decision, { secrets }: Gate): Decision => ({
  ...rest,
  command: command && secrets.mask(command),
  comment: comment && secrets.mask(comment),
  rules: rules?.map((rule) => secrets.mask(rule)),
});

const failure = (error: unknown, signal: AbortSignal): Outcome =>
  signal.aborted
    ? { status: "cancelled", text: "the user interrupted." }
    : { status: "failed", text: messageOf(error) };

/** Masks before cutting, so that no half of a secret survives the cut. */
async function finish({ status = "ok", ...outcome }: Outcome, { secrets, fit }: Gate): Promise<Result> {
  const masked = secrets.mask(outcome.text);
  const text = (await fit(masked)).toWellFormed();
  const diff = outcome.diff && secrets.mask(outcome.diff);
  return {
    ...outcome,
    status,
    text: status === "ok" ? (text.trim() ? text : "(no output)") : `${status}: ${text}`,
    ...(diff && { diff }),
    ...((masked !== outcome.text || diff !== outcome.diff) && { masked: true }),
  };
}
