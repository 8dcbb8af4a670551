import type {} from "../core/events.ts";
import type { JsonObject } from "../util/text.ts";

export const APIS = ["chat", "responses", "messages"] as const;
export type Api = (typeof APIS)[number];

/** Everything needed to talk to one model. */
export interface Endpoint {
  baseUrl: string;
  apiKey?: string;
  model: string;
  api?: Api;
  headers?: Record<string, string>;
  /** Merged into every request body. */
  body?: JsonObject;
  reasoningEffort?: string;
  temperature?: number;
  maxOutputTokens?: number;
  /** Absent unless the user has set it. */
  idleTimeoutMs?: number;
  maxRetries: number;
  /** For gateways that end a stream with neither a finish reason nor `[DONE]`. */
  acceptUnfinished?: boolean;
  /** The user has switched tools off, for a model that cannot call them. */
  chatOnly?: boolean;
}

interface Hint {
  host?: RegExp;
  path?: RegExp;
  model?: RegExp;
  /** The API to try first. */
  api?: Api;
  /** Body fields for a request that offers tools. */
  withTools?: { tool_stream: true };
  cacheMarkers?: true;
  cacheKey?: true;
  eagerInput?: true;
  /** On Chat Completions, nothing shows that the model is thinking. */
  thinksUnseen?: true;
  /** `thinking.type` switches thinking on and off. */
  thinkingSwitch?: true;
  keepsThinking?: true;
  noEffortNone?: true;
  keyHeader?: string;
  noBearer?: true;
}

/** An Azure deployment's own path, which serves Chat Completions alone. */
export const DEPLOYMENT_PATH = /(?<=\/openai)\/deployments\/([^/]+)\/?$/;

/** The only knowledge of particular providers: what no refusal could teach. */
const HINTS: Hint[] = [
  // Without this, tool arguments come in one piece after a silence long enough to reset the connection.
  { host: /(^|\.)(z\.ai|bigmodel\.cn)$/, withTools: { tool_stream: true } },
  // These cache a prompt only where it is marked.
  { model: /claude/i, cacheMarkers: true },
  // So do Alibaba's models on OpenRouter, whose ids are in lower case.
  { model: /^qwen\//, cacheMarkers: true },
  // Claude holds a long argument back unless it is told otherwise, and thinks without being asked.
  { host: /^api\.anthropic\.com$/, model: /claude/i, eagerInput: true, thinksUnseen: true },
  // A gateway may read the switch or the effort, so it gets both. The makers' own APIs have no effort "none".
  { model: /^(deepseek-(v\d|chat|reasoner|flash|pro)|glm-\d)[^:]*$/i, thinkingSwitch: true },
  { host: /(^|\.)(deepseek\.com|z\.ai|bigmodel\.cn)$/, thinkingSwitch: true, noEffortNone: true },
  // GLM otherwise drops earlier reasoning, which changes the prompt and loses the cache.
  { host: /(^|\.)(z\.ai|bigmodel\.cn)$/, model: /^glm-\d[^:]*$/i, keepsThinking: true },
  // These route a request to the machine that holds its cache, if it says whose it is.
  { host: /^api\.(openai\.com|moonshot\.(cn|ai))$/, model: /^(openai\/)?(gpt-\d|o\d)/i, cacheKey: true },
  { host: /\.azure\.(com|cn|us)$/, path: DEPLOYMENT_PATH, keyHeader: "api-key" },
  // A bearer token means a login there, and not a key.
  { host: /^api\.anthropic\.com$/, api: "messages", noBearer: true },
  { path: /\/anthropic(\/v1)?\/?$/, api: "messages" },
];

export function hintsFor({ baseUrl, model }: Pick<Endpoint, "baseUrl" | "model">): Hint {
  const { hostname, pathname } = new URL(baseUrl);
  const fits = (hint: Hint): unknown =>
    hint.host?.test(hostname) || hint.path?.test(pathname) || hint.model?.test(model);
  return Object.assign({}, ...HINTS.filter(fits));
}

export const isLoopback = ({ hostname }: URL): boolean =>
  /^((.+\.)?localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/.test(hostname);

/** On this machine or its own network, and so probably a server that the user runs. */
export const isNearby = (url: URL): boolean =>
  isLoopback(url) ||
  /^(10\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}$|^[\w-]+$|\.(local|lan|internal)$/.test(url.hostname);

const USUAL_IDLE_MS = 300_000;
/** Five tokens a second, which is a large model on a few cores. */
const READING_MS_PER_TOKEN = 200;

export interface Timeouts {
  firstMs: number;
  idleMs: number;
}

/** A local server says nothing while it reads the prompt, which can take far longer than any later pause. */
export function timeoutsFor({ baseUrl, idleTimeoutMs }: Endpoint, promptTokens: number): Timeouts {
  const idleMs = idleTimeoutMs ?? USUAL_IDLE_MS;
  const readsSlowly = idleTimeoutMs === undefined && isNearby(new URL(baseUrl));
  return { idleMs, firstMs: readsSlowly ? idleMs + promptTokens * READING_MS_PER_TOKEN : idleMs };
}
