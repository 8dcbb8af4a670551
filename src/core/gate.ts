import type { JsonObject } from "../util/text.ts";
import { messageOf, tryJson } from "../util/text.ts";
import type { ApprovalRequest, PendingCommand, Verdict } from "./approval.ts";
import { readArguments } from "./arguments.ts";
import type { Asking } from "./consent.ts";
import { type Consent, decide, explainDenial, isRisky } from "./consent.ts";
import type { Call } from "./events/reply.ts";
import type { Result } from "./events/result.ts";
import type { Question } from "./gate-parts.ts";
import { asCall, type CheckedCall, type Judge, type Passed, passParts } from "./gate-parts.ts";
import type { Log } from "./log.ts";
import { type Action, type CallRun, type Effect, type Outcome, Refusal, type Tool } from "./tool.ts";

export type { CheckedCall };

export interface AllowedCall extends CheckedCall {
  /** The sequence number of the `decision` event that allowed the call. */
  decision: number;
  /** The call itself, or one call for each file of a patch. */
  parts: CheckedCall[];
  sandboxed: boolean;
  signal: AbortSignal;
}

/**
 * A processing step that runs for every tool call. Stages run in list order, and the first one wraps all the others.
 */
export interface Stage {
  /** Runs before any approval question. If it throws, the call fails. */
  before?(tool: Tool, args: JsonObject): void;
  /** Runs after the policy check and before the user is asked. Returning a reason denies the call. */
  object?(call: CheckedCall, signal: AbortSignal): Promise<string | undefined>;
  /** Runs for a call that the policy allows. Returning true means undo could not revert it, so the user is asked. */
  cannotUndo?(call: CheckedCall, verdict: Verdict, signal: AbortSignal): Promise<boolean>;
  /** Returns extra information for the approval card. */
  describe?(call: CheckedCall): Promise<Partial<ApprovalRequest>>;
  /** Wraps the execution of an allowed call. */
  around?(call: AllowedCall, run: () => Promise<Outcome>): Promise<Outcome>;
  /** Can change any outcome, including that of a denied or malformed call. */
  after?(outcome: Outcome, call: Call): Outcome;
}

export interface Gate extends Consent {
  tools: ReadonlyMap<string, Tool>;
  /** Converts a call that uses another assistant's tool and argument names to the names of our tools. */
  translate(call: Call): Call;
  stages: Stage[];
}

/** The calls of one reply, and how the user's answers so far affect the remaining calls. */
interface Batch {
  calls: Call[];
  approved: Set<string>;
  sideBySide: Set<Call>;
  /** The user denied a call and gave a reason, so the remaining calls do not run. */
  stopped: boolean;
  /** An edit or a write in this reply has failed, so a later command would test files that lack the change. */
  hasFailedWrite: boolean;
}

const MAX_PENDING_COMMANDS = 20;
const STOPPED: Outcome = { status: "cancelled", text: "not run, since the user said no to an earlier call." };
const SKIPPED: Outcome = { status: "cancelled", text: "not run, since an edit or a write before it failed." };

/**
 * Gives every call exactly one result, in order. Consecutive read-only calls run in parallel. A call that may change
 * something waits for all earlier calls, except adjacent calls that their tool isolates from each other.
 */
export async function runCalls(calls: Call[], gate: Gate, log: Log, signal: AbortSignal): Promise<Result[]> {
  const results: Result[] = [];
  const batch: Batch = { calls, approved: new Set(), sideBySide: new Set(), stopped: false, hasFailedWrite: false };
  let logged = Promise.resolve();
  const mayChange = (call: Call): boolean => {
    const tool = gate.tools.get(call.name);
    return !tool?.readOnly && !tool?.onlyReads?.(tryJson(call.arguments));
  };
  for (const [index, call] of calls.entries()) {
    const tool = gate.tools.get(call.name);
    const mustRunAlone = mayChange(call);
    const joins = (other?: Call): boolean =>
      mustRunAlone && tool?.keepsCallsApart === true && other?.name === call.name && mayChange(other);
    const joinsPrevious = joins(calls[index - 1]);
    const joinsNext = joins(calls[index + 1]);
    if (joinsPrevious || joinsNext) batch.sideBySide.add(call);
    if (mustRunAlone && !joinsPrevious) await logged;
    // Calls are admitted one at a time, so that the user never faces two questions at once.
    const run = await admit(call, batch, gate, log, signal).catch((error) => async () => failure(error, signal));
    const outcome = run().catch((error) => failure(error, signal));
    logged = logged.then(async () => {
      const result = resultOf(await outcome, call, gate.stages);
      results.push(result);
      batch.hasFailedWrite ||= tool?.writes === true && result.status === "failed";
      log.append({ type: "result", call: call.id, name: call.name, ...result });
    });
    if (mustRunAlone && !joinsNext) await logged;
  }
  await logged;
  return results;
}

/**
 * Validates a call and gets its approval, then returns the function that runs it. Every call must pass through here.
 */
async function admit(
  call: Call,
  batch: Batch,
  gate: Gate,
  log: Log,
  signal: AbortSignal,
): Promise<() => Promise<Outcome>> {
  signal.throwIfAborted();
  if (batch.stopped) return async () => STOPPED;
  const tool = gate.tools.get(call.name);
  if (gate.tools.size === 0) throw new Error("no tool can be used for this reply. Answer in text.");
  if (!tool)
    throw new Error(
      call.flaw ?? `there is no tool named "${call.name}". Use one of: ${[...gate.tools.keys()].join(", ")}.`,
    );
  const args = readArguments(call, tool);
  for (const stage of gate.stages) stage.before?.(tool, args);
  const asked = tool.prepare(args as never);
  const lacking = asked.parts?.find((part) => !gate.tools.has(part.tool));
  if (lacking) throw new Error(`${lacking.args.path} would need ${lacking.tool}, which you do not have here.`);
  if (batch.hasFailedWrite && ["command", "input"].includes(asked.effect.kind)) return async () => SKIPPED;
  const judge = createJudge(batch, gate, log, signal);
  const prepareEdited = (command?: string): { checked: CheckedCall; action: Action } => {
    const finalArgs = command === undefined ? args : { ...args, command };
    const action = command === undefined ? asked : tool.prepare(finalArgs as never);
    return { checked: { call, args: finalArgs, effect: action.effect }, action };
  };
  const pass = async (effect: Effect, question: Question): Promise<Passed> =>
    judge.record(await judge.decide({ call, args, effect }, question), { call, args, effect });
  const { decision, seq, denial } = asked.parts
    ? await passParts(call, asked.parts, judge)
    : await pass(asked.effect, {
        preview: asked.preview,
        object: async (command) => judge.objectTo(prepareEdited(command).checked),
      });
  if (denial) return async () => denial;

  const { command, sandboxed = false } = decision;
  const { action, checked } = prepareEdited(command);
  const ask: CallRun["ask"] = async (effect) => (await pass(effect, { object: async () => undefined })).denial;
  const show = (tail: string): void => log.show({ type: "output", call: call.id, tail });
  const run = async (): Promise<Outcome> => {
    signal.throwIfAborted();
    const startedAt = performance.now();
    const outcome = await action
      .run({ signal, sandboxed, show, ask, isSideBySide: batch.sideBySide.has(call), call: call.id })
      .catch((error) => failure(error, signal));
    const preface = command === undefined ? "" : `The user changed the command to: ${command}\n`;
    return { ...outcome, text: preface + outcome.text, ms: Math.round(performance.now() - startedAt) };
  };
  const parts = action.parts?.map((part) => asCall(call, part)) ?? [checked];
  const allowed = { ...checked, parts, decision: seq, sandboxed, signal };
  return gate.stages.reduceRight((inner, stage) => () => stage.around?.(allowed, inner) ?? inner(), run);
}

function createJudge(batch: Batch, gate: Gate, log: Log, signal: AbortSignal): Judge {
  return {
    policy: gate.policy,
    objectTo: (checked) => firstObjection(checked, gate.stages, signal),
    decide(checked, { preview, object, files, isApproved }) {
      const { call, args, effect } = checked;
      const asking: Asking = {
        object,
        approved: isApproved ? new Set([call.id]) : batch.approved,
        describe: async () => ({ ...(await describeCall(checked, batch, gate)), ...(files && { files }) }),
        async cannotUndo(verdict) {
          const answers = gate.stages.map((stage) => stage.cannotUndo?.(checked, verdict, signal));
          return (await Promise.all(answers)).includes(true);
        },
      };
      const subject = { call: call.id, tool: call.name, args };
      return decide(subject, { effect, preview }, { ...gate, ...asking }, log, signal);
    },
    record(decision, { call, effect }) {
      const { seq } = log.append({ type: "decision", call: call.id, ...decision });
      batch.stopped ||= decision.comment !== undefined;
      if (decision.allowed) return { decision, seq };
      const text = explainDenial(decision, gate.policy(effect, call.name));
      return { decision, seq, denial: { status: "denied", text } };
    },
  };
}

async function firstObjection(call: CheckedCall, stages: Stage[], signal: AbortSignal): Promise<string | undefined> {
  for (const stage of stages) {
    const objection = await stage.object?.(call, signal);
    signal.throwIfAborted();
    if (objection !== undefined) return objection;
  }
  return undefined;
}

async function describeCall(checked: CheckedCall, batch: Batch, gate: Gate): Promise<Partial<ApprovalRequest>> {
  const later = checked.effect.kind === "command" ? listPendingCommands(checked.call, batch, gate) : [];
  const fromStages = await Promise.all(gate.stages.map((stage) => stage.describe?.(checked)));
  return Object.assign(later.length > 0 ? { later } : {}, ...fromStages);
}

/** Lists the commands after `current` that need approval and are not risky, so that they can be approved together. */
function listPendingCommands(current: Call, { calls, approved }: Batch, gate: Gate): PendingCommand[] {
  const later = calls.slice(calls.indexOf(current) + 1).filter(({ id }) => !approved.has(id));
  const commands = later.flatMap((call) => {
    const effect = effectOf(call, gate);
    if (effect?.kind !== "command") return [];
    const verdict = gate.policy(effect, call.name);
    return verdict.action === "ask" && !isRisky(verdict) ? { call: call.id, effect, verdict } : [];
  });
  return commands.slice(0, MAX_PENDING_COMMANDS);
}

/** Returns undefined for a malformed call. That call reports its own error later, when it is admitted. */
function effectOf(call: Call, { tools }: Gate): Effect | undefined {
  const tool = tools.get(call.name);
  try {
    return tool?.prepare(readArguments(call, tool) as never).effect;
  } catch {
    return undefined;
  }
}

const failure = (error: unknown, signal: AbortSignal): Outcome =>
  signal.aborted
    ? { status: "cancelled", text: "the user interrupted." }
    : { status: "failed", text: messageOf(error), ...(error instanceof Refusal && { seen: error.seen }) };

function resultOf(raw: Outcome, call: Call, stages: Stage[]): Result {
  const { status = "ok", ...outcome } = stages.reduce((sofar, stage) => stage.after?.(sofar, call) ?? sofar, raw);
  const text = outcome.text.toWellFormed();
  if (status !== "ok") return { ...outcome, status, text: `${status}: ${text}` };
  return { ...outcome, status, text: text.trim() ? text : "(no output)" };
}
