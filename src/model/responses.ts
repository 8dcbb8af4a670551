import type { JsonObject } from "../core/events.ts";
import type { Message } from "../core/model.ts";
import { type ReplyDraft, readUsage } from "./draft.ts";
import { Refusal } from "./errors.ts";
import type { Wire } from "./wire.ts";

interface Item {
  type?: string;
  call_id?: string;
  name?: string;
  arguments?: string;
  encrypted_content?: string | null;
  content?: { text?: string; refusal?: string }[];
}

interface Finished {
  output?: Item[];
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
  write: ({ system, tools, messages }, endpoint) => ({
    model: endpoint.model,
    instructions: system.toWellFormed(),
    input: messages.flatMap(writeItems),
    tools: tools.length > 0 ? tools.map((spec) => ({ type: "function", ...spec, strict: false })) : undefined,
    stream: true,
    store: false,
    include: ["reasoning.encrypted_content"],
    temperature: endpoint.temperature,
    reasoning: endpoint.reasoningEffort && { effort: endpoint.reasoningEffort, summary: "auto" },
    max_output_tokens: endpoint.maxOutputTokens,
  }),
  send: (client, body, signal) => client.responses.create(body as never, { signal }).asResponse(),
  read(payload, draft) {
    const event: StreamEvent = payload;
    const { type = "", delta = "", output_index: index = 0, item, response } = event;
    if (/^response\.(output_text|refusal)\.delta$/.test(type)) draft.addContent(delta);
    else if (/^response\.reasoning(_summary)?_text\.delta$/.test(type)) draft.addReasoning(delta);
    else if (type === "response.function_call_arguments.delta")
      draft.addCall({ index, function: { arguments: delta } });
    else if (type === "response.output_item.added" && item?.type === "function_call") {
      draft.addCall({ index, id: item.call_id, function: { name: item.name } });
    } else if (type === "response.output_item.done" && item) readItem(item, index, draft);
    else if (/^response\.(completed|incomplete|failed)$/.test(type)) finish(response ?? {}, draft);
    else if (event.object === "response") finish(event, draft);
  },
};

function writeItems(message: Message): unknown[] {
  const text = message.text.toWellFormed();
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
      arguments: call.arguments.toWellFormed(),
    })),
  ];
}

/** Takes from a finished item whatever did not come as deltas. */
function readItem(item: Item, index: number, draft: ReplyDraft): void {
  if (item.type === "reasoning" && item.encrypted_content)
    draft.echo.items = [...((draft.echo.items ?? []) as Item[]), item];
  if (item.type === "message" && !draft.text)
    draft.addContent((item.content ?? []).map((part) => part.text ?? part.refusal ?? "").join(""));
  if (item.type === "function_call" && !draft.calls.drafts.some((call) => call.index === index && call.size > 0)) {
    draft.addCall({ index, id: item.call_id, function: { name: item.name, arguments: item.arguments } });
  }
}

function finish({ output = [], usage, error, incomplete_details: incomplete }: Finished, draft: ReplyDraft): void {
  if (error) throw new Refusal(JSON.stringify({ error }), { status: 200 });
  if (!draft.text && draft.calls.drafts.length === 0)
    for (const [index, item] of output.entries()) readItem(item, index, draft);
  if (usage) draft.usage = readUsage(usage);
  draft.finish = incomplete?.reason === "max_output_tokens" ? "length" : (incomplete?.reason ?? "stop");
}
