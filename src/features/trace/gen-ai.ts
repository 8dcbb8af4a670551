import type { Failure, Reply, ToolSpec } from "../../core/events/reply.ts";
import type { Event, EventOf } from "../../core/events.ts";
import { argumentsOf } from "../../views/calls.ts";
import type { RowOf } from "../../views/rows.ts";

/**
 * Provider names from the OpenTelemetry conventions. Any other endpoint is named after the API that nearly all
 * endpoints use.
 */
const PROVIDERS: [RegExp, string][] = [
  [/(^|\.)anthropic\.com$/, "anthropic"],
  [/(^|\.)deepseek\.com$/, "deepseek"],
  [/^generativelanguage\.googleapis\.com$/, "gcp.gemini"],
  [/aiplatform\.googleapis\.com$/, "gcp.vertex_ai"],
  [/\.openai\.azure\.(com|cn|us)$/, "azure.ai.openai"],
  [/\.ai\.azure\.com$/, "azure.ai.inference"],
  [/^bedrock.*\.(amazonaws\.com|api\.aws)$/, "aws.bedrock"],
  [/(^|\.)cohere\.(com|ai)$/, "cohere"],
  [/(^|\.)groq\.com$/, "groq"],
  [/(^|\.)mistral\.ai$/, "mistral_ai"],
  [/(^|\.)perplexity\.ai$/, "perplexity"],
  [/(^|\.)x\.ai$/, "x_ai"],
];

export function serverOf(host = ""): { address?: string; port?: number; provider: string } {
  const [, address = "", port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(host) ?? [];
  const provider = PROVIDERS.find(([pattern]) => pattern.test(address))?.[1] ?? "openai";
  return { address, port: port ? Number(port) : undefined, provider };
}

/** The state of the prompt after the requests so far. */
export class PromptState {
  tools: ToolSpec[] = [];
  system = "";
  compacted = false;

  /** Updates the state from the events of a request. Returns true if the system prompt or the tools have changed. */
  follow(sent: Event[]): boolean {
    this.compacted ||= sent.some(({ type }) => type === "compaction");
    const setup = sent.findLast((event): event is EventOf<"setup"> => event.type === "setup");
    if (!setup) return false;
    this.system = setup.system;
    this.tools = setup.tools;
    return true;
  }
}

export const textParts = (content = ""): object[] => (content ? [{ type: "text", content }] : []);

export function finishOf({ reply, failure }: Pick<RowOf<"model">, "reply" | "failure">): string | undefined {
  if (!reply) return failure && finishAfter(failure);
  return reply.cut ?? (reply.calls.length > 0 ? "tool_call" : "stop");
}

const finishAfter = ({ kind }: Failure): string => (kind === "moderation" ? "content_filter" : "error");

export const outputOf = (reply: Reply, finish: string | undefined): object => ({
  role: "assistant",
  parts: [
    ...textParts(reply.text),
    ...reply.calls.map((call) => ({ type: "tool_call", id: call.id, name: call.name, arguments: argumentsOf(call) })),
  ],
  finish_reason: finish,
});
