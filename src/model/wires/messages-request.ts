import type { Call } from "../../core/events/reply.ts";
import type { Message } from "../../core/model.ts";
import type { JsonObject } from "../../util/text.ts";
import { hintsFor } from "../endpoint.ts";
import type { Quirks } from "../lessons.ts";
import { replay } from "./replay.ts";
import type { WireRequest } from "./wire.ts";

interface Turn {
  role: "user" | "assistant";
  content: JsonObject[];
}

const CACHED = { cache_control: { type: "ephemeral" } };
/** The thinking budget for each effort level, for models that take a number of tokens instead of an effort. */
const BUDGETS: Record<string, number> = { low: 2048, medium: 8192, high: 16_384 };
const MIN_BUDGET = 1024;

export function writeMessagesRequest(request: WireRequest): JsonObject {
  const { system, tools, messages, endpoint, quirks } = request;
  const turns = turnsOf(messages, quirks);
  const mark = quirks.noCacheMarkers ? {} : CACHED;
  // A cache marker finds an earlier cache entry only within 20 blocks, so the end of the previous request is marked
  // too.
  for (const { content } of turns.filter(({ role }) => role === "user").slice(-2))
    Object.assign(content.at(-1) ?? {}, mark);
  const eager = hintsFor(endpoint).eagerInput && !quirks.noEagerInput ? { eager_input_streaming: true } : {};
  const specs = tools.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: parameters,
    ...eager,
  }));
  return {
    model: endpoint.model,
    system: [{ type: "text", text: system, ...mark }],
    messages: turns,
    tools: specs.length > 0 ? specs : undefined,
    stream: true,
    temperature: endpoint.temperature,
    ...thinkingFor(request),
  };
}

function thinkingFor({ endpoint, quirks, limit = Infinity }: WireRequest): JsonObject {
  const effort = endpoint.reasoningEffort === "minimal" ? "low" : endpoint.reasoningEffort;
  if (!effort) return {};
  if (effort === "none") return { thinking: { type: "disabled" } };
  if (!quirks.thinkingBudget)
    return { thinking: { type: "adaptive", display: "summarized" }, output_config: { effort } };
  // The thinking budget is part of the output limit, and must leave room for an answer.
  const budget = Math.min(BUDGETS[effort] ?? Infinity, Math.floor(limit / 2));
  return { thinking: { type: "enabled", budget_tokens: Math.max(budget, MIN_BUDGET) } };
}

/** Groups messages into turns. Tool results are blocks in a user turn, before the user's next message. */
function turnsOf(messages: Message[], quirks: Quirks): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const content = blocksOf(message, quirks);
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else turns.push({ role, content });
  }
  return turns;
}

function blocksOf(message: Message, quirks: Quirks): JsonObject[] {
  const { text } = message;
  if (message.role === "tool")
    return [{ type: "tool_result", tool_use_id: message.call, content: text, is_error: message.failed }];
  if (message.role === "user") return [...(message.images ?? []).map(imageBlock), { type: "text", text }];
  const stored = (message.echo?.blocks ?? []) as JsonObject[];
  const has = (wanted: string): boolean => stored.some(({ type }) => type === wanted);
  const said = text.trim() && !has("text") ? [{ type: "text", text }] : [];
  const pad =
    quirks.reasoning === "pad" && !has("thinking") ? [{ type: "thinking", thinking: ".", signature: "" }] : [];
  return [...pad, ...replay(stored, said, "tool_use", message.calls.map(callBlock))];
}

function callBlock({ id, name, arguments: json }: Call): JsonObject {
  return { type: "tool_use", id, name, input: JSON.parse(json) };
}

function imageBlock(url: string): JsonObject {
  const type = url.slice("data:".length, url.indexOf(";"));
  return { type: "image", source: { type: "base64", media_type: type, data: url.slice(url.indexOf(",") + 1) } };
}
