import type { JsonObject } from "../../core/events.ts";
import type { Message } from "../../core/model.ts";
import type { ReplyDraft } from "../reply/draft.ts";
import { EndpointError } from "../errors.ts";
import type { Wire } from "./wire.ts";

interface Item {
  type?: string;
  id?: string;
  call_id?: string;
  name?: string;
  arguments?: string;
  encrypted_content?: string | null;
  summary?: { text?: string }[];
  content?: { text?: string; refusal?: string }[];
}

interface Finished {
  status?: string;
  output?: Item[] | null;
  usage?: JsonObject;
  error?: unknown;
  incomplete_details?: { reason?: string } | null;
}

interface StreamEvent extends Finished {
  type?: string;
  object?: string;
  delta?: string;
  output_index?: number;
  item?: Item;
  response?: Finished;
}

/** The Responses API, used statelessly: nothing is stored at the endpoint, and reasoning returns encrypted. */
export const responsesWire: Wire = {
  path: "/responses",
  limitFields: ["max_output_tokens"],
  write: ({ system, tools, messages }, endpoint) => ({
    model: endpoint.model,
    instructions: system,
    input: messages.flatMap(writeItems),
    tools: tools.length > 0 ? tools.map((spec) => ({ type: "function", ...spec, strict: false })) : undefined,
    stream: true,
    store: false,
    include: ["reasoning.encrypted_content"],
    temperature: endpoint.temperature,
    reasoning: endpoint.reasoningEffort && { effort: endpoint.reasoningEffort, summary: "auto" },
  }),
  send: (client, body, signal) => client.responses.create(body as never, { signal }).asResponse(),
  read(payload, draft) {
    const event: StreamEvent = payload;
    const { type = "", delta = "", output_index: index = 0, item, response } = event;
    if (/^response\.(output_text|refusal)\.delta$/.test(type)) draft.addContent(delta);
    else if (/^response\.reasoning(_summary)?_text\.delta$/.test(type)) draft.addReasoning(delta);
    else if (type === "response.reasoning_summary_part.added" && draft.reasoning) draft.addReasoning("\n\n");
    else if (type === "response.function_call_arguments.delta")
      draft.addCall({ index, function: { arguments: delta } });
    else if (type === "response.output_item.added" && item?.type === "function_call") {
      draft.addCall({ index, id: item.call_id, function: { name: item.name } });
    } else if (type === "response.output_item.done" && item) readItem(item, index, draft);
    else if (/^response\.(completed|incomplete|failed)$/.test(type))
      finish({ status: type.slice("response.".length), ...response }, draft);
    else if (event.object === "response") finish(event, draft);
  },
};

function writeItems(message: Message): unknown[] {
  const { text } = message;
  if (message.role === "tool") return [{ type: "function_call_output", call_id: message.call, output: text }];
  if (message.role === "user") {
    const images = (message.images ?? []).map((url) => ({ type: "input_image", image_url: url, detail: "auto" }));
    return [{ role: "user", content: [{ type: "input_text", text }, ...images] }];
  }
  return [
    ...((message.echo?.items ?? []) as Item[]),
    ...(text.trim() ? [{ role: "assistant", content: text }] : []),
    ...message.calls.map((call) => ({
      type: "function_call",
      call_id: call.id,
      name: call.name,
      arguments: call.arguments,
    })),
  ];
}

/** Takes from a finished item whatever has not come yet. The closing event lists every item again. */
function readItem(item: Item, index: number, draft: ReplyDraft): void {
  if (item.type === "reasoning") {
    const kept = (draft.echo.items ?? []) as Item[];
    const isNew = !kept.some((other) => (other.id ?? other.encrypted_content) === (item.id ?? item.encrypted_content));
    if (item.encrypted_content && isNew) draft.echo.items = [...kept, item];
    if (!draft.reasoning) draft.addReasoning((item.summary ?? []).map(({ text }) => text).join("\n\n"));
    draft.addUnseen();
  } else if (item.type === "message" && !draft.text) {
    draft.addContent((item.content ?? []).map((part) => part.text ?? part.refusal ?? "").join(""));
  } else if (item.type === "function_call") {
    const { drafts } = draft.calls;
    const begun =
      drafts.find(({ id }) => id === item.call_id) ??
      drafts.find((call) => call.index === index && !(call.id && item.call_id));
    const given = { name: item.name, arguments: begun?.size ? "" : item.arguments };
    if (!begun?.size || !begun.name) draft.addCall({ index: begun?.index ?? index, id: item.call_id, function: given });
  }
}

function finish({ status, output, usage, error, incomplete_details: incomplete }: Finished, draft: ReplyDraft): void {
  if (error) throw new EndpointError(JSON.stringify({ error }), { status: 200 });
  for (const [index, item] of (output ?? []).entries()) readItem(item, index, draft);
  if (usage) draft.addUsage(usage);
  draft.end(incomplete?.reason ?? (status === "failed" ? "error" : status === "incomplete" ? "length" : "stop"));
}
