import type { Call } from "../core/events/reply.ts";
import type { Event, EventOf } from "../core/events.ts";
import { listEventsInEffect } from "../core/undone.ts";
import { argumentsOf, targetOf } from "./calls.ts";

export interface CallItem {
  type: "call";
  call: Call;
  /** What the call acts on. A command is given in full, with its line breaks. */
  target: string;
  running?: boolean;
  /** Why the user said no. */
  comment?: string;
  result?: EventOf<"result">;
  /** What a command changed. It has several events if it worked in several folders, or went on in the background. */
  changes?: EventOf<"changes">[];
}

export interface HookItem {
  type: "hook";
  event: EventOf<"hook">;
  result?: EventOf<"hookResult">;
  changes?: EventOf<"changes">;
}

export interface SubagentItem {
  type: "subagent";
  agent: string;
  number: number;
  task: string;
  /** The subagent's calls, hooks and warnings. */
  steps: ChatItem[];
  ended?: EventOf<"ended">;
  /**
   * The tool result with the subagent's answer. Absent if the user started the subagent, because its answer is then the
   * turn's answer.
   */
  result?: EventOf<"result">;
}

/** One item of the chat. Items are replaced and never modified, so a drawing that is cached for an item stays valid. */
export type ChatItem =
  | CallItem
  | HookItem
  | SubagentItem
  | EventOf<"user" | "reply" | "note" | "notice" | "review" | "compaction" | "receipt" | "ended">;

/** The searchable text of an item. */
export function textOf(item: ChatItem): string {
  if (item.type === "call") return [item.target, item.result?.diff ?? item.result?.text].join("\n");
  if (item.type === "hook") return item.result?.text ?? "";
  if (item.type === "subagent") return [item.task, ...item.steps.map(textOf), item.result?.text].join("\n");
  return item.type === "user" || item.type === "reply" ? item.text : "";
}

/** Builds the chat's items from events. A front end may insert items of its own. */
export class Chat<Own = never> {
  readonly items: (ChatItem | Own)[] = [];
  /** The index of each open call and hook. A subagent that the user started has the id "". */
  readonly #open = new Map<string | number, number>();
  /**
   * The index of each call, keyed by its decision's sequence number. A call's changes may be logged after later
   * replies.
   */
  readonly #decided = new Map<number, number>();
  readonly #children = new Map<string, Chat>();
  #subagents = 0;

  /** Builds a chat from events. Undone turns are left out, so build a new `Chat` after an undo or a redo. */
  static of<Own = never>(events: readonly Event[]): Chat<Own> {
    const chat = new Chat<Own>();
    for (const event of listEventsInEffect(events)) chat.apply(event);
    return chat;
  }

  apply(event: Event): void {
    switch (event.type) {
      case "reply":
        if (event.text.trim() || event.reasoning || event.cut) this.items.push(event);
        this.#open.clear();
        this.#children.clear();
        for (const call of event.calls) {
          const command = call.name === "run_command" && argumentsOf(call).command;
          const target = typeof command === "string" ? command : targetOf(call);
          this.#open.set(call.id, this.items.push({ type: "call", call, target }) - 1);
        }
        break;
      case "decision":
        this.#decided.set(event.seq, this.#open.get(event.call) ?? -1);
        this.#update(event.call, {
          running: event.allowed,
          comment: event.comment,
          ...(event.command && { target: event.command }),
        });
        break;
      case "result":
        this.#update(event.call, { running: false, result: event });
        break;
      case "hook":
        this.#open.set(event.seq, this.items.push({ type: "hook", event }) - 1);
        break;
      case "hookResult":
        this.#update(event.of, { result: event });
        break;
      case "changes":
        if (event.total > 0) this.#onChanges(event);
        break;
      case "child":
        this.#onChild(event);
        break;
      case "note":
        if (event.about) this.items.push(event);
        break;
      case "ended":
        for (const id of this.#children.keys()) this.#update(id, { ended: event });
        this.#children.clear();
        this.#open.clear();
        this.#subagents = 0;
        if (event.reason !== "done") this.items.push(event);
        break;
      case "user":
        if (event.text || event.attachments) this.items.push(event);
        break;
      case "notice":
      case "review":
      case "compaction":
      case "receipt":
        this.items.push(event);
        break;
    }
  }

  #onChild({ agent, call = "", event }: EventOf<"child">): void {
    let child = this.#children.get(call);
    if (!child) {
      child = new Chat();
      this.#children.set(call, child);
      const index = this.#open.get(call) ?? this.items.length;
      const task = (this.items[index] as CallItem | undefined)?.target ?? "";
      this.items[index] = { type: "subagent", agent, number: ++this.#subagents, task, steps: [] };
      this.#open.set(call, index);
    }
    child.apply(event);
    this.#update(call, { steps: child.#steps(), ended: event.type === "ended" ? event : undefined });
    if (event.type === "ended" && event.reason !== "limit") this.#children.delete(call);
  }

  /**
   * Attaches file changes to the chat item that caused them, including a subagent's hook. Only hooks have numeric keys
   * in `#open`.
   */
  #onChanges(changes: EventOf<"changes">): void {
    this.#update(changes.of, { changes });
    const index = this.#decided.get(changes.of) ?? -1;
    const item = this.items[index] as ChatItem | undefined;
    if (item?.type === "call" && changes.byCommand)
      this.items[index] = { ...item, changes: [...(item.changes ?? []), changes] };
    for (const [call, child] of this.#children) {
      child.#onChanges(changes);
      this.#update(call, { steps: child.#steps() });
    }
  }

  #steps(): (ChatItem | Own)[] {
    return this.items.filter((item) => !["user", "reply", "ended"].includes((item as ChatItem).type));
  }

  #update(id: string | number, news: Partial<CallItem> | Partial<HookItem> | Partial<SubagentItem>): void {
    const index = this.#open.get(id);
    if (index !== undefined) this.items[index] = { ...this.items[index], ...news } as ChatItem;
  }
}
