import type { Usage } from "../../core/events/reply.ts";
import type { Delta } from "../../core/log.ts";
import type { JsonObject } from "../../util/text.ts";
import { EndpointError } from "../errors.ts";
import { CallAccumulator, type CallDelta } from "./accumulator.ts";
import { LiveThinking, splitThinking } from "./inline-thinking.ts";
import { LoopWatch } from "./loop-watch.ts";
import { StreamedText } from "./streamed-text.ts";

const MAX_CHARACTERS = 4_000_000;
const MAX_CALLS = 1000;

/** A reply while it streams, whichever API it comes through. */
export class ReplyDraft {
  readonly usage: Usage = {};
  finish?: string;
  /** A finish reason has come, and nothing has been added since. */
  settled = false;
  /** A counter that increases with each piece of real output, but not with a heartbeat. */
  progress = 0;
  /** The model is thinking or writing a call, and the endpoint may send only heartbeats until it has finished. */
  worksUnseen = false;
  /** The endpoint's explanation of why the reply ended. */
  explanation?: string;
  hasContent = false;
  hasReasoning = false;
  refused = false;
  /** The data that the API needs in order to send this reply back unchanged. */
  readonly echo: JsonObject = {};
  readonly calls: CallAccumulator;
  readonly #content = new StreamedText();
  readonly #reasoning = new StreamedText();
  readonly #loops = new LoopWatch();
  readonly #live: LiveThinking;

  constructor(
    toolNames: string[],
    private readonly onDelta: (delta: Delta) => void,
  ) {
    this.calls = new CallAccumulator(toolNames);
    this.#live = new LiveThinking(onDelta);
  }

  addContent(piece: string): void {
    this.hasContent ||= piece !== "";
    if (piece) this.worksUnseen = false;
    const fresh = this.#write(this.#content, piece);
    if (fresh) this.#live.add(fresh, !this.hasReasoning);
  }

  addReasoning(piece: string): void {
    this.hasReasoning ||= piece !== "";
    const text = this.#write(this.#reasoning, piece);
    if (text) this.onDelta({ type: "reasoning", text });
  }

  addCall(delta: CallDelta): void {
    const { drafts } = this.calls;
    const before = drafts.length;
    this.calls.add(delta);
    this.worksUnseen = true;
    const size = String(delta.function?.arguments ?? "").length + drafts.length - before;
    this.#grow(drafts.length > MAX_CALLS ? Infinity : size);
    this.onDelta({ type: "calls", calls: drafts.map(({ name, size }) => ({ name, size })) });
  }

  /** Records progress that has no visible output, such as encrypted reasoning. */
  addUnseen(): void {
    this.progress++;
  }

  /** Records token usage. Endpoints send running totals, so each new figure replaces the earlier one. */
  addUsage(usage: Usage): void {
    const figures = Object.entries(usage).filter(([, figure]) => figure !== undefined);
    Object.assign(this.usage, Object.fromEntries(figures));
  }

  end(reason: string): void {
    if (this.finish !== "length") this.finish = /^max_(output_)?tokens$/i.test(reason) ? "length" : reason;
    this.settled = true;
    this.worksUnseen = false;
  }

  /** Returns the final answer and reasoning. Call it when the stream has ended. */
  close(): { text: string; reasoning: string } {
    this.#live.flush();
    const content = this.#content.whole;
    const { thought, answer } = splitThinking(content, !this.hasReasoning);
    if (content !== answer) this.echo.content = content;
    return { text: answer, reasoning: this.#reasoning.whole + thought };
  }

  #write(text: StreamedText, piece: string): string {
    const fresh = text.add(piece);
    this.#grow(fresh.length);
    if (this.#loops.add(fresh, Date.now())) throw new EndpointError("", { kind: "looping" });
    return fresh;
  }

  #grow(size: number): void {
    this.progress += size;
    if (size > 0) this.settled = false;
    if (this.progress > MAX_CHARACTERS) throw new EndpointError("", { kind: "endless" });
  }
}
