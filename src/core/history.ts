import { cutMiddle, estimateTokens } from "../util/text.ts";
import type { CacheBreak, Call, Event, EventOf, PlanStep, Remark, ToolSpec, Usage, UserMessage } from "./events.ts";
import type { Message, Model, Prompt } from "./model.ts";

const MAX_FILES_NAMED = 30;

/** The list of changed files that is appended to a subagent's result. Empty if the subagent changed nothing. */
export function changedNote(changes: EventOf<"changes">[]): string {
  const paths = [...new Set(changes.flatMap(({ files }) => files.map(({ path }) => path)))];
  const more = paths.length > MAX_FILES_NAMED ? ", and more" : "";
  return paths.length > 0 ? `\n[It changed ${paths.slice(0, MAX_FILES_NAMED).join(", ")}${more}.]` : "";
}

export const OUTCOME_UNKNOWN =
  "cancelled: outcome unknown. Reins stopped before this call's result was saved. Check what it did before repeating it.";

const CALL_UNDONE = "cancelled: the user went back to before this call, so nothing that it did remains.";

const TOKENS_PER_MESSAGE = 12;
const TOKENS_PER_IMAGE = 1200;
const MAX_FILE_LIST_LENGTH = 4000;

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

/**
 * Lists the events that have not been undone. An undo event stays in the list until it is redone, because it may carry
 * a note for the model.
 */
export function listEventsInEffect(events: readonly Event[]): Event[] {
  let kept: Event[] = [];
  const undone: { seq: number; events: Event[] }[] = [];
  for (const event of events) {
    if (event.type === "undo") {
      const since = kept.splice(kept.findLastIndex(({ seq }) => seq < event.from) + 1);
      // A step's `changes` event may be logged after the next step has begun, so its `of` field decides which step it
      // belongs to.
      const stays = (other: Event): boolean =>
        other.type === "undo" ||
        other.type === "setup" ||
        (other.type === "redo" && other.restored !== undefined) ||
        (other.type === "changes" && other.of < event.from);
      kept.push(...since.filter(stays));
      undone.push({ seq: event.seq, events: since.filter((other) => !stays(other)) });
    }
    const back = event.type === "redo" && takeUndo(undone, event);
    if (back) {
      const returning = back.events.filter(({ type }) => !event.restored || type === "changes");
      kept = [...kept.filter(({ seq }) => seq !== back.seq), ...returning].sort((a, b) => a.seq - b.seq);
    }
    kept.push(event);
  }
  return kept;
}

/** Finds the undo that a redo reverts, removes it from `undos`, and returns it. */
export function takeUndo<Undo extends { seq: number }>(undos: Undo[], redo: EventOf<"redo">): Undo | undefined {
  const index = undos.findLastIndex(({ seq }) => seq === (redo.of ?? seq));
  return index < 0 ? undefined : undos.splice(index, 1)[0];
}

/** Returns the message that an event adds to the model's history, if any. */
export function messageFor(event: Event): Message | undefined {
  switch (event.type) {
    case "user":
      return userMessage(event);
    case "note":
      return { role: "user", text: wrapReinsNote(event.text) };
    case "reply":
      if (event.bySkill) return undefined;
      return event.text.trim() || event.calls.length ? { ...event, role: "assistant" } : undefined;
    case "result":
      return {
        role: "tool",
        call: event.call,
        text: event.text,
        ...(event.status !== "ok" && { failed: true }),
        ...(event.images && { images: event.images }),
      };
    case "review":
      return { role: "user", text: wrapReinsNote(describeRemark(event)) };
    case "undo":
    case "redo":
      return describeUndoForModel(event);
    default:
      return undefined;
  }
}

export const wrapReinsNote = (text: string): string => `<reins>\n${text}\n</reins>`;

function describeRemark({ action, path, line, diff, comment }: Remark): string {
  if (action === "restore") return `The user has put back the change at ${path}:${line} that they had reverted.`;
  if (action === "comment") return `In their review, the user says of ${path}:${line}: ${comment}\n${diff}`.trimEnd();
  return `In their review, the user has reverted this change to ${path}. Do not make it again unasked.\n${diff}`.trimEnd();
}

/**
 * Tells the model what an undo or redo left behind. After a complete undo there is no message: the turn simply
 * disappears.
 */
function describeUndoForModel(event: EventOf<"undo" | "redo">): Message | undefined {
  const list = (paths: string[] = []): string => cutMiddle(paths.join(", "), MAX_FILE_LIST_LENGTH);
  // The files that the user chose to keep come first in `kept`.
  const chosenCount = event.type === "undo" ? (event.chosen ?? 0) : 0;
  const chosen = list(event.kept.slice(0, chosenCount));
  const files = list(event.kept.slice(chosenCount));
  const inUse = event.type === "undo" && list(event.inUse);
  const news = [
    event.type === "undo" &&
      event.restored &&
      `Only its files went back to how they were before it: ${list(event.restored)}`,
    event.type === "redo" &&
      event.restored &&
      `That turn had been undone earlier, and its changes to these files are back: ${list(event.restored)}`,
    chosen && `The user chose to keep changes to these files, so read them before relying on them: ${chosen}`,
    inUse && `These files were left alone, because a running program writes to them: ${inUse}`,
    files && `These files were not restored, so read them before relying on them: ${files}`,
    event.type === "undo" && event.uncovered && "A step of it had no snapshot, so whatever that step changed stays.",
  ].filter(Boolean);
  if (news.length === 0) return undefined;
  return { role: "user", text: wrapReinsNote(`The user ran ${event.type} on a turn. ${news.join("\n")}`) };
}

function userMessage({ text, brief, attachments = [] }: UserMessage): Message {
  const attached = attachments.map(
    ({ name, text = "" }) => `<attached name=${JSON.stringify(name)}>\n${text}\n</attached>`,
  );
  const images = attachments.flatMap(({ image }) => image ?? []);
  const parts = [...(brief ? [wrapReinsNote(brief)] : []), text, ...attached];
  return { role: "user", text: parts.join("\n\n"), ...(images.length > 0 && { images }) };
}

export const sizeOf = (entries: HistoryEntry[]): number => entries.reduce((sum, { tokens }) => sum + tokens, 0);

export function countMessageTokens(message: Message): number {
  const base = TOKENS_PER_MESSAGE + estimateTokens(message.text);
  if (message.role !== "assistant") return base + (message.images?.length ?? 0) * TOKENS_PER_IMAGE;
  return base + estimateTokens((message.reasoning ?? "") + JSON.stringify(message.calls));
}
