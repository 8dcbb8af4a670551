import type OpenAI from "openai";
import type { JsonObject } from "../../util/text.ts";
import type { CallDelta } from "../reply/accumulator.ts";
import type { WireUsage } from "../reply/usage.ts";
import type { Extended, Received } from "../sdk-types.ts";

// The SDK's types for Chat Completions. Every field that is defined here is an extension by some gateway.

/** Anthropic's prompt cache marker, in the form that OpenRouter and LiteLLM accept. */
interface CacheMarker {
  cache_control?: { type: "ephemeral" };
}

/** Mistral puts reasoning among the parts of the content. */
interface ThinkingPart {
  type: "thinking";
  thinking: OpenAI.ChatCompletionContentPartText[];
}

/** OpenRouter's form of reasoning. */
export interface ReasoningDetail extends JsonObject {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
}

/** Anthropic's form of reasoning, as LiteLLM passes it on. */
export interface ThinkingBlock {
  type?: string;
  thinking?: string | null;
  signature?: string | null;
}

/** The fields in which reasoning arrives, and must be sent back. */
interface ReasoningFields {
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: ReasoningDetail[] | null;
  thinking_blocks?: ThinkingBlock[] | null;
}

export type ContentPart = (OpenAI.ChatCompletionContentPart | ThinkingPart) & CacheMarker;

/** Gemini's thought signature travels in `extra_content`. */
export type ToolCall = OpenAI.ChatCompletionMessageFunctionToolCall & { extra_content?: unknown };

export type AssistantMessage = Extended<
  OpenAI.ChatCompletionAssistantMessageParam,
  ReasoningFields & { content?: string | ContentPart[] | null; tool_calls?: ToolCall[] }
>;

type OtherMessage =
  | OpenAI.ChatCompletionSystemMessageParam
  | OpenAI.ChatCompletionUserMessageParam
  | OpenAI.ChatCompletionToolMessageParam;

export type ChatMessage = AssistantMessage | Extended<OtherMessage, { content: string | ContentPart[] }>;

/** The field that switches thinking on and off for DeepSeek and GLM. Only GLM has `clear_thinking`. */
interface ThinkingSwitch {
  type: "enabled" | "disabled";
  clear_thinking?: false;
}

/** The request body. It allows any reasoning effort, because gateways have more levels than OpenAI. */
export type ChatRequest = Extended<
  OpenAI.ChatCompletionCreateParamsStreaming,
  { messages: ChatMessage[]; reasoning_effort?: string; thinking?: ThinkingSwitch }
>;

export type ReceivedPart = Received<Extended<OpenAI.ChatCompletionContentPartText, { type: string }>> & {
  thinking?: string | ReceivedPart[];
};

export type ChatDelta = Extended<
  Received<OpenAI.ChatCompletionChunk.Choice.Delta>,
  ReasoningFields & { content?: string | ReceivedPart[] | null; tool_calls?: CallDelta[] | null }
>;

type Choice = Extended<
  Received<OpenAI.ChatCompletionChunk.Choice>,
  {
    delta?: ChatDelta;
    /** The whole reply, from an endpoint that does not stream. */
    message?: ChatDelta;
    finish_reason?: string | null;
    /** Sent by OpenRouter: the finish reason that the upstream provider gave. */
    native_finish_reason?: string | null;
    usage?: WireUsage;
    error?: unknown;
  }
>;

export type ChatChunk = Extended<
  Received<OpenAI.ChatCompletionChunk>,
  { choices?: Choice[]; usage?: WireUsage | null; x_groq?: { usage?: WireUsage } }
>;
