import type { JsonObject } from "../../core/events.ts";
import type { CallDelta } from "../reply/accumulator.ts";
import { writeChatRequest } from "./chat-request.ts";
import type { ReplyDraft } from "../reply/draft.ts";
import { EndpointError } from "../errors.ts";
import type { Wire } from "./wire.ts";

interface Part {
  type?: string;
  text?: string;
  thinking?: string | Part[];
}

interface Detail extends JsonObject {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
}

interface ChatDelta {
  content?: string | Part[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallDelta[] | null;
}

interface Chunk {
  choices?: {
    delta?: ChatDelta;
    message?: ChatDelta;
    finish_reason?: string | null;
    usage?: JsonObject;
    error?: unknown;
  }[];
  usage?: JsonObject | null;
  x_groq?: { usage?: JsonObject };
}

export const chatWire: Wire = {
  path: "/chat/completions",
  limitFields: ["max_tokens", "max_completion_tokens"],
  write: writeChatRequest,
  // The raw response is read here because the SDK's own reader hides or trips over what gateways send.
  send: (client, body, signal) => client.chat.completions.create(body as never, { signal }).asResponse(),
  read(payload, draft) {
    const chunk: Chunk = payload;
    const choice = chunk.choices?.[0];
    if (choice?.error) throw new EndpointError(JSON.stringify({ error: choice.error }), { status: 200 });
    const usage = chunk.usage ?? choice?.usage ?? chunk.x_groq?.usage;
    if (usage) draft.addUsage(usage);
    if (choice?.delta) readDelta(choice.delta, draft);
    if (choice?.message && draft.progress === 0) {
      readDelta(
        { ...choice.message, tool_calls: choice.message.tool_calls?.map((call, index) => ({ ...call, index })) },
        draft,
      );
    }
    if (choice?.finish_reason) draft.end(choice.finish_reason);
  },
};

function readDelta(delta: ChatDelta, draft: ReplyDraft): void {
  const fields = (["reasoning_content", "reasoning"] as const).filter((name) => typeof delta[name] === "string");
  const field = fields.find((name) => delta[name]) ?? fields[0];
  if (field && !draft.reasoning) draft.echo.field = field;
  const details = delta.reasoning_details ?? [];
  draft.addReasoning((field && delta[field]) || details.map(({ text, summary }) => text ?? summary ?? "").join(""));
  for (const detail of details) draft.echo.details = mergeDetail((draft.echo.details ?? []) as Detail[], detail);

  const content = delta.content || delta.refusal || [];
  const parts: Part[] = typeof content === "string" ? [{ text: content }] : content;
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

/** A signature covers a whole block, so its pieces must go back joined. Encrypted blocks stay as they are. */
function mergeDetail(details: Detail[], piece: Detail): Detail[] {
  const block = details.findLast(({ type, index }) => type === piece.type && index === piece.index);
  if (!block || piece.type === "reasoning.encrypted") return [...details, { ...piece }];
  for (const [name, value] of Object.entries(piece)) {
    if (name === "text" || name === "summary") block[name] = `${block[name] ?? ""}${value ?? ""}`;
    else if (value) block[name] = value;
  }
  return details;
}
