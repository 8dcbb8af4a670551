import type { Call } from "../../core/events/reply.ts";
import type { Message } from "../../core/model.ts";
import { DEPLOYMENT_PATH } from "../endpoint.ts";
import { replay } from "./replay.ts";
import type { InputItem, ResponsesRequest } from "./responses-types.ts";
import type { WireRequest } from "./wire.ts";

/** Builds a stateless request: the endpoint stores nothing, and returns the reasoning in encrypted form. */
export function writeResponsesRequest(request: WireRequest): ResponsesRequest {
  const { system, tools, messages, endpoint, quirks, cacheKey } = request;
  const summary = quirks.noReasoningSummary ? undefined : "auto";
  return {
    model: DEPLOYMENT_PATH.exec(new URL(endpoint.baseUrl).pathname)?.[1] ?? endpoint.model,
    instructions: system,
    input: messages.flatMap(writeItems),
    tools: tools.length > 0 ? tools.map((spec) => ({ type: "function", ...spec, strict: false })) : undefined,
    stream: true,
    store: false,
    include: ["reasoning.encrypted_content"],
    temperature: endpoint.temperature,
    reasoning: endpoint.reasoningEffort ? { effort: endpoint.reasoningEffort, summary } : undefined,
    prompt_cache_key: cacheKey,
  };
}

function writeItems(message: Message): InputItem[] {
  const { text } = message;
  if (message.role === "tool") return [{ type: "function_call_output", call_id: message.call, output: text }];
  if (message.role === "user") {
    const images = (message.images ?? []).map(
      (url) => ({ type: "input_image", image_url: url, detail: "auto" }) as const,
    );
    return [{ type: "message", role: "user", content: [{ type: "input_text", text }, ...images] }];
  }
  const items = (message.echo?.items ?? []) as InputItem[];
  const spoke = items.some(({ type }) => type === "message");
  const said: InputItem[] = text.trim() && !spoke ? [{ type: "message", role: "assistant", content: text }] : [];
  return replay(items, said, "function_call", message.calls.map(writeCall));
}

const writeCall = (call: Call): InputItem => ({
  type: "function_call",
  call_id: call.id,
  name: call.name,
  arguments: call.arguments,
});
