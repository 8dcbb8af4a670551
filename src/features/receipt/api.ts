// What other features use to run a check, and to judge a turn.

import type { CheckResult, CheckRun, Receipt } from "../../core/events/receipt.ts";
import type { Result } from "../../core/events/result.ts";
import type { EventOf } from "../../core/events.ts";
import { type Gate, runCalls } from "../../core/gate.ts";
import type { Agent } from "../../session/agent.ts";
import { Spending } from "../../session/spending.ts";
import type { RunningAgent } from "../../session/stages.ts";
import { phraseOf } from "../../util/phrase.ts";
import type { Scope } from "../../views/review.ts";
import { computeReceipt, selectEvents } from "./receipt.ts";
import { ChangeFinder } from "./staleness.ts";
import { checkStateOf, nameCheck } from "./state.ts";
import { texts } from "./texts.ts";

export interface CheckRequest {
  command: string;
  /** The folder to run the check in, relative to the workspace. */
  folder?: string;
  /** If true, the check runs in the sandbox even if the model's commands do not. */
  sandboxed?: boolean;
}

export interface CheckOutcome {
  /** The result of the whole command line. It counts as passed only if every check in the line passed. */
  state: CheckResult["state"];
  /** The checks in the line, as they were logged. */
  runs: CheckRun[];
  /** The command's result. Its text is masked, and shortened to fit the model's context window. */
  result: Result;
}

const TIMEOUT_S = 3600;
/** A file scan that ended within this time is reused instead of scanning again. */
const FRESH_SCAN_MS = 100;

/**
 * Runs a command that the user has chosen as a check, where the model's commands would run. It is shown, logged and
 * recorded for undo like the model's commands, but stays out of its history. No approval is needed, but deny rules
 * apply.
 */
export async function runCheck(agent: RunningAgent, request: CheckRequest, signal: AbortSignal): Promise<CheckOutcome> {
  const { log } = agent.conversationLog;
  const command = request.command.trim();
  const state = checkStateOf(agent);
  nameCheck(agent, command);
  await state.recorder?.settled();
  const runs: CheckRun[] = [];
  const stopListening = log.events.listen((event) => event.type === "check" && runs.push(event));
  try {
    const args = { command, cwd: request.folder, timeout_s: TIMEOUT_S };
    const calls = [{ id: `check_${log.nextSeq}`, name: "run_command", arguments: JSON.stringify(args) }];
    log.append({ type: "reply", text: "", calls, usage: {}, bySkill: true });
    const [result] = (await runCalls(calls, openGate(agent, request), log, signal)) as [Result];
    await state.recorder?.settled();
    return { state: combine(runs, result), runs, result };
  } finally {
    stopListening();
  }
}

function openGate(agent: RunningAgent, request: CheckRequest): Gate {
  const gate = agent.gate();
  const sandboxed = request.sandboxed || agent.permissions.commandsAreSandboxed;
  return {
    ...gate,
    policy(effect, tool) {
      const verdict = gate.policy(effect, tool);
      if (verdict.action === "deny" && verdict.reason !== "planMode") return verdict;
      return { mode: verdict.mode, action: "allow", reason: "check", sandboxed };
    },
  };
}

function combine(runs: CheckRun[], { status }: Result): CheckResult["state"] {
  if (runs.some(({ state }) => state === "failed")) return "failed";
  return status === "ok" && runs.length > 0 && runs.every(({ state }) => state === "passed") ? "passed" : "unknown";
}

/** The verdict, checks, flags and changed files of the last turn or of the whole conversation, as the files are now. */
export async function readReceipt(agent: Agent, scope: Scope): Promise<Receipt> {
  const { folders } = agent.checkout;
  await folders.settled();
  await checkStateOf(agent).recorder?.settled();
  return computeReceipt(agent.conversationLog.read(), folders, scope);
}

/** Logs the receipt of the last turn. An error here must not make the turn fail. */
export async function logReceipt(agent: Agent): Promise<void> {
  const { checkout, conversationLog, project } = agent;
  try {
    const events = conversationLog.read();
    const receipt = await computeReceipt(events, checkout.folders, "turn", FRESH_SCAN_MS);
    const turn = selectEvents(events, "turn");
    const spending = new Spending(checkout.settings.config.prices);
    for (const event of turn) spending.apply(event);
    await spending.priced;
    const isOpen = !turn.some(({ type }) => type === "ended");
    const effort: Pick<EventOf<"receipt">, "ms" | "cost"> = {
      ms: Date.now() - (turn[0]?.at ?? 0),
      cost: spending.money || undefined,
    };
    conversationLog.log.append({ type: "receipt", ...receipt, ...(isOpen && effort) });
  } catch (error) {
    project.warn(texts.noReceipt(phraseOf(error)));
  }
}

/** Whether a file is known to have changed since one of these checks began. */
export async function hasChangedSince({ checkout: { folders } }: Agent, runs: CheckRun[]): Promise<boolean> {
  const finder = await ChangeFinder.scan(folders);
  return runs.some((run) => finder.listChangedSince(run)?.length);
}
