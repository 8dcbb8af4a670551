import { hash } from "node:crypto";
import type { Row } from "./rows.ts";
import { byTurn } from "./rows.ts";
import type { Trace } from "./trace.ts";

type Attributes = Record<string, string | number | undefined>;
type Described = { name: string; attributes: Attributes; error?: string };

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
      attributes: encode({ "gen_ai.conversation.id": conversation, ...attributes, "error.type": error }),
      status: error ? { code: STATUS_ERROR, message: error } : {},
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
  const end = group.find((row) => row.kind === "end");
  return {
    name: "invoke_agent reins",
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": "openai",
      "gen_ai.agent.name": "reins",
      "gen_ai.input.messages": messages("user", group.find((row) => row.kind === "turn")?.message.text),
      "reins.ended": end?.event.reason,
    },
    error: end?.event.reason === "error" ? end.event.failure.kind : undefined,
  };
}

function describe(row: Row): Described | undefined {
  switch (row.kind) {
    case "model":
      return {
        name: `chat ${row.request.model}`,
        attributes: {
          "gen_ai.operation.name": "chat",
          "gen_ai.provider.name": "openai",
          "gen_ai.request.model": row.request.model,
          "server.address": row.request.host.replace(/:\d+$/, ""),
          "gen_ai.usage.input_tokens": row.usage?.input,
          "gen_ai.usage.output_tokens": row.usage?.output,
          "gen_ai.usage.cache_read.input_tokens": row.usage?.cached,
          "gen_ai.output.messages": messages(
            "assistant",
            row.reply?.text,
            row.reply?.calls.length ? "tool_call" : "stop",
          ),
          "reins.first_token_ms": row.reply?.firstTokenMs,
          "reins.cache_miss": row.cacheMiss,
          "reins.error": row.failure?.message,
        },
        error: row.failure?.kind,
      };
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
        error: row.status === "failed" ? "failed" : undefined,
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

const messages = (role: string, content?: string, finish_reason?: string): string | undefined =>
  content ? JSON.stringify([{ role, parts: [{ type: "text", content }], finish_reason }]) : undefined;

const nanoseconds = (ms: number): string => `${Math.round(ms)}000000`;

const encode = (attributes: Attributes): object[] =>
  Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined
      ? []
      : { key, value: typeof value === "string" ? { stringValue: value } : { intValue: String(Math.round(value)) } },
  );
