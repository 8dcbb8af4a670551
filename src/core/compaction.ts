import { clip, cutToTokens } from "../util/text.ts";
import type { Compactable, ContextWindow } from "./context-window.ts";
import type { Call, FailureKind } from "./events/reply.ts";
import type { PlanStep } from "./events.ts";
import { type History, type HistoryEntry, sizeOf } from "./history.ts";
import { writeKept } from "./kept.ts";
import { countMessageTokens, wrapReinsNote } from "./messages.ts";
import { ModelError } from "./model.ts";
import { EXPECTED_SUMMARY_TOKENS, lookUpPrices, priceSummary, summarize } from "./summary.ts";

/** Fractions of the token budget (window size times threshold). They are chosen to leave free room after compaction. */
const SHARE = { recent: 0.4, summary: 0.15, calls: 0.08, results: 0.7, kept: 0.2, worthwhile: 0.1 };
const MIN_RESULT_TOKENS = 400;
const MAX_CALLS_LISTED = 40;
const NEARLY_FULL = 0.85;
/** A history below this size is never compacted just to save money, because its detail is worth more. */
const MIN_TOKENS_FOR_COST = 200_000;
/** Compaction to save money must drop at least this share of the history, or it would soon be needed again. */
const MIN_DROPPED_SHARE = 0.5;
/** The estimated tokens that the model spends on reading files again after a compaction. */
const EXPECTED_REREAD_TOKENS = 50_000;
/** If summarizing fails for one of these reasons, no messages are dropped, because the next request would fail too. */
const OUTAGES: FailureKind[] = ["key", "balance", "planLimit", "network", "proxy"];

const budgetOf = ({ size, threshold }: ContextWindow): number => size * threshold;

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
 * Compacts when the history exceeds the threshold, or costs too much to keep. Skips it if so little would be freed
 * that every step would compact.
 */
export async function compactIfFull(conversation: Compactable, signal: AbortSignal): Promise<void> {
  const { history, window } = conversation;
  const budget = budgetOf(window);
  if (history.tokens <= budget) {
    if (await isCheaperToCompact(conversation)) await compact(conversation, signal);
    return;
  }
  const needed = history.tokens > window.size * NEARLY_FULL;
  await compact(conversation, signal, { atLeast: budget * SHARE.worthwhile, needed });
}

/**
 * Whether compacting now would save money. The number of future requests is unknown, so this waits until resending the
 * older messages has cost as much as one compaction. That costs at most twice as much as the best choice.
 */
async function isCheaperToCompact(conversation: Compactable): Promise<boolean> {
  const { history, window } = conversation;
  const { summarizer } = window;
  const isAllowed = window.compactsByCost && summarizer && !history.hasSummaryFailed;
  if (!isAllowed || history.tokens < MIN_TOKENS_FOR_COST) return false;
  const prices = await lookUpPrices(window);
  const { older, dropped } = splitHistory(conversation);
  const droppedShare = sizeOf(dropped) / (history.fixedTokens + sizeOf(history.entries));
  if (droppedShare < MIN_DROPPED_SHARE) return false;
  const { messages, measuredFrom } = history.prompt;
  let paid = 0;
  for (const message of messages.slice(measuredFrom)) {
    const { input = 0, cached = 0 } = message.role === "assistant" ? message.usage : {};
    if (input >= MIN_TOKENS_FOR_COST) paid += (input - cached + cached * prices.cached) * droppedShare;
  }
  const afterwards = history.tokens * (1 - droppedShare) + EXPECTED_REREAD_TOKENS;
  const fixedCost = EXPECTED_SUMMARY_TOKENS * prices.output + afterwards;
  return paid > fixedCost && paid > fixedCost + (await priceSummary(older, conversation, summarizer));
}

/**
 * Splits the history for compaction. Among the `older` messages, the user's messages of this turn are `pinned` (kept),
 * and the rest are `dropped`.
 */
function splitHistory({
  history,
  window,
}: Compactable): Record<"older" | "pinned" | "dropped" | "recent", HistoryEntry[]> {
  const room = Math.min(budgetOf(window), history.tokens) * SHARE.recent;
  const start = startOfRecent(history.entries, window.keepRecent, room);
  const older = history.entries.slice(0, start);
  const pinned = older.filter(({ seq }) => history.request.includes(seq));
  const dropped = older.filter((entry) => !pinned.includes(entry));
  return { older, pinned, dropped, recent: history.entries.slice(start) };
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
  const { older, pinned, dropped, recent } = splitHistory(conversation);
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
      !recent.some(({ message }) => message.role === "assistant") &&
        older.findLast(({ message }) => message.role !== "user")?.message.role === "tool" &&
        "So were your newest results. If you still need them, ask for less at a time.",
      notes && `Notes on the earlier work:\n${cutToTokens(notes, budget * SHARE.summary)}`,
      window.preserveCalls && listCalls("The last dropped calls:", dropped, budget * SHARE.calls),
      ...writeKept(conversation.listKept?.() ?? [], [...pinned, ...recent], budget * SHARE.kept),
      history.plan.length > 0 && `The plan:\n${checklist(history.plan)}`,
      ...history.standing.values(),
    ]
      .filter(Boolean)
      .join("\n\n"),
  );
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
  const last = entries.findLastIndex(({ message }) => message.role !== "user");
  // Notes from Reins may follow the newest tool results. Those results still count as the newest exchange.
  const newest = entries[last]?.message.role === "tool" ? last : entries.length - 1;
  for (let i = entries.length - 1; i > 0 && Math.max(0, newest + 1 - start) < count; i--) {
    const { tokens, message } = entries[i] as HistoryEntry;
    size += tokens;
    // The newest exchange gets twice the room: the model has not seen its results yet.
    if (size > (start > newest ? room * 2 : room)) break;
    if (message.role !== "tool") start = i;
  }
  return start;
}

const showsFiles = ({ name, arguments: args }: Call): boolean =>
  name === "read_file" || name === "search" || /[\s"](cat|head|tail|nl|sed|grep|rg) /.test(args.split("|")[0] ?? "");

/**
 * Lists each tool call with its status and the start of its result. A file's text is left out, since it may have
 * changed.
 */
export function listCalls(heading: string, entries: HistoryEntry[], room: number): string {
  const calls = entries.flatMap(({ message }) => (message.role === "assistant" ? message.calls : []));
  const results = entries.flatMap(({ message }) => (message.role === "tool" ? [message.text] : []));
  const lines = calls.map((call, i) => {
    const text = results[i] ?? "";
    const start = clip(text, 120).replace(/\s+/g, " ");
    const success = showsFiles(call) ? "ok" : `ok: ${start}`;
    return `- ${call.name} ${clip(call.arguments, 160)} → ${/^(failed|denied|cancelled):/.test(text) ? start : success}`;
  });
  return lines.length ? `${heading}\n${cutToTokens(lines.slice(-MAX_CALLS_LISTED).join("\n"), room)}` : "";
}
