import type { JsonObject } from "../../core/events.ts";
import { EndpointError } from "../errors.ts";
import type { ReplyDraft } from "../reply/draft.ts";
import { readUsage } from "../reply/usage.ts";
import { writeResponsesRequest } from "./responses-request.ts";
import type { Wire } from "./wire.ts";

interface Item {
  type?: string;
  id?: string;
  role?: string;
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

export const responsesWire: Wire = {
  path: "/responses",
  limitFields: ["max_output_tokens"],
  write: writeResponsesRequest,
  reader: (draft) => (event) => readEvent(event, draft),
};

function readEvent(event: StreamEvent, draft: ReplyDraft): void {
  const { type = "", delta = "", output_index: index = 0, item, response } = event;
  if (type === "response.refusal.delta" || item?.content?.some(({ refusal }) => refusal)) draft.refused = true;
  if (/^response\.(output_text|refusal)\.delta$/.test(type)) draft.addContent(delta);
  else if (/^response\.reasoning(_summary)?_text\.delta$/.test(type)) draft.addReasoning(delta);
  else if (type === "response.reasoning_summary_part.added" && draft.hasReasoning) draft.addReasoning("\n\n");
  else if (type === "response.function_call_arguments.delta") draft.addCall({ index, function: { arguments: delta } });
  else if (type === "response.output_item.added" && item) beginItem(item, index, draft);
  else if (type === "response.output_item.done" && item) {
    readItem(item, index, draft);
    draft.echo.items = [...((draft.echo.items ?? []) as Item[]), ...echoOf(item)];
  } else if (/^response\.(completed|incomplete|failed)$/.test(type))
    finish({ status: type.slice("response.".length), ...response }, draft);
  else if (event.object === "response") finish(event, draft);
}

function beginItem(item: Item, index: number, draft: ReplyDraft): void {
  if (item.type === "function_call") draft.addCall({ index, id: item.call_id, function: { name: item.name } });
  else if (item.type === "message" && draft.hasContent) draft.addContent("\n\n");
}

const textOf = (item: Item): string => (item.content ?? []).map((part) => part.text ?? part.refusal ?? "").join("");

/** Takes from a finished item whatever has not come yet. The closing event lists every item again. */
function readItem(item: Item, index: number, draft: ReplyDraft): void {
  if (item.type === "reasoning") {
    if (!draft.hasReasoning)
      draft.addReasoning((item.summary ?? []).map(({ text }) => text).join("\n\n") || textOf(item));
    draft.addUnseen();
  } else if (item.type === "function_call") {
    const { drafts } = draft.calls;
    const begun =
      drafts.find(({ id }) => id === item.call_id) ??
      drafts.find((call) => call.index === index && !(call.id && item.call_id));
    const given = { name: item.name, arguments: begun?.size ? "" : item.arguments };
    if (!begun?.size || !begun.name) draft.addCall({ index: begun?.index ?? index, id: item.call_id, function: given });
  }
}

/** An id would make the endpoint look for items that it has not stored. Reasoning that holds nothing is no more than one. */
function echoOf(item: Item): Item[] {
  if (item.type === "function_call") return [{ type: item.type }];
  if (item.type === "reasoning") return item.encrypted_content || textOf(item) ? [item] : [];
  if (item.type !== "message" || !textOf(item).trim()) return [];
  return [{ ...item, role: "assistant", id: undefined }];
}

const ENDINGS: Record<string, string> = { failed: "error", incomplete: "length" };

function finish({ status = "", output, usage, error, incomplete_details }: Finished, draft: ReplyDraft): void {
  if (error) throw new EndpointError(JSON.stringify({ error }), { status: 200 });
  for (const [index, item] of (output ?? []).entries()) readItem(item, index, draft);
  const streamed = (draft.echo.items ?? []) as Item[];
  const listed = (output ?? []).flatMap(echoOf);
  const items = listed.length >= streamed.length ? listed : streamed;
  draft.echo.items = items;
  if (!draft.hasContent)
    draft.addContent(items.flatMap((item) => (item.type === "message" ? textOf(item) : [])).join("\n\n"));
  if (usage) draft.addUsage(readUsage(usage));
  draft.end(incomplete_details?.reason ?? ENDINGS[status] ?? "stop");
}
