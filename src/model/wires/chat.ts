import { EndpointError } from "../errors.ts";
import type { ReplyDraft } from "../reply/draft.ts";
import { readUsage } from "../reply/usage.ts";
import { writeChatRequest } from "./chat-request.ts";
import type { ChatChunk, ChatDelta, ReasoningDetail, ReceivedPart, ThinkingBlock } from "./chat-types.ts";
import type { Wire } from "./wire.ts";

export const chatWire: Wire = {
  path: "/chat/completions",
  limitFields: ["max_tokens", "max_completion_tokens"],
  write: writeChatRequest,
  reader: (draft) => (chunk) => readChunk(chunk, draft),
};

function readChunk(chunk: ChatChunk, draft: ReplyDraft): void {
  const choice = chunk.choices?.[0];
  if (choice?.error) throw new EndpointError(JSON.stringify({ error: choice.error }), { status: 200 });
  const usage = chunk.usage ?? choice?.usage ?? chunk.x_groq?.usage;
  if (usage) draft.addUsage(readUsage(usage));
  if (choice?.delta) readDelta(choice.delta, draft);
  if (choice?.message && draft.progress === 0) {
    const calls = choice.message.tool_calls?.map((call, index) => ({ ...call, index }));
    readDelta({ ...choice.message, tool_calls: calls }, draft);
  }
  if (!choice?.finish_reason) return;
  // A router may report "stop", and put the upstream provider's real finish reason in a separate field.
  const upstream = choice.native_finish_reason ?? "";
  draft.end(/malformed/i.test(upstream) ? upstream : choice.finish_reason);
}

function readDelta(delta: ChatDelta, draft: ReplyDraft): void {
  const fields = (["reasoning_content", "reasoning"] as const).filter((name) => typeof delta[name] === "string");
  const field = fields.find((name) => delta[name]) ?? fields[0];
  if (field && !draft.hasReasoning) draft.echo.field = field;
  const details = delta.reasoning_details ?? [];
  const blocks = delta.thinking_blocks ?? [];
  let inBlocks = "";
  for (const block of blocks) {
    draft.echo.thinkingBlocks ??= [];
    inBlocks += mergeBlock(draft.echo.thinkingBlocks as ThinkingBlock[], block);
  }
  const inDetails = details.map(({ text, summary }) => text ?? summary ?? "").join("");
  draft.addReasoning((field && delta[field]) || inDetails || inBlocks);
  for (const detail of details)
    draft.echo.details = mergeDetail((draft.echo.details ?? []) as ReasoningDetail[], detail);

  if (delta.refusal) draft.refused = true;
  const content = delta.content || delta.refusal || [];
  const parts: ReceivedPart[] = typeof content === "string" ? [{ text: content }] : content;
  for (const part of parts) {
    if (part.text) draft.addContent(part.text);
    if (!part.thinking) continue;
    draft.echo.field = "content";
    draft.addReasoning(
      typeof part.thinking === "string" ? part.thinking : part.thinking.map(({ text }) => text).join(""),
    );
  }
  for (const call of delta.tool_calls ?? []) if (call) draft.addCall(call);
}

/**
 * A signature covers a whole block, so its pieces must be joined before they are sent back. Encrypted blocks are
 * unchanged.
 */
function mergeDetail(details: ReasoningDetail[], piece: ReasoningDetail): ReasoningDetail[] {
  const block = details.findLast(({ type, index }) => type === piece.type && index === piece.index);
  if (!block || piece.type === "reasoning.encrypted") return [...details, { ...piece }];
  for (const [name, value] of Object.entries(piece)) {
    if (name === "text" || name === "summary") block[name] = `${block[name] ?? ""}${value ?? ""}`;
    else if (value) block[name] = value;
  }
  return details;
}

/** A block ends with its signature, and that last piece may repeat the whole text. Returns only the new text. */
function mergeBlock(blocks: ThinkingBlock[], piece: ThinkingBlock): string {
  const open = blocks.at(-1);
  const text = piece.thinking ?? "";
  if (piece.type === "redacted_thinking") {
    blocks.push(piece);
    return "";
  }
  if (open?.type !== "thinking" || open.signature) {
    if (text || piece.signature)
      blocks.push({ type: "thinking", thinking: text, signature: piece.signature || undefined });
    return text;
  }
  const fresh = piece.signature && text === open.thinking ? "" : text;
  open.thinking += fresh;
  open.signature = piece.signature || undefined;
  return fresh;
}
