import type { Receipt } from "../../../core/events/receipt.ts";
import type { Ending, Event } from "../../../core/events.ts";
import type { Delta } from "../../../core/log.ts";
import { listEventsInEffect } from "../../../core/undone.ts";
import type { Tone } from "../../../session/commands/prompter.ts";
import type { Conversation } from "../../../session/conversation.ts";
import { Spending } from "../../../session/spending.ts";
import type { Settings } from "../../../settings/settings.ts";
import { warmedUp } from "../../../system/warm-up.ts";
import type { Phrase } from "../../../util/phrase.ts";
import { Chat, type ChatItem, textOf } from "../../../views/chat.ts";
import { Trace } from "../../../views/trace.ts";
import type { CommandResult } from "../draw/command.ts";

/** The chat items that the UI adds by itself. They are not stored. */
type Own =
  | { type: "welcome" }
  | { type: "said"; text: string; tone: Tone; tight?: boolean }
  | { type: "sideAnswer"; question: string; answer: string }
  | { type: "command"; line: string; tail?: string; result?: CommandResult };

export type Item = ChatItem | Own;

export function plainTextOf(item: Item): string {
  if (item.type === "command") return `${item.line}\n${item.result?.text ?? ""}`;
  if (item.type === "sideAnswer") return `${item.question}\n${item.answer}`;
  if (item.type === "said") return item.text;
  return item.type === "welcome" ? "" : textOf(item);
}

/** The reply that is streaming. Each request gets a new one. */
interface Live {
  text: string;
  reasoning: string;
  calls: readonly { name: string; size: number }[];
}

const silence = (): Live => ({ text: "", reasoning: "", calls: [] });

const WARM_UP_MS = 50;

/** The open conversation as the screen shows it: the chat and trace built from its events, and the streaming reply. */
export class ConversationView {
  chat: Chat<Own>;
  readonly trace: Trace;
  readonly spending: Spending;
  live = silence();
  /** The conversation's name, which is shown in the terminal's title. */
  name: string;
  /** The newest output of each running call. */
  readonly outputs = new Map<string, string>();
  /** What the user is waiting for. */
  activity?: { label: Phrase; since: number };
  /** How the last turn ended. Absent before the first turn. */
  ending?: Ending["reason"];
  /** The newest receipt that has not been undone. A turn that only answers in text does not replace it. */
  receipt?: Receipt;
  readonly #events: Event[];

  constructor(
    readonly conversation: Conversation,
    readonly settings: Settings,
    changed: () => void,
    replyGrew: () => void,
  ) {
    const events = conversation.read();
    this.#events = events;
    this.name = conversation.title;
    this.chat = Chat.of(events);
    this.#readOutcome();
    this.trace = Trace.of(events);
    this.trace.abandon(events.at(-1)?.at ?? 0);
    this.spending = new Spending(settings.config.prices);
    for (const event of events) this.spending.apply(event);
    if (events.length > 0) void this.spending.priced.then(changed);
    if (events.length === 0) this.chat.items.push({ type: "welcome" });
    conversation.events.listen((event) => {
      const { priced } = this.spending;
      this.#onEvent(event);
      if (this.spending.priced !== priced) void this.spending.priced.then(changed);
      changed();
      // Tell the launcher to save its code cache, but only after the frame that shows the end of the turn.
      if (event.type === "ended") setTimeout(() => warmedUp.publish("screen"), WARM_UP_MS).unref();
    });
    conversation.deltas.listen((delta) => {
      this.#onDelta(delta);
      if (delta.type === "text" || delta.type === "reasoning") replyGrew();
      else changed();
    });
  }

  get events(): readonly Event[] {
    return this.#events;
  }

  get lastAnswer(): string | undefined {
    return this.chat.items.filter((item) => item.type === "reply").findLast(({ text }) => text.trim())?.text;
  }

  #onEvent(event: Event): void {
    this.#events.push(event);
    if (event.type === "session") this.name ||= event.title;
    this.trace.apply(event);
    this.spending.apply(event);
    if (event.type === "undo" || event.type === "redo") this.chat = Chat.of(this.#events);
    else this.chat.apply(event);
    if (["ended", "receipt", "undo", "redo"].includes(event.type)) this.#readOutcome();
    if (["reply", "retry", "ended"].includes(event.type)) this.live = silence();
    if (event.type === "result") this.outputs.delete(event.call);
    if (event.type === "child" && event.event.type === "result") this.outputs.delete(event.call ?? "");
  }

  #readOutcome(): void {
    const events = listEventsInEffect(this.#events);
    this.ending = events.findLast((event) => event.type === "ended")?.reason;
    this.receipt = events.findLast((event) => event.type === "receipt");
  }

  #onDelta(delta: Delta): void {
    if (delta.type === "output") this.outputs.set(delta.call, delta.tail);
    else if (delta.type === "wasReasoning") this.live = silence();
    else if (delta.type === "calls") this.live.calls = delta.calls;
    else this.live[delta.type] += delta.text;
  }
}
