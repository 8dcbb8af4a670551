import { hash } from "node:crypto";
import type { Failure } from "../../core/events/reply.ts";
import { oneLine } from "../../util/format.ts";
import { byTurn, type Row, type RowOf } from "../../views/rows.ts";
import type { Trace } from "../../views/trace.ts";
import { finishOf, outputOf, PromptState, serverOf, textParts } from "./gen-ai.ts";

type Value = string | number | true | string[] | { doubleValue: number };
type Attributes = Record<string, Value | undefined>;
type Described = { name: string; attributes: Attributes; error?: { type: string; message?: string } };

const KIND = { internal: 1, client: 3 };
const STATUS_ERROR = 2;

/** OTLP/JSON by OpenTelemetry's GenAI conventions: a trace for each turn, with a child span for each row. */
export function toOtlp({ rows }: Trace, conversation: string, version: string): object {
  const spans: object[] = [];
  const prompt = new PromptState();
  const idOf = (seed: string, digits: number): string => hash("sha256", `${conversation} ${seed}`).slice(0, digits);
  for (const [turn, group] of byTurn(rows).entries()) {
    const traceId = idOf(`trace ${turn}`, 32);
    const rootId = idOf(`turn ${turn}`, 16);
    const span = (
      spanId: string,
      start: number,
      end: number,
      { name, attributes, error }: Described,
      parent = rootId,
    ): object => ({
      traceId,
      spanId,
      parentSpanId: spanId === rootId ? undefined : parent,
      name,
      kind: name.startsWith("chat ") ? KIND.client : KIND.internal,
      startTimeUnixNano: nanoseconds(start),
      endTimeUnixNano: nanoseconds(end),
      attributes: encode({ "gen_ai.conversation.id": conversation, ...attributes, "error.type": error?.type }),
      status: error ? { code: STATUS_ERROR, message: error.message } : {},
    });
    const end = group.reduce((latest, { at, ms = 0 }) => Math.max(latest, at + ms), 0);
    spans.push(span(rootId, group[0]?.at ?? end, end, describeTurn(group, version)));
    const subagents = new Map<Row["within"], { spanId: string; prompt: PromptState }>();
    for (const [i, row] of group.entries()) {
      const spanId = idOf(`row ${turn} ${i}`, 16);
      const within = subagents.get(row.within);
      const described = describe(row, within?.prompt ?? prompt);
      if (row.subagent) subagents.set(row.subagent, { spanId: described ? spanId : rootId, prompt: new PromptState() });
      if (described) spans.push(span(spanId, row.at, row.at + (row.ms ?? 0), described, within?.spanId));
    }
  }
  const resource = { attributes: encode({ "service.name": "reins", "service.version": version }) };
  return { resourceSpans: [{ resource, scopeSpans: [{ scope: { name: "reins", version }, spans }] }] };
}

function describeTurn(group: Row[], version: string): Described {
  const requests = group.filter((row) => row.kind === "model");
  const last = requests.findLast(({ request, within }) => !request.summary && !within);
  const finish = last && finishOf(last);
  const total = (figure: "input" | "output"): number | undefined => {
    const given = requests.flatMap(({ usage }) => usage?.[figure] ?? []);
    return given.length > 0 ? given.reduce((sum, tokens) => sum + tokens) : undefined;
  };
  const ending = group.find((row) => row.kind === "end")?.event;
  const text = group.find((row) => row.kind === "turn")?.message.text;
  const failure = ending?.reason === "error" ? ending.failure : undefined;
  return {
    name: "invoke_agent reins",
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": serverOf(last?.request.host).provider,
      "gen_ai.agent.name": "reins",
      "gen_ai.agent.version": version,
      "gen_ai.request.model": last?.request.model,
      "gen_ai.usage.input_tokens": total("input"),
      "gen_ai.usage.output_tokens": total("output"),
      "gen_ai.response.finish_reasons": finish && [finish],
      "gen_ai.output.messages": last?.reply && JSON.stringify([outputOf(last.reply, finish)]),
      "gen_ai.input.messages": text && JSON.stringify([{ role: "user", parts: textParts(text) }]),
      "reins.ended": ending?.reason,
    },
    error: ending?.reason === "limit" ? { type: "limit", message: ending.cause } : errorOf(failure),
  };
}

function describe(row: Row, prompt: PromptState): Described | undefined {
  switch (row.kind) {
    case "model":
      return describeRequest(row, prompt);
    case "call":
      return {
        name: `execute_tool ${row.call.name}`,
        attributes: {
          "gen_ai.operation.name": "execute_tool",
          "gen_ai.tool.name": row.call.name,
          "gen_ai.tool.description": prompt.tools.find(({ name }) => name === row.call.name)?.description,
          "gen_ai.agent.name": row.subagent?.agent,
          "gen_ai.tool.type": "function",
          "gen_ai.tool.call.id": row.call.id,
          "gen_ai.tool.call.arguments": row.call.arguments,
          "gen_ai.tool.call.result": row.result?.text,
          "reins.status": row.status,
        },
        error: row.status === "failed" ? { type: "tool_error", message: oneLine(row.result?.text ?? "") } : undefined,
      };
    case "approval":
      return { name: "approval", attributes: { "gen_ai.tool.call.id": row.call.id, "reins.status": row.status } };
    case "hook":
      return {
        name: `hook ${row.event.on}`,
        attributes: { "reins.command": row.event.command, "reins.status": row.result?.status },
      };
    case "rehearsal":
      return { name: "rehearsal", attributes: { "gen_ai.tool.call.id": row.call.id, "reins.files": row.event.total } };
    case "retry":
      return {
        name: "retry",
        attributes: { "reins.error": row.event.failure.message, "reins.change": row.event.change },
      };
    case "compaction":
      return {
        name: "compaction",
        attributes: { "reins.tokens_before": row.event.before, "reins.tokens_after": row.event.after },
      };
    case "undo":
      return { name: row.event.type, attributes: { "reins.status": row.status } };
    default:
      return undefined;
  }
}

/** The system prompt and the tools are large, so they are included only in a request where they changed. */
function describeRequest(row: RowOf<"model">, prompt: PromptState): Described {
  const { request, reply, usage, failure, cacheMiss, sent } = row;
  const { address, port, provider } = serverOf(request.host);
  const setup = prompt.follow(sent) ? prompt : undefined;
  const finish = finishOf(row);
  return {
    name: `chat ${request.model}`,
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": provider,
      "gen_ai.request.model": request.model,
      "gen_ai.request.stream": true,
      "gen_ai.conversation.compacted": prompt.compacted || undefined,
      "gen_ai.system_instructions": setup && JSON.stringify(textParts(setup.system)),
      "gen_ai.tool.definitions": setup && JSON.stringify(setup.tools.map((tool) => ({ type: "function", ...tool }))),
      "server.address": address,
      "server.port": port,
      "gen_ai.usage.input_tokens": usage?.input,
      "gen_ai.usage.output_tokens": usage?.output,
      "gen_ai.usage.cache_read.input_tokens": usage?.cached,
      // The conventions renamed this attribute, and dashboards read one name or the other.
      "gen_ai.usage.cache_creation.input_tokens": usage?.cacheWritten,
      "gen_ai.usage.cache_write.input_tokens": usage?.cacheWritten,
      "gen_ai.usage.reasoning.output_tokens": usage?.reasoning,
      "gen_ai.response.finish_reasons": finish && [finish],
      "gen_ai.response.time_to_first_chunk":
        reply?.firstTokenMs === undefined ? undefined : { doubleValue: reply.firstTokenMs / 1000 },
      "gen_ai.output.messages": reply && JSON.stringify([outputOf(reply, finish)]),
      "reins.cache_miss": cacheMiss,
    },
    error: errorOf(failure),
  };
}

const errorOf = (failure?: Failure): Described["error"] => failure && { type: failure.kind, message: failure.message };

const nanoseconds = (ms: number): string => `${Math.round(ms)}000000`;

const encode = (attributes: Attributes): object[] =>
  Object.entries(attributes).flatMap(([key, value]) => (value === undefined ? [] : { key, value: typed(value) }));

function typed(value: Value): object {
  if (typeof value === "string") return { stringValue: value };
  if (value === true) return { boolValue: value };
  if (typeof value === "number") return { intValue: String(Math.round(value)) };
  return Array.isArray(value) ? { arrayValue: { values: value.map(typed) } } : value;
}
