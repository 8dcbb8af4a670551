import type { Call, Event, EventOf } from "../core/events.ts";
import { inEffect } from "../core/history.ts";
import { argumentsOf, targetOf } from "./calls.ts";

export interface CallItem {
  type: "call";
  call: Call;
  /** A command is whole, with its line breaks. */
  target: string;
  running?: boolean;
  /** Why the user said no. */
  comment?: string;
  result?: EventOf<"result">;
}

/** An item is never changed, only replaced, so whatever is drawn from one stays true. */
export type ChatItem = CallItem | EventOf<"user" | "reply" | "note" | "notice" | "compaction" | "ended">;

/** The words in an item that a search looks through. */
export function textOf(item: ChatItem): string {
  if (item.type === "call") return [item.target, item.result?.diff ?? item.result?.text].join("\n");
  return item.type === "user" || item.type === "reply" ? item.text : "";
}

/** The fold from events to the chat. A front end may put items of its own in between. */
export class Chat<Own = never> {
  readonly items: (ChatItem | Own)[] = [];
  readonly #open = new Map<string, number>();

  /** Undone turns are left out. After an undo or a redo, fold anew. */
  static of<Own = never>(events: readonly Event[]): Chat<Own> {
    const chat = new Chat<Own>();
    for (const event of inEffect(events)) chat.apply(event);
    return chat;
  }

  apply(event: Event): void {
    switch (event.type) {
      case "reply":
        if (event.text.trim() || event.reasoning || event.cut) this.items.push(event);
        this.#open.clear();
        for (const call of event.calls) {
          const command = call.name === "run_command" && argumentsOf(call).command;
          const target = typeof command === "string" ? command : targetOf(call);
          this.#open.set(call.id, this.items.push({ type: "call", call, target }) - 1);
        }
        break;
      case "decision":
        this.#update(event.call, {
          running: event.allowed,
          comment: event.comment,
          ...(event.command && { target: event.command }),
        });
        break;
      case "result":
        this.#update(event.call, { running: false, result: event });
        break;
      case "note":
        if (event.about) this.items.push(event);
        break;
      case "ended":
        if (event.reason !== "done") this.items.push(event);
        break;
      case "user":
        if (event.text || event.attachments) this.items.push(event);
        break;
      case "notice":
      case "compaction":
        this.items.push(event);
        break;
    }
  }

  #update(id: string, news: Partial<CallItem>): void {
    const index = this.#open.get(id);
    if (index !== undefined) this.items[index] = { ...(this.items[index] as CallItem), ...news };
  }
}
