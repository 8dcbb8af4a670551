import type { JsonObject, Usage } from "../../core/events.ts";
import type { Delta } from "../../core/log.ts";
import { CallAccumulator, type CallDelta } from "./accumulator.ts";
import { EndpointError } from "../errors.ts";

const MOST_CHARACTERS = 4_000_000;
const MOST_CALLS = 1000;
const [OPEN, CLOSE] = ["<think>", "</think>"];

/** A reply while it streams, whichever API it comes through. */
export class ReplyDraft {
  text = "";
  reasoning = "";
  readonly usage: Usage = {};
  finish?: string;
  /** A finish reason has come, and nothing has been added since. */
  settled = false;
  /** Rises with every real addition, and never with a heartbeat. */
  progress = 0;
  readonly echo: JsonObject = {};
  readonly calls: CallAccumulator;
  /** Where the content stands relative to a leading `<think>` block. */
  #place: "start" | "thinking" | "afterThinking" | "answer" = "start";
  #held = "";
  #content = "";

  constructor(
    toolNames: string[],
    private readonly onDelta: (delta: Delta) => void,
  ) {
    this.calls = new CallAccumulator(toolNames);
  }

  /** Thinking that comes inline is shown apart from the answer. What might be half a tag is held back. */
  addContent(piece: string): void {
    this.#content += piece;
    this.#held += piece;
    if (this.#place === "start") {
      const start = this.#held.trimStart();
      if (start.length < OPEN.length && OPEN.startsWith(start)) return;
      this.#place = start.startsWith(OPEN) ? "thinking" : "answer";
      if (this.#place === "thinking") this.#held = start.slice(OPEN.length);
    }
    if (this.#place === "thinking") {
      const end = this.#held.indexOf(CLOSE);
      const safe = end < 0 ? Math.max(0, this.#held.length - CLOSE.length) : end;
      this.addReasoning(this.#held.slice(0, safe));
      this.#held = this.#held.slice(end < 0 ? safe : end + CLOSE.length);
      if (end < 0) return;
      this.#place = "afterThinking";
    }
    if (this.#place === "afterThinking") this.#held = this.#held.trimStart();
    if (this.#held) this.#place = "answer";
    this.#release();
  }

  addReasoning(text: string): void {
    if (!text) return;
    this.reasoning += text;
    this.#grow(text.length, { type: "reasoning", text });
  }

  addCall(delta: CallDelta): void {
    const { drafts } = this.calls;
    const before = drafts.length;
    this.calls.add(delta);
    const size = String(delta.function?.arguments ?? "").length + drafts.length - before;
    this.#grow(drafts.length > MOST_CALLS ? Infinity : size, { type: "calls", calls: drafts });
  }

  /** Notes work that shows nothing, such as encrypted reasoning. */
  addUnseen(): void {
    this.progress++;
  }

  /** Endpoints repeat running totals, so the last figure of each kind wins. */
  addUsage(usage: JsonObject): void {
    const figures = Object.entries(readUsage(usage)).filter(([, figure]) => figure !== undefined);
    Object.assign(this.usage, Object.fromEntries(figures));
  }

  end(reason: string): void {
    if (this.finish !== "length") this.finish = /^max_(output_)?tokens$/i.test(reason) ? "length" : reason;
    this.settled = true;
  }

  close(): void {
    if (this.#place === "thinking") this.addReasoning(this.#held);
    else this.#release();
    if (this.#content !== this.text) this.echo.content = this.#content;
  }

  #release(): void {
    const text = this.#held;
    this.#held = "";
    this.text += text;
    if (text) this.#grow(text.length, { type: "text", text });
  }

  #grow(size: number, delta: Delta): void {
    this.progress += size;
    if (size > 0) this.settled = false;
    if (this.progress > MOST_CHARACTERS) throw new EndpointError("", { kind: "endless" });
    this.onDelta(delta);
  }
}

interface WireUsage extends JsonObject {
  prompt_tokens_details?: { cached_tokens?: number } | null;
  input_tokens_details?: { cached_tokens?: number } | null;
}

function readUsage(usage: WireUsage): Usage {
  const first = (...values: unknown[]): number | undefined => values.find((value) => typeof value === "number");
  const input = first(usage.prompt_tokens, usage.input_tokens);
  const details = usage.prompt_tokens_details ?? usage.input_tokens_details;
  const cached = first(
    details?.cached_tokens,
    usage.prompt_cache_hit_tokens,
    usage.cached_tokens,
    usage.cache_read_input_tokens,
  );
  // More cached than sent means that this gateway counts the cached tokens apart.
  const inCache = (cached ?? 0) + (first(usage.cache_creation_input_tokens) ?? 0);
  return {
    input: input !== undefined && inCache > input ? input + inCache : input,
    output: first(usage.completion_tokens, usage.output_tokens),
    cached,
    cost: first(usage.cost),
  };
}
