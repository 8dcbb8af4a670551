import { clip, cutMiddle, cutToTokens } from "../util/text.ts";
import type { Failure, FailureKind, PlanStep, Usage } from "./events.ts";
import { countMessageTokens, type History, type HistoryEntry, wrapReinsNote } from "./history.ts";
import type { Log } from "./log.ts";
import { type Message, type Model, ModelError } from "./model.ts";
import { request } from "./request.ts";

export interface ContextWindow {
  /** In tokens. */
  size: number;
  threshold: number;
  keepRecent: number;
  preserveCalls: boolean;
  /** Absent if older messages should be dropped without a summary. */
  summarizer?: Model;
}

export interface Compactable {
  log: Log;
  history: History;
  model: Model;
  window: ContextWindow;
}

/** Fractions of the token budget (window size times threshold). They are chosen to leave free room after compaction. */
const SHARE = { recent: 0.4, summary: 0.15, calls: 0.08, results: 0.7, transcript: 0.8, worthwhile: 0.1 };
const MIN_RESULT_TOKENS = 400;
const MAX_CALLS_LISTED = 40;
const NEARLY_FULL = 0.85;
/** With these failures the next request would fail too, so dropping messages would gain nothing. */
const OUTAGES: FailureKind[] = ["key", "balance", "planLimit", "network", "proxy"];

const SUMMARIZER = `You write the handover notes for a coding session whose early part is about to be dropped.
Give, briefly and in the user's language: what the user asked for and ruled out; what was learned; each file changed, and how;
what was tried and failed; what remains. Keep paths, names, commands and error messages exact. Write only the notes.`;

const budgetOf = ({ size, threshold }: ContextWindow): number => size * threshold;
const sizeOf = (entries: HistoryEntry[]): number => entries.reduce((sum, { tokens }) => sum + tokens, 0);

/**
 * The token limit for one tool result. It is low enough that compaction never drops a result that the model has not
 * read.
 */
export function tokensForResult({ entries, open }: History, window: ContextWindow): number {
  const reply = open.length > 0 ? entries.findLast(({ message }) => message.role === "assistant") : undefined;
  const calls = reply?.message.role === "assistant" ? reply.message.calls.length : 1;
  return Math.max(MIN_RESULT_TOKENS, (budgetOf(window) * SHARE.results - (reply?.tokens ?? 0)) / calls);
}

/**
 * Compacts when the history exceeds the threshold. Skips it if so little would be freed that every step would compact.
 */
export async function compactIfFull(conversation: Compactable, signal: AbortSignal): Promise<void> {
  const { history, window } = conversation;
  const budget = budgetOf(window);
  if (history.tokens <= budget) return;
  const needed = history.tokens > window.size * NEARLY_FULL;
  await compact(conversation, signal, { atLeast: budget * SHARE.worthwhile, needed });
}

interface Options {
  focus?: string;
  /** Do not compact unless at least this many tokens would be dropped. */
  atLeast?: number;
  /** The turn cannot continue without compaction, so older messages are dropped even if summarizing fails. */
  needed?: boolean;
}

/** Replaces the older messages with one summary message. The history is unchanged unless the result is "compacted". */
export async function compact(
  conversation: Compactable,
  signal: AbortSignal,
  { focus, atLeast = 1, needed = false }: Options = {},
): Promise<"compacted" | "tooShort" | "noSummary"> {
  const { log, history, model, window } = conversation;
  const budget = budgetOf(window);
  const start = startOfRecent(history.entries, window.keepRecent, Math.min(budget, history.tokens) * SHARE.recent);
  const older = history.entries.slice(0, start);
  const pinned = older.filter(({ seq }) => history.request.includes(seq));
  const dropped = older.filter((entry) => !pinned.includes(entry));
  if (sizeOf(dropped.filter(({ seq }) => seq > 0)) < atLeast) return "tooShort";

  const { summary, summaryCut, usage, failure } = await summarize(older, conversation, signal, focus);
  const outage = failure && window.summarizer === model && OUTAGES.includes(failure.kind);
  if (failure && (!needed || outage)) {
    log.append({ type: "notice", about: "notCompacted", failure });
    if (needed) throw new ModelError(failure);
    return "noSummary";
  }
  const notes = summary ?? history.summary;
  const text = wrapReinsNote(
    [
      "Earlier messages were dropped to fit the context window. Read files again rather than trust your memory of them.",
      start === history.entries.length &&
        older.at(-1)?.message.role === "tool" &&
        "So were your newest results. If you still need them, ask for less at a time.",
      notes && `Notes on the earlier work:\n${cutToTokens(notes, budget * SHARE.summary)}`,
      window.preserveCalls && listCalls(dropped, budget * SHARE.calls),
      history.plan.length > 0 && `The plan:\n${checklist(history.plan)}`,
      ...history.standing.values(),
    ]
      .filter(Boolean)
      .join("\n\n"),
  );
  const recent = history.entries.slice(start);
  log.append({
    type: "compaction",
    text,
    keepFrom: recent[0]?.seq ?? (older.at(-1)?.seq ?? 0) + 1,
    pinned: pinned.map(({ seq }) => seq),
    summary,
    summaryCut,
    usage,
    failure,
    before: history.tokens,
    after: history.fixedTokens + countMessageTokens({ role: "user", text }) + sizeOf(pinned) + sizeOf(recent),
  });
  return "compacted";
}

export const checklist = (steps: PlanStep[]): string =>
  steps.map(({ title, status }, i) => `${i + 1}. [${status}] ${title}`).join("\n");

/** Returns the index of the first message to keep. It is never a tool result, because a result must follow its call. */
function startOfRecent(entries: HistoryEntry[], count: number, room: number): number {
  let start = entries.length;
  let size = 0;
  for (let i = entries.length - 1; i > 0 && entries.length - start < count; i--) {
    const { tokens, message } = entries[i] as HistoryEntry;
    size += tokens;
    // The newest exchange gets twice the room: the model has not seen its results yet.
    if (size > (start === entries.length ? room * 2 : room)) break;
    if (message.role !== "tool") start = i;
  }
  return start;
}

async function summarize(
  older: HistoryEntry[],
  { log, history, window }: Compactable,
  signal: AbortSignal,
  focus?: string,
): Promise<{ summary?: string; summaryCut?: true; usage?: Usage; failure?: Failure }> {
  const { summarizer } = window;
  if (!summarizer) return {};
  // Some tokenizers produce far more tokens than we estimate. The usage that the endpoint reported shows by how much.
  const underestimate = Math.max(1, history.tokens / (history.fixedTokens + sizeOf(history.entries)));
  const size = Math.min(window.size, summarizer.window ?? window.size);
  const room = (size * window.threshold * SHARE.transcript) / underestimate;
  const transcript = cutToTokens(older.map(({ message }) => transcribe(message)).join("\n\n"), room);
  const message: Message = {
    role: "user",
    text: `${transcript}\n\nWrite the notes now.${focus ? ` Focus on: ${log.mask(focus)}` : ""}`,
  };
  const prompt = { system: SUMMARIZER, tools: [], messages: [message] };
  try {
    const reply = await request(
      summarizer,
      prompt,
      { tokens: countMessageTokens(message), summary: true },
      log,
      signal,
    );
    signal.throwIfAborted();
    const summary = reply.text.trim();
    if (!summary) return { failure: { kind: "empty", message: "" } };
    return { summary, summaryCut: reply.cut === "length" || undefined, usage: reply.usage };
  } catch (error) {
    if (signal.aborted) log.append({ type: "notice", about: "notCompacted" });
    if (signal.aborted || !(error instanceof ModelError)) throw error;
    return { failure: error.failure };
  }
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

function listCalls(entries: HistoryEntry[], room: number): string {
  const calls = entries.flatMap(({ message }) => (message.role === "assistant" ? message.calls : []));
  const results = entries.flatMap(({ message }) => (message.role === "tool" ? [message.text] : []));
  const lines = calls.map((call, i) => {
    const text = results[i] ?? "";
    const status = /^(failed|denied|cancelled):/.test(text) ? "" : "ok: ";
    return `- ${call.name} ${clip(call.arguments, 160)} → ${status}${clip(text, 120).replace(/\s+/g, " ")}`;
  });
  return lines.length ? `The last dropped calls:\n${cutToTokens(lines.slice(-MAX_CALLS_LISTED).join("\n"), room)}` : "";
}
