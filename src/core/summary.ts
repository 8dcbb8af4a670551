import { cutMiddle, cutToTokens } from "../util/text.ts";
import type { Compactable, ContextWindow, PriceRatios } from "./context-window.ts";
import type { Failure, Usage } from "./events/reply.ts";
import { type HistoryEntry, sizeOf } from "./history.ts";
import { countMessageTokens, wrapReinsNote } from "./messages.ts";
import { CACHE_LIFETIME_MS, type Message, type Model, ModelError, type Prompt } from "./model.ts";
import { request } from "./request.ts";

export interface Summarized {
  summary?: string;
  summaryCut?: true;
  usage?: Usage;
  failure?: Failure;
}

interface SummaryRequest {
  prompt: Prompt;
  tokens: number;
  /** The input cost of the summary request, expressed as the equivalent number of uncached tokens. */
  cost: number;
}

/** The price ratios to assume if a model's prices are unknown. Most providers give a larger cache discount. */
const ASSUMED_RATIOS: PriceRatios = { cached: 0.25, output: 5 };
export const EXPECTED_SUMMARY_TOKENS = 2000;
const TRANSCRIPT_SHARE = 0.8;
/**
 * A summary request that reuses the whole conversation may fill only this share of the window, to leave room for the
 * summary.
 */
const MAX_FILL_FOR_CONTINUATION = 0.85;

const SUMMARIZER = `You write the handover notes for a coding session whose early part is about to be dropped.
Give, briefly and in the user's language: what the user asked for and ruled out; what was learned; each file changed, and how;
what was tried and failed; what remains. Keep paths, names, commands and error messages exact. Where a later message corrects
a fact, give only the newer one. Write only the notes.`;

/**
 * Requests a summary of `older`, either by continuing the cached conversation or by sending a transcript, whichever is
 * cheaper. If continuing gives no summary, the transcript is sent.
 */
export async function summarize(
  older: HistoryEntry[],
  conversation: Compactable,
  signal: AbortSignal,
  focus?: string,
): Promise<Summarized> {
  const { log, window } = conversation;
  const { summarizer } = window;
  if (!summarizer) return {};
  const order = `Write the notes now.${focus ? ` Focus on: ${log.mask(focus)}` : ""}`;
  const ask = async ({ prompt, tokens }: SummaryRequest): Promise<Summarized> => {
    try {
      const reply = await request(summarizer, prompt, { tokens, summary: true }, log, signal);
      signal.throwIfAborted();
      const summary = reply.calls.length > 0 ? "" : reply.text.trim();
      if (!summary) return { failure: { kind: "empty", message: "" }, usage: reply.usage };
      return { summary, summaryCut: reply.cut === "length" || undefined, usage: reply.usage };
    } catch (error) {
      if (signal.aborted) log.append({ type: "notice", about: "notCompacted" });
      if (signal.aborted || !(error instanceof ModelError)) throw error;
      return { failure: error.failure };
    }
  };
  const transcript = writeTranscript(older, conversation, summarizer, order);
  const continuation = await writeContinuation(conversation, order);
  if (continuation && continuation.cost < transcript.cost) {
    const { failure, ...answer } = await ask(continuation);
    if (!failure) return answer;
    log.append({ type: "retry", failure: { usage: answer.usage, ...failure }, waitMs: 0, change: "transcript" });
  }
  return ask(transcript);
}

export async function lookUpPrices(window: ContextWindow): Promise<PriceRatios> {
  return (await window.lookUpPrices?.()) ?? ASSUMED_RATIOS;
}

/** Estimates the input cost of `summarize`, expressed as the equivalent number of uncached tokens. */
export async function priceSummary(
  older: HistoryEntry[],
  conversation: Compactable,
  summarizer: Model,
): Promise<number> {
  const { cost } = writeTranscript(older, conversation, summarizer, "");
  return Math.min(cost, (await writeContinuation(conversation, ""))?.cost ?? cost);
}

/**
 * Builds a summary request by adding one message to the conversation. Returns undefined if the request would not fit,
 * or would miss the prompt cache.
 */
async function writeContinuation(
  { history, model, window }: Compactable,
  order: string,
): Promise<SummaryRequest | undefined> {
  const { lastReply } = history;
  const { input = 0, cached = 0 } = lastReply?.usage ?? {};
  const isFresh = lastReply !== undefined && Date.now() - lastReply.requestedAt < CACHE_LIFETIME_MS;
  if (window.summarizer !== model || !isFresh || cached === 0 || history.cacheBreak(model)) return undefined;
  const message: Message = { role: "user", text: wrapReinsNote(`Stop, and call no tool. ${SUMMARIZER}\n${order}`) };
  const tokens = history.tokens + countMessageTokens(message);
  if (tokens > window.size * MAX_FILL_FOR_CONTINUATION) return undefined;
  // If at least half of the last request was read from the cache, assume that all of it is cached now.
  const hit = cached * 2 >= input ? input : cached;
  const { prompt } = history;
  const cost = hit * (await lookUpPrices(window)).cached + (tokens - hit);
  return { prompt: { ...prompt, messages: [...prompt.messages, message] }, tokens, cost };
}

/**
 * Builds a separate summary request from the older messages as text, with long results cut. It cannot use the prompt
 * cache.
 */
function writeTranscript(
  older: HistoryEntry[],
  { history, window }: Compactable,
  summarizer: Model,
  order: string,
): SummaryRequest {
  // Some tokenizers produce far more tokens than we estimate. The usage that the endpoint reported shows by how much.
  const underestimate = Math.max(1, history.tokens / (history.fixedTokens + sizeOf(history.entries)));
  const size = Math.min(window.size, summarizer.window ?? window.size);
  const room = (size * window.threshold * TRANSCRIPT_SHARE) / underestimate;
  const transcript = cutToTokens(older.map(({ message }) => transcribe(message)).join("\n\n"), room);
  const message: Message = { role: "user", text: `${transcript}\n\n${order}` };
  const tokens = countMessageTokens(message);
  return { prompt: { system: SUMMARIZER, tools: [], messages: [message] }, tokens, cost: tokens * underestimate };
}

function transcribe(message: Message): string {
  if (message.role === "tool") return `[result]\n${cutMiddle(message.text, 2000)}`;
  const calls = message.role === "assistant" ? message.calls : [];
  return [
    `[${message.role}]`,
    message.text,
    ...calls.map((call) => `${call.name} ${cutMiddle(call.arguments, 1000)}`),
  ].join("\n");
}
