import type { JsonObject } from "../../util/text.ts";
import type { ReplyDraft } from "../reply/draft.ts";
import { writeMessagesRequest } from "./messages-request.ts";
import type { Wire } from "./wire.ts";

interface Block {
  type?: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: JsonObject;
}

type Counts = Partial<
  Record<"input_tokens" | "output_tokens" | "cache_read_input_tokens" | "cache_creation_input_tokens", number>
> & { output_tokens_details?: { thinking_tokens?: number } | null };

interface WholeMessage {
  content?: Block[] | null;
  stop_reason?: string | null;
  stop_details?: { category?: string | null; explanation?: string | null } | null;
  usage?: Counts | null;
}

interface StreamEvent extends WholeMessage {
  type?: string;
  index?: number;
  message?: WholeMessage;
  content_block?: Block;
  delta?: Block & WholeMessage & { partial_json?: string };
}

/** Anthropic's Messages API. */
export const messagesWire: Wire = {
  path: "/messages",
  headers: { "anthropic-version": "2023-06-01" },
  keyHeader: "x-api-key",
  listQuery: { limit: 1000 },
  limitFields: ["max_tokens"],
  defaultLimit: 32_000,
  write: writeMessagesRequest,
  reader(draft) {
    const reader = new MessageReader(draft);
    return (event) => reader.read(event);
  },
};

class MessageReader {
  readonly #blocks: Block[] = [];
  readonly #byIndex = new Map<number, Block>();
  readonly #counts: Counts = {};

  constructor(private readonly draft: ReplyDraft) {}

  read(event: StreamEvent): void {
    const { type, index = 0, delta = {} } = event;
    if (type === "message_start") this.#readWhole(event.message ?? {});
    else if (type === "content_block_start") this.#begin(index, event.content_block ?? {});
    else if (type === "content_block_delta") this.#extend(index, delta);
    else if (type === "content_block_stop") this.draft.worksUnseen = false;
    else if (type === "message_delta") this.#readWhole({ ...delta, content: null, usage: event.usage });
    else if (type === "message_stop") this.#end(this.draft.finish ?? "stop");
    else if (type === "message") this.#readWhole(event);
  }

  #readWhole({ content, stop_reason: reason, stop_details: details, usage }: WholeMessage): void {
    for (const [index, block] of (content ?? []).entries()) this.#begin(index, block);
    if (usage) this.#count(usage);
    if (details) this.draft.explanation = details.explanation || details.category || undefined;
    if (reason) this.#end(reason);
  }

  #begin(index: number, block: Block): void {
    const { type, id, name, input } = block;
    const kept = emptied(block);
    this.#blocks.push(kept);
    this.#byIndex.set(index, kept);
    this.draft.addUnseen();
    this.draft.worksUnseen = type !== "text";
    // A stream opens a call with an empty input, and the real input follows in pieces.
    const given = Object.keys(input ?? {}).length > 0 ? input : "";
    if (type === "tool_use") this.draft.addCall({ index, id, function: { name, arguments: given } });
    else this.#extend(index, block);
  }

  #extend(index: number, { text, thinking, signature, partial_json: json }: NonNullable<StreamEvent["delta"]>): void {
    const block = this.#byIndex.get(index) ?? {};
    if (text) {
      block.text = (block.text ?? "") + text;
      this.draft.addContent(text);
    }
    if (thinking) {
      block.thinking = (block.thinking ?? "") + thinking;
      this.draft.addReasoning(thinking);
    }
    if (signature) block.signature = (block.signature ?? "") + signature;
    // Keep only the input of our own tool calls. Tools that the server runs itself also stream their input.
    if (json && block.type === "tool_use") this.draft.addCall({ index, function: { arguments: json } });
  }

  /**
   * The counts are running totals. A later event may report some as zero, and `input_tokens` excludes cached tokens.
   */
  #count(usage: Counts): void {
    const given = Object.entries(usage).filter(([name, figure]) => figure || (figure === 0 && !(name in this.#counts)));
    const counts = Object.assign(this.#counts, Object.fromEntries(given));
    const { input_tokens: fresh, cache_read_input_tokens: cached, cache_creation_input_tokens: written } = counts;
    const input = fresh === undefined ? undefined : fresh + (cached ?? 0) + (written ?? 0);
    const reasoning = counts.output_tokens_details?.thinking_tokens;
    this.draft.addUsage({ input, cached, cacheWritten: written || undefined, output: counts.output_tokens, reasoning });
  }

  /** Thinking blocks must be sent back unchanged and in order. If there are none, the text and the calls are enough. */
  #end(reason: string): void {
    const thought = this.#blocks.some(({ type }) => type?.endsWith("thinking"));
    if (thought) this.draft.echo.blocks = this.#blocks.filter(goesBack);
    this.draft.end(reason);
  }
}

function emptied(block: Block): Block {
  if (block.type === "redacted_thinking") return block;
  return block.type === "thinking" ? { type: "thinking", thinking: "", signature: "" } : { type: block.type };
}

function goesBack({ type = "", text = "" }: Block): boolean {
  return type === "text" ? text.trim() !== "" : ["thinking", "redacted_thinking", "tool_use"].includes(type);
}
