import type { Event } from "../../core/events.ts";
import { oneLine } from "../../util/format.ts";
import { Chat, textOf } from "../../views/chat.ts";

const EXCERPT = { before: 30, length: 100 };

/** One line for each item of the chat that contains `wanted`, which must be in lower case. */
export function* findExcerpts(events: Event[], wanted: string): Generator<string, undefined> {
  for (const item of Chat.of(events).items) {
    const text = textOf(item);
    const at = text.toLowerCase().indexOf(wanted);
    if (at < 0) continue;
    const start = Math.max(0, at - EXCERPT.before);
    yield (start > 0 ? "…" : "") + oneLine(text.slice(start), EXCERPT.length);
  }
}
