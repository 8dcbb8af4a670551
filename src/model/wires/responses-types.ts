import type OpenAI from "openai";
import type { WireUsage } from "../reply/usage.ts";
import type { Extended, Merged, Received } from "../sdk-types.ts";

// The SDK's types for the Responses API. Every field that is defined here is an extension by some gateway.

export type InputItem = OpenAI.Responses.ResponseInputItem;

/** The request body. It allows any reasoning effort, because gateways have more levels than OpenAI. */
export type ResponsesRequest = Extended<
  OpenAI.Responses.ResponseCreateParamsStreaming,
  { reasoning?: Extended<OpenAI.Reasoning, { effort: string }> }
>;

type ContentPart = Merged<
  | OpenAI.Responses.ResponseOutputText
  | OpenAI.Responses.ResponseOutputRefusal
  | OpenAI.Responses.ResponseReasoningItem.Content
>;

/** The kinds of item that Reins reads. All others are ignored. */
export type OutputItem = Extended<
  Merged<
    | OpenAI.Responses.ResponseOutputMessage
    | OpenAI.Responses.ResponseFunctionToolCall
    | OpenAI.Responses.ResponseReasoningItem
  >,
  { content?: ContentPart[] }
>;

export type FinishedResponse = Extended<
  Received<OpenAI.Responses.Response>,
  { status?: string; output?: OutputItem[] | null; usage?: WireUsage }
>;

/** The events that Reins reads. All others are ignored. */
type KnownEvent =
  | OpenAI.Responses.ResponseTextDeltaEvent
  | OpenAI.Responses.ResponseRefusalDeltaEvent
  | OpenAI.Responses.ResponseReasoningTextDeltaEvent
  | OpenAI.Responses.ResponseReasoningSummaryTextDeltaEvent
  | OpenAI.Responses.ResponseReasoningSummaryPartAddedEvent
  | OpenAI.Responses.ResponseFunctionCallArgumentsDeltaEvent
  | OpenAI.Responses.ResponseOutputItemAddedEvent
  | OpenAI.Responses.ResponseOutputItemDoneEvent
  | OpenAI.Responses.ResponseCompletedEvent
  | OpenAI.Responses.ResponseIncompleteEvent
  | OpenAI.Responses.ResponseFailedEvent;

/** An endpoint that does not stream sends the finished response in place of an event. */
export type StreamEvent = FinishedResponse &
  Extended<Merged<KnownEvent>, { item?: OutputItem; response?: FinishedResponse }>;
