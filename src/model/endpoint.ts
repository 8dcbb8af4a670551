import type { JsonObject } from "../core/events.ts";

/** Everything needed to talk to one model. */
export interface Endpoint {
  baseUrl: string;
  apiKey?: string;
  model: string;
  api?: "chat" | "responses";
  headers?: Record<string, string>;
  /** Merged into every request body. */
  body?: JsonObject;
  reasoningEffort?: string;
  temperature?: number;
  maxOutputTokens?: number;
  idleTimeoutMs: number;
  maxRetries: number;
  /** For gateways that end a stream with neither a finish reason nor `[DONE]`. */
  acceptUnfinished?: boolean;
}

interface Hint {
  host?: RegExp;
  model?: RegExp;
  /** Body fields for a request that offers tools. */
  withTools?: JsonObject;
  cacheMarkers?: true;
  keyHeader?: string;
}

/** The only knowledge of particular providers: what no refusal could teach. */
const HINTS: Hint[] = [
  // Without this, tool arguments come in one piece after a silence long enough to reset the connection.
  { host: /(^|\.)(z\.ai|bigmodel\.cn)$/, withTools: { tool_stream: true } },
  // These cache a prompt only where it is marked.
  { model: /claude/i, cacheMarkers: true },
  { host: /\.azure\.(com|cn|us)$/, keyHeader: "api-key" },
];

export function hintsFor({ baseUrl, model }: Pick<Endpoint, "baseUrl" | "model">): Hint {
  const { hostname } = new URL(baseUrl);
  return Object.assign({}, ...HINTS.filter((hint) => hint.host?.test(hostname) || hint.model?.test(model)));
}

/** The same URL with `/v1` added or removed. It is shown and stored, so it leaves out the query, which may be secret. */
export function siblingUrl(baseUrl: string): string {
  const url = new URL(baseUrl);
  const path = url.pathname.replace(/\/$/, "");
  return url.origin + (path.endsWith("/v1") ? path.slice(0, -3) : `${path}/v1`);
}
