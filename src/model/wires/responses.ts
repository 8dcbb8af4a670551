import { EndpointError } from "../errors.ts";
import type { ReplyDraft } from "../reply/draft.ts";
import { readUsage } from "../reply/usage.ts";
import { writeResponsesRequest } from "./responses-request.ts";
import type { FinishedResponse, OutputItem, StreamEvent } from "./responses-types.ts";
import type { Wire } from "./wire.ts";

export const responsesWire: Wire = {
  path: "/responses",
  limitFields: ["max_output_tokens"],
  write: writeResponsesRequest,
  reader: (draft) => (event) => readEvent(event, draft),
};

function readEvent(event: StreamEvent, draft: ReplyDraft): void {
  const { type, delta = "", output_index: index = 0, item, response } = event;
  if (type === "response.refusal.delta" || item?.content?.some(({ refusal }) => refusal)) draft.refused = true;
  switch (type) {
    case "response.output_text.delta":
    case "response.refusal.delta":
      draft.addContent(delta);
      break;
    case "response.reasoning_text.delta":
    case "response.reasoning_summary_text.delta":
      draft.addReasoning(delta);
      break;
    case "response.reasoning_summary_part.added":
      if (draft.hasReasoning) draft.addReasoning("\n\n");
      break;
    case "response.function_call_arguments.delta":
      draft.addCall({ index, function: { arguments: delta } });
      break;
    case "response.output_item.added":
      if (item) beginItem(item, index, draft);
      break;
    case "response.output_item.done":
      if (!item) break;
      readItem(item, index, draft);
      draft.worksUnseen = false;
      draft.echo.items = [...((draft.echo.items ?? []) as OutputItem[]), ...echoOf(item)];
      break;
    case "response.completed":
    case "response.incomplete":
    case "response.failed":
      finish({ status: type.slice("response.".length), ...response }, draft);
      break;
    default:
      if (event.object === "response") finish(event, draft);
  }
}

function beginItem(item: OutputItem, index: number, draft: ReplyDraft): void {
  if (item.type === "function_call") draft.addCall({ index, id: item.call_id, function: { name: item.name } });
  else if (item.type === "reasoning") draft.worksUnseen = true;
  else if (item.type === "message" && draft.hasContent) draft.addContent("\n\n");
}

const textOf = (item: OutputItem): string =>
  (item.content ?? []).map((part) => part.text ?? part.refusal ?? "").join("");

/** Reads the parts of a finished item that were not streamed. The final event repeats every item. */
function readItem(item: OutputItem, index: number, draft: ReplyDraft): void {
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

/**
 * The item to send back. Message ids and empty reasoning items are dropped, because the endpoint would look for stored
 * items.
 */
function echoOf(item: OutputItem): OutputItem[] {
  if (item.type === "function_call") return [{ type: item.type }];
  if (item.type === "reasoning") return item.encrypted_content || textOf(item) ? [item] : [];
  if (item.type !== "message" || !textOf(item).trim()) return [];
  return [{ ...item, role: "assistant", id: undefined }];
}

const ENDINGS: Record<string, string> = { failed: "error", incomplete: "length" };

function finish({ status = "", output, usage, error, incomplete_details }: FinishedResponse, draft: ReplyDraft): void {
  if (error) throw new EndpointError(JSON.stringify({ error }), { status: 200 });
  for (const [index, item] of (output ?? []).entries()) readItem(item, index, draft);
  const streamed = (draft.echo.items ?? []) as OutputItem[];
  const listed = (output ?? []).flatMap(echoOf);
  const items = listed.length >= streamed.length ? listed : streamed;
  draft.echo.items = items;
  if (!draft.hasContent)
    draft.addContent(items.flatMap((item) => (item.type === "message" ? textOf(item) : [])).join("\n\n"));
  if (usage) draft.addUsage(readUsage(usage));
  draft.end(incomplete_details?.reason ?? ENDINGS[status] ?? "stop");
}
