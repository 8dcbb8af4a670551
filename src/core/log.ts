import type { Event, EventBody } from "./events.ts";
import { type Masker, maskAll, NO_MASKER, StreamMask } from "./masking.ts";

/** A live progress update. Deltas are sent to listeners and are never stored. */
export type Delta =
  | { type: "text" | "reasoning"; text: string }
  /** The text streamed so far was actually reasoning. It will be sent again as a `reasoning` delta. */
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

const STREAMS = ["reasoning", "text"] as const;

/**
 * Numbers events, and sends events and deltas to listeners such as the store and the views. It stores nothing itself.
 * All text is masked here, so that a known secret never reaches the model, the disk or the screen through a listener.
 */
export class Log {
  readonly events = new Channel<Event>();
  readonly deltas = new Channel<Delta>();
  #outer?: Log;
  readonly #streams: Record<(typeof STREAMS)[number], StreamMask>;

  constructor(
    private lastSeq = 0,
    private readonly masker: Masker = NO_MASKER,
  ) {
    this.#streams = { reasoning: new StreamMask(masker), text: new StreamMask(masker) };
  }

  /** Creates a subagent's log. Its events are stored inside this log's events and share their sequence numbers. */
  child(): Log {
    const child = new Log(0, this.masker);
    child.#outer = this;
    return child;
  }

  append(body: EventBody): Event {
    if (body.type === "reply" || body.type === "retry" || body.type === "ended") this.#endStreams();
    if (body.type === "reply")
      for (const text of [body.text, body.reasoning ?? "", ...body.calls.map((call) => call.arguments)])
        this.masker.noteModelText(text);
    this.lastSeq = this.nextSeq;
    const event = Object.assign({ type: body.type, seq: this.lastSeq, at: Date.now() }, this.mask(body));
    this.events.emit(event);
    return event;
  }

  /** The sequence number that the next event will get. */
  get nextSeq(): number {
    return this.#outer?.nextSeq ?? this.lastSeq + 1;
  }

  show(delta: Delta): void {
    if (delta.type === "text" || delta.type === "reasoning") {
      const text = this.#streams[delta.type].add(delta.text);
      if (text) this.deltas.emit({ type: delta.type, text });
      return;
    }
    if (delta.type === "wasReasoning") this.#streams.text.flush();
    this.deltas.emit(this.mask(delta));
  }

  /** Masks secrets as logging would. Mask text before truncating it, or part of a secret could remain. */
  mask<Value>(value: Value): Value {
    return maskAll(value, this.masker);
  }

  #endStreams(): void {
    for (const type of STREAMS) {
      const text = this.#streams[type].flush();
      if (text) this.deltas.emit({ type, text });
    }
  }
}
