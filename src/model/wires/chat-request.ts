import type { Message } from "../../core/model.ts";
import { type Endpoint, hintsFor } from "../endpoint.ts";
import type { Quirks } from "../lessons.ts";
import type {
  AssistantMessage,
  ChatMessage,
  ChatRequest,
  ContentPart,
  ReasoningDetail,
  ThinkingBlock,
  ToolCall,
} from "./chat-types.ts";
import type { WireRequest } from "./wire.ts";

const NO_SIGNATURE = { google: { thought_signature: "skip_thought_signature_validator" } };

export function writeChatRequest({ system, tools, messages, endpoint, quirks, cacheKey }: WireRequest): ChatRequest {
  const hints = hintsFor(endpoint);
  const written = withSystem(system, messages, quirks);
  const marked = hints.cacheMarkers && !quirks.noCacheMarkers;
  return {
    model: endpoint.model,
    messages: marked
      ? written.map((message, i) => (i === 0 || i === written.length - 1 ? markForCache(message) : message))
      : written,
    tools: tools.length > 0 ? tools.map((spec) => ({ type: "function", function: spec })) : undefined,
    // Allow a small model only one call per reply. Its further calls are guesses, and can do harm.
    parallel_tool_calls: endpoint.small && tools.length > 0 ? false : undefined,
    stream: true,
    stream_options: { include_usage: true },
    temperature: endpoint.temperature,
    ...writeEffort(endpoint),
    prompt_cache_key: cacheKey,
    ...(tools.length > 0 && hints.withTools),
  };
}

function writeEffort(endpoint: Endpoint): Pick<ChatRequest, "reasoning_effort" | "thinking"> {
  const { thinkingSwitch, keepsThinking, noEffortNone } = hintsFor(endpoint);
  const effort = endpoint.reasoningEffort;
  if (effort === "none" && thinkingSwitch)
    return { reasoning_effort: noEffortNone ? undefined : effort, thinking: { type: "disabled" } };
  if (keepsThinking) return { reasoning_effort: effort, thinking: { type: "enabled", clear_thinking: false } };
  return { reasoning_effort: effort, thinking: effort && thinkingSwitch ? { type: "enabled" } : undefined };
}

/** Adds the system prompt to the messages. Some chat templates have no system role, and need it in a user message. */
function withSystem(system: string, messages: Message[], quirks: Quirks): ChatMessage[] {
  const write = (message: Message): ChatMessage => writeMessage(message, quirks);
  const [first, ...rest] = messages;
  if (quirks.noSystemRole && first) return [{ ...first, text: `${system}\n\n${first.text}` }, ...rest].map(write);
  return [{ role: "system", content: system }, ...messages.map(write)];
}

function writeMessage(message: Message, quirks: Quirks): ChatMessage {
  const { text } = message;
  if (message.role === "tool") return { role: "tool", tool_call_id: message.call, content: text };
  if (message.role === "user") {
    const images = (message.images ?? []).map((url): ContentPart => ({ type: "image_url", image_url: { url } }));
    return { role: "user", content: images.length > 0 ? [{ type: "text", text }, ...images] : text };
  }
  const reasoning = writeReasoning(message, quirks);
  const calls = message.calls.map(
    ({ id, name, arguments: json, extra }, i): ToolCall => ({
      id,
      type: "function",
      function: { name, arguments: json },
      extra_content: extra ?? (quirks.signatures === "pad" && i === 0 ? NO_SIGNATURE : undefined),
    }),
  );
  // No single value for empty content works everywhere. Endpoints that require the reasoning usually require a string.
  const emptyContent = quirks.emptyContent ?? ("reasoning_content" in reasoning ? "text" : "null");
  const empty = emptyContent === "text" ? "" : null;
  return {
    role: "assistant",
    content: text.trim() ? text : empty,
    ...reasoning,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

/** Reasoning is sent back in the same field and format in which it arrived. */
function writeReasoning(
  { echo = {}, reasoning = "", text }: Message & { role: "assistant" },
  quirks: Quirks,
): Partial<AssistantMessage> {
  const written: Partial<AssistantMessage> = {};
  if (echo.field === "content") {
    written.content = [
      { type: "thinking", thinking: [{ type: "text", text: reasoning }] },
      ...(text ? [{ type: "text", text } as const] : []),
    ];
  } else if (echo.field === "reasoning_content" || echo.field === "reasoning") written[echo.field] = reasoning;
  if (typeof echo.content === "string") written.content = echo.content;
  if (echo.details) written.reasoning_details = echo.details as ReasoningDetail[];
  if (echo.thinkingBlocks) written.thinking_blocks = echo.thinkingBlocks as ThinkingBlock[];
  if (quirks.reasoning === "pad") written.reasoning_content ||= ".";
  return written;
}

function markForCache(message: ChatMessage): ChatMessage {
  const { content } = message;
  const parts: ContentPart[] = Array.isArray(content) ? content : [{ type: "text", text: content ?? "" }];
  const last = parts.slice(-1).map((part): ContentPart => ({ ...part, cache_control: { type: "ephemeral" } }));
  return { ...message, content: [...parts.slice(0, -1), ...last] };
}
