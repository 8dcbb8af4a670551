import { estimateTokens } from "../util/text.ts";
import type { Call, ToolSpec, Usage } from "./events/reply.ts";
import type { CacheBreak, Event, EventOf, PlanStep } from "./events.ts";
import { countMessageTokens, messageFor } from "./messages.ts";
import type { Message, Model, Prompt } from "./model.ts";
import { listEventsInEffect } from "./undone.ts";

export const OUTCOME_UNKNOWN =
  "cancelled: outcome unknown. Reins stopped before this call's result was saved. Check what it did before repeating it.";

const CALL_UNDONE = "cancelled: the user went back to before this call, so nothing that it did remains.";

export interface HistoryEntry {
  seq: number;
  message: Message;
  tokens: number;
}

/** Builds the model's prompt from events. It keeps only the messages that are still in the context window. */
export class History {
  system = "";
  tools: ToolSpec[] = [];
  entries: HistoryEntry[] = [];
  /** The calls of the newest reply that have no result yet. */
  open: Call[] = [];
  /** The sequence number of each user message in the current turn. */
  request: number[] = [];
  plan: PlanStep[] = [];
  /** The newest workflow. A plan that the model writes does not replace it. */
  workflow?: { goal: string; steps: PlanStep[] };
  summary?: string;
  /** Summarizing has failed in this turn, and no compaction has succeeded since. */
  hasSummaryFailed = false;
  /** The token usage of the newest request. It shows whether the endpoint caches prompts. */
  lastReply?: { usage: Usage; requestedAt: number };
  #requestedAt = 0;
  /** The newest note on each topic. Compaction repeats these notes. */
  readonly standing = new Map<string, string>();
  /** The token count of the system message and the tool definitions. */
  fixedTokens = 0;
  /** The token count that the endpoint last reported, plus an estimate for the messages added since. */
  tokens = 0;
  /** The model and setup of the last request, for detecting prompt cache misses. */
  #last?: { model: string; setup: string; bare?: true };
  #setup = "";
  /**
   * The last turn stopped at a limit. The next message is probably just "go on", so the earlier request must survive
   * compaction.
   */
  #unfinished = false;
  #cacheBreakReason?: CacheBreak;
  readonly #heldBack: Message[] = [];
  /** The event sequence number at which the start of the prompt last changed. */
  #prefixChangedAt = 0;

  /** Builds a history from all events. This is needed after an undo, because an undo can go back past a compaction. */
  static of(events: readonly Event[]): History {
    const history = new History();
    for (const event of listEventsInEffect(events)) history.apply(event);
    return history;
  }

  get prompt(): Prompt {
    return {
      system: this.system,
      tools: this.tools,
      messages: this.entries.map(({ message }) => message),
      measuredFrom: this.entries.findLastIndex(({ seq }) => seq < this.#prefixChangedAt) + 1,
    };
  }

  /** Why the next request will miss the prompt cache, or undefined if it extends the previous request. */
  cacheBreak({ name, host }: Pick<Model, "name" | "host">, bare?: true): CacheBreak | undefined {
    const last = this.#last;
    if (last && last.model !== `${name} ${host}`) return "model";
    return last && (last.setup !== this.#setup || last.bare !== bare) ? "tools" : this.#cacheBreakReason;
  }

  /** Whether the workflow has another step after this one. A turn outside a workflow has no step number. */
  hasStepAfter(step: number | undefined): boolean {
    return step !== undefined && step < (this.workflow?.steps.length ?? 0);
  }

  apply(event: Event): void {
    if (event.type === "undo") this.#cancelOpenCalls(this.open.length, CALL_UNDONE);
    const message = messageFor(event);
    // A revert made while calls are running must not come between those calls and their results.
    if (message && event.type === "review" && this.open.length > 0) this.#heldBack.push(message);
    else if (message) this.#add(event.seq, message);
    if (this.open.length === 0) for (const held of this.#heldBack.splice(0)) this.#push(event.seq, held);
    switch (event.type) {
      case "setup":
        this.#setUp(event);
        this.#prefixChangedAt = event.seq;
        break;
      case "user":
        this.request = [...(event.steering || this.#unfinished ? this.request : []), event.seq];
        break;
      case "note":
        if (event.topic) this.standing.set(event.topic, event.text);
        if (event.replaces) this.#withhold(event.replaces);
        break;
      case "request":
        if (event.summary) break;
        this.#requestedAt = event.at;
        if (this.#last?.bare !== event.bare) this.#prefixChangedAt = event.seq;
        this.#last = { model: `${event.model} ${event.host}`, setup: this.#setup, bare: event.bare };
        this.#cacheBreakReason = undefined;
        break;
      case "notice":
        this.hasSummaryFailed ||= event.about === "notCompacted";
        break;
      case "reply":
        if (!event.bySkill) this.lastReply = { usage: event.usage, requestedAt: this.#requestedAt };
        if (event.usage.input) this.tokens = event.usage.input + (message ? countMessageTokens(message) : 0);
        break;
      case "plan":
        this.plan = event.steps;
        if (event.goal !== undefined) this.workflow = { goal: event.goal, steps: event.steps };
        break;
      case "hookResult":
        if (event.withheld) this.#withhold(event.withheld);
        break;
      case "ended":
        this.hasSummaryFailed = false;
        this.#unfinished = event.reason === "limit";
        break;
      case "compaction":
        this.#compact(event);
        this.#prefixChangedAt = event.seq;
        break;
      case "undo":
        this.#cacheBreakReason ??= "undo";
        break;
    }
  }

  #setUp({ system, tools }: EventOf<"setup">): void {
    this.#setup = system + JSON.stringify(tools);
    const fixedTokens = estimateTokens(this.#setup);
    this.tokens += fixedTokens - this.fixedTokens;
    Object.assign(this, { system, tools, fixedTokens });
  }

  /** Adds a message. Every call stays paired with one result, even if a damaged log has lost some lines. */
  #add(seq: number, message: Message): void {
    const unanswered =
      message.role === "tool" ? this.open.findIndex(({ id }) => id === message.call) : this.open.length;
    if (unanswered < 0) return;
    this.#cancelOpenCalls(unanswered);
    this.open = message.role === "assistant" ? message.calls : this.open.slice(1);
    this.#push(seq, message);
  }

  /** Adds a "cancelled" result for each of the first `count` open calls. */
  #cancelOpenCalls(count: number, text = OUTCOME_UNKNOWN): void {
    for (const { id } of this.open.slice(0, count)) {
      this.#push(this.entries.at(-1)?.seq ?? 0, { role: "tool", call: id, text });
    }
    this.open = this.open.slice(count);
  }

  #push(seq: number, message: Message): void {
    const tokens = countMessageTokens(message);
    this.entries.push({ seq, message, tokens });
    this.tokens += tokens;
  }

  #withhold(seq: number): void {
    this.tokens -= this.entries.find((entry) => entry.seq === seq)?.tokens ?? 0;
    this.entries = this.entries.filter((entry) => entry.seq !== seq);
    this.request = this.request.filter((each) => each !== seq);
  }

  #compact({ text, keepFrom, pinned, summary, after }: EventOf<"compaction">): void {
    this.#cancelOpenCalls(this.open.length);
    const message: Message = { role: "user", text };
    const kept = this.entries.filter(({ seq }) => seq >= keepFrom || pinned.includes(seq));
    this.entries = [{ seq: 0, message, tokens: countMessageTokens(message) }, ...kept];
    this.summary = summary ?? this.summary;
    this.tokens = after;
    this.hasSummaryFailed = false;
    this.#cacheBreakReason ??= "compaction";
  }
}

export const sizeOf = (entries: HistoryEntry[]): number => entries.reduce((sum, { tokens }) => sum + tokens, 0);
