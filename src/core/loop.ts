import { collapseSpaces } from "../util/format.ts";
import { clip, messageOf } from "../util/text.ts";
import { compact, compactIfFull } from "./compaction.ts";
import type { Compactable } from "./context-window.ts";
import type { FailureKind } from "./events/reply.ts";
import type { Result } from "./events/result.ts";
import type { Ending, LimitCause } from "./events.ts";
import { type Gate, runCalls } from "./gate.ts";
import { ModelError } from "./model.ts";
import { REPEAT_NOTE, Repeats } from "./repeats.ts";
import { type Answered, request } from "./request.ts";
import { detectUnfinishedReply, UNFINISHED, type Unfinished } from "./unfinished.ts";

export interface Turn extends Compactable {
  gate: Gate;
  maxSteps: number;
  offerTools: boolean;
  /** The model is asked only to propose, so a reply that announces an action is a valid end of the turn. */
  proposing: boolean;
  /**
   * Called before each request. Logs what changed since the last one: the mode, the tools, messages that the user typed
   * meanwhile.
   */
  catchUp(): Promise<void>;
  /** Called when the model has finished. Returns undefined if the model has been given more work. */
  conclude(): Promise<Ending | undefined>;
}

/** Thrown by `catchUp` to end the turn before its next request. */
export class LimitReached extends Error {
  constructor(readonly limit: LimitCause) {
    super(`the limit on ${limit} was reached`);
  }
}

const COMPACTIONS_PER_REFUSAL = 2;
/** Compaction must drop at least this many tokens. Otherwise the message that replaces them would save nothing. */
const MIN_DROPPED_TOKENS = 200;
const MAX_UNUSABLE_STEPS = 8;
const TOO_LONG: FailureKind[] = ["overflow", "truncated"];

/**
 * Alternates between the model and the tools until a reply has no calls. `current` is called at each step, because the
 * user may switch models during the turn.
 */
export async function runTurn(current: () => Turn, signal: AbortSignal): Promise<Ending> {
  const repeats = new Repeats();
  /** The reasons for which the model has been asked to continue since its last tool call. */
  let sentBack: Unfinished[] = [];
  let unusableSteps = 0;
  try {
    for (let step = 1; step <= current().maxSteps; step++) {
      const { log, history, gate, offerTools, proposing, conclude } = current();
      const reply = await nextReply(current, signal);
      const calls = reply.calls.map(gate.translate);
      log.append({ type: "reply", ...reply, calls });
      const results = await runCalls(calls, offerTools ? gate : { ...gate, tools: new Map() }, log, signal);
      signal.throwIfAborted();

      if (results.length > 0) {
        sentBack = [];
        const repeatAction = repeats.add(calls, results);
        if (repeatAction === "stop") return { reason: "limit", cause: "repeats" };
        if (repeatAction === "nudge") log.append({ type: "note", text: REPEAT_NOTE, about: "repeats" });
        unusableSteps = results.every(neverStarted) ? unusableSteps + 1 : 0;
        if (unusableSteps === MAX_UNUSABLE_STEPS) return failed("badCalls", results[0]?.text ?? "");
        continue;
      }
      const about = detectUnfinishedReply(reply, offerTools ? history.tools : [], !proposing);
      if (about) {
        const { note, times, failure } = UNFINISHED[about];
        if (sentBack.filter((earlier) => earlier === about).length === times) return failed(failure, reply.text);
        sentBack.push(about);
        log.append({ type: "note", text: note, about });
        continue;
      }
      const ending = await conclude();
      signal.throwIfAborted();
      if (ending) return ending;
    }
    return { reason: "limit", cause: "steps" };
  } catch (error) {
    if (signal.aborted) return { reason: "interrupted" };
    if (error instanceof LimitReached) return { reason: "limit", cause: error.limit };
    return {
      reason: "error",
      failure: error instanceof ModelError ? error.failure : { kind: "internal", message: messageOf(error) },
    };
  }
}

const neverStarted = ({ status, ms }: Result): boolean => status === "failed" && ms === undefined;

export const failed = (kind: FailureKind, sample: string): Ending => ({
  reason: "error",
  failure: { kind, message: clip(collapseSpaces(sample), 200) },
});

/**
 * Compacts if needed, then requests a reply. Compacts again if the endpoint's context window is smaller than expected.
 */
async function nextReply(current: () => Turn, signal: AbortSignal): Promise<Answered> {
  await current().catchUp();
  await compactIfFull(current(), signal);
  for (let compactions = 0; ; compactions++) {
    const { log, history, model, offerTools, catchUp } = current();
    // Summarizing is slow, so the user may have typed a message in the meantime.
    await catchUp();
    signal.throwIfAborted();
    const prompt = offerTools ? history.prompt : { ...history.prompt, tools: [] };
    const bare = offerTools ? undefined : true;
    const details = { tokens: history.tokens, cacheBreak: history.cacheBreak(model, bare), bare } as const;
    try {
      return await request(model, prompt, details, log, signal);
    } catch (error) {
      const overflowed = error instanceof ModelError && TOO_LONG.includes(error.failure.kind);
      if (!overflowed || compactions === COMPACTIONS_PER_REFUSAL) throw error;
      log.append({ type: "retry", failure: error.failure, waitMs: 0, change: "window" });
      const smaller = current();
      const window = { ...smaller.window, size: Math.min(smaller.window.size, history.tokens) };
      const outcome = await compact({ ...smaller, window }, signal, { needed: true, atLeast: MIN_DROPPED_TOKENS });
      if (outcome !== "compacted") throw error;
    }
  }
}
