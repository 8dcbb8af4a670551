import { type Conversation, compact, compactIfFull } from "./compaction.ts";
import type { Ending } from "./events.ts";
import { type Gate, runCalls } from "./gate.ts";
import { LEAK_NOTE, leaksCall, NUDGE_AT, REPEAT_NOTE, Repeats, STOP_AT } from "./missteps.ts";
import { type Model, ModelError } from "./model.ts";
import { type Answered, request } from "./request.ts";
import { messageOf } from "./text.ts";

export interface Turn extends Conversation {
  model: Model;
  gate: Gate;
  maxSteps: number;
  offerTools: boolean;
  /** Logs what changed since the last request: the mode, the tools, messages that the user typed meanwhile. */
  catchUp(): void;
  hasWaitingMessage(): boolean;
}

const COMPACTIONS_PER_REFUSAL = 2;

/** Model, tools, model, until a reply has no calls. `current` is asked at each step, as the user may switch model. */
export async function runTurn(current: () => Turn, signal: AbortSignal): Promise<Ending> {
  const repeats = new Repeats();
  let toldOfLeak = false;
  try {
    for (let step = 1; step <= current().maxSteps; step++) {
      const { log, history, gate, offerTools, hasWaitingMessage } = current();
      const reply = await nextReply(current, signal);
      log.append({ type: "reply", ...reply });
      const results = await runCalls(reply.calls, offerTools ? gate : { ...gate, tools: new Map() }, log, signal);
      signal.throwIfAborted();

      if (results.length > 0) {
        toldOfLeak = false;
        const count = repeats.count(reply.calls, results);
        if (count >= STOP_AT) return { reason: "limit", cause: "repeats" };
        if (count === NUDGE_AT) log.append({ type: "note", text: REPEAT_NOTE, about: "repeats" });
      } else if (offerTools && !toldOfLeak && leaksCall(reply, history.tools)) {
        toldOfLeak = true;
        log.append({ type: "note", text: LEAK_NOTE, about: "leak" });
      } else if (!hasWaitingMessage()) {
        return { reason: "done" };
      }
    }
    return { reason: "limit", cause: "steps" };
  } catch (error) {
    if (signal.aborted) return { reason: "interrupted" };
    return {
      reason: "error",
      failure: error instanceof ModelError ? error.failure : { kind: "internal", message: messageOf(error) },
    };
  }
}

/** Makes room first, and again if the endpoint's window proves smaller than was thought. */
async function nextReply(current: () => Turn, signal: AbortSignal): Promise<Answered> {
  current().catchUp();
  await compactIfFull(current(), signal);
  for (let compactions = 0; ; compactions++) {
    const { log, history, model, offerTools, catchUp } = current();
    // A summary takes long enough for the user to have typed something.
    catchUp();
    const prompt = offerTools ? history.prompt : { ...history.prompt, tools: [] };
    const bare = offerTools ? undefined : true;
    const details = { tokens: history.tokens, cacheBreak: history.cacheBreak(model, bare), bare } as const;
    try {
      return await request(model, prompt, details, log, signal);
    } catch (error) {
      const overflowed = error instanceof ModelError && error.failure.kind === "overflow";
      if (!overflowed || compactions === COMPACTIONS_PER_REFUSAL) throw error;
      log.append({ type: "retry", failure: error.failure, waitMs: 0, change: "window" });
      const smaller = current();
      const window = { ...smaller.window, size: Math.min(smaller.window.size, history.tokens) };
      if (!(await compact({ ...smaller, window }, signal))) throw error;
    }
  }
}
