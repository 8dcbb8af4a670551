import type { Event, EventBody } from "./events.ts";

/** What is happening right now. Deltas reach listeners and are never stored. */
export type Delta =
  | { type: "text" | "reasoning"; text: string }
  /** The text so far has turned out to be reasoning, and comes again as such. */
  | { type: "wasReasoning" }
  | { type: "calls"; calls: readonly { name: string; size: number }[] }
  | { type: "output"; call: string; tail: string };

export class Channel<Item> {
  readonly #listeners = new Set<(item: Item) => void>();

  /** Returns the function that stops listening. */
  listen(listener: (item: Item) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(item: Item): void {
    for (const listener of this.#listeners) listener(item);
  }
}

/** Numbers and announces events. It keeps none: the store and the views are listeners. */
export class Log {
  readonly events = new Channel<Event>();
  readonly deltas = new Channel<Delta>();

  constructor(private lastSeq = 0) {}

  append(body: EventBody): Event {
    const event = Object.assign({ type: body.type, seq: ++this.lastSeq, at: Date.now() }, body);
    this.events.emit(event);
    return event;
  }
}
