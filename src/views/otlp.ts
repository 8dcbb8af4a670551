import { hash } from "node:crypto";
import type { Failure, Reply } from "../core/events.ts";
import { oneLine } from "../i18n/format.ts";
import { argumentsOf } from "./calls.ts";
import { byTurn, type Row, type RowOf } from "./rows.ts";
import type { Trace } from "./trace.ts";

type Value = string | number | string[] | { doubleValue: number };
type Attributes = Record<string, Value | undefined>;
type Described = { name: string; attributes: Attributes; error?: { type: string; message?: string } };

const KIND = { internal: 1, client: 3 };
const STATUS_ERROR = 2;

/** OTLP/JSON by OpenTelemetry's GenAI conventions: a trace for each turn, with a child span for each row. */
export function toOtlp({ rows }: Trace, conversation: string, version: string): object {
  const spans: object[] = [];
  const idOf = (seed: string, digits: number): string => hash("sha256", `${conversation} ${seed}`).slice(0, digits);
  for (const [turn, group] of byTurn(rows).entries()) {
    const traceId = idOf(`trace ${turn}`, 32);
    const rootId = idOf(`turn ${turn}`, 16);
    const span = (spanId: string, start: number, end: number, { name, attributes, error }: Described): object => ({
      traceId,
      spanId,
      parentSpanId: spanId === rootId ? undefined : rootId,
      name,
      kind: name.startsWith("chat ") ? KIND.client : KIND.internal,
      startTimeUnixNano: nanoseconds(start),
      endTimeUnixNano: nanoseconds(end),
      attributes: encode({ "gen_ai.conversation.id": conversation, ...attributes, "error.type": error?.type }),
      status: error ? { code: STATUS_ERROR, message: error.message } : {},
    });
    const end = group.reduce((latest, { at, ms = 0 }) => Math.max(latest, at + ms), 0);
    spans.push(span(rootId, group[0]?.at ?? end, end, describeTurn(group)));
    for (const [i, row] of group.entries()) {
      const described = describe(row);
      if (described) spans.push(span(idOf(`row ${turn} ${i}`, 16), row.at, row.at + (row.ms ?? 0), described));
    }
  }
  const resource = { attributes: encode({ "service.name": "reins", "service.version": version }) };
  return { resourceSpans: [{ resource, scopeSpans: [{ scope: { name: "reins", version }, spans }] }] };
}

function describeTurn(group: Row[]): Described {
  const ending = group.find((row) => row.kind === "end")?.event;
  const text = group.find((row) => row.kind === "turn")?.message.text;
  const failure = ending?.reason === "error" ? ending.failure : undefined;
  return {
    name: "invoke_agent reins",
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": "openai",
      "gen_ai.agent.name": "reins",
      "gen_ai.input.messages": text && JSON.stringify([{ role: "user", parts: [{ type: "text", content: text }] }]),
      "reins.ended": ending?.reason,
    },
    error: ending?.reason === "limit" ? { type: "limit", message: ending.cause } : errorOf(failure),
  };
}

function describe(row: Row): Described | undefined {
  switch (row.kind) {
    case "model":
      return describeRequest(row);
    case "call":
      return {
        name: `execute_tool ${row.call.name}`,
        attributes: {
          "gen_ai.operation.name": "execute_tool",
          "gen_ai.tool.name": row.call.name,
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

function describeRequest({ request, reply, usage, failure, cacheMiss }: RowOf<"model">): Described {
  const [, address, port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(request.host) ?? [];
  return {
    name: `chat ${request.model}`,
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": "openai",
      "gen_ai.request.model": request.model,
      "server.address": address,
      "server.port": port && Number(port),
      "gen_ai.usage.input_tokens": usage?.input,
      "gen_ai.usage.output_tokens": usage?.output,
      "gen_ai.usage.cache_read.input_tokens": usage?.cached,
      "gen_ai.response.finish_reasons": reply && [finishOf(reply)],
      "gen_ai.response.time_to_first_chunk":
        reply?.firstTokenMs === undefined ? undefined : { doubleValue: reply.firstTokenMs / 1000 },
      "gen_ai.output.messages": reply && JSON.stringify([outputOf(reply)]),
      "reins.cache_miss": cacheMiss,
    },
    error: errorOf(failure),
  };
}

const errorOf = (failure?: Failure): Described["error"] => failure && { type: failure.kind, message: failure.message };

const finishOf = ({ cut, calls }: Reply): string => cut ?? (calls.length > 0 ? "tool_call" : "stop");

const outputOf = (reply: Reply): object => ({
  role: "assistant",
  parts: [
    ...(reply.text ? [{ type: "text", content: reply.text }] : []),
    ...reply.calls.map((call) => ({ type: "tool_call", id: call.id, name: call.name, arguments: argumentsOf(call) })),
  ],
  finish_reason: finishOf(reply),
});

const nanoseconds = (ms: number): string => `${Math.round(ms)}000000`;

const encode = (attributes: Attributes): object[] =>
  Object.entries(attributes).flatMap(([key, value]) => (value === undefined ? [] : { key, value: typed(value) }));

function typed(value: Value): object {
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "number") return { intValue: String(Math.round(value)) };
  return Array.isArray(value) ? { arrayValue: { values: value.map(typed) } } : value;
}
