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
  /** Extra fields that are merged into every request body. */
  body?: JsonObject;
  reasoningEffort?: string;
  temperature?: number;
  maxOutputTokens?: number;
  /** How long the endpoint may stay silent before a request fails. Absent unless the user has set it. */
  idleTimeoutMs?: number;
  maxRetries: number;
  /** Accept a reply from a gateway that ends its stream with neither a finish reason nor `[DONE]`. */
  acceptUnfinished?: boolean;
  /** The user has switched tools off, for a model that cannot call them. */
  chatOnly?: boolean;
  /** Whether to treat the model as a small one. Absent unless the user has set it. */
  small?: boolean;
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
  /** On Chat Completions, the stream shows no output while the model is thinking. */
  thinksUnseen?: true;
  /** The model has a `thinking.type` field that switches thinking on and off. */
  thinkingSwitch?: true;
  keepsThinking?: true;
  noEffortNone?: true;
  keyHeader?: string;
  noBearer?: true;
}

/** Matches the URL path of one Azure deployment. Such a path serves only Chat Completions. */
export const DEPLOYMENT_PATH = /(?<=\/openai)\/deployments\/([^/]+)\/?$/;

/** The only provider-specific settings. They cover what Reins cannot learn from an endpoint's error messages. */
const HINTS: Hint[] = [
  // Without `tool_stream`, these hosts send tool arguments in one piece, after a silence so long that the connection is
  // reset.
  { host: /(^|\.)(z\.ai|bigmodel\.cn)$/, withTools: { tool_stream: true } },
  // These models cache a prompt only if it has cache markers.
  { model: /claude/i, cacheMarkers: true },
  // Alibaba's models on OpenRouter, whose ids are in lower case, also need cache markers.
  { model: /^qwen\//, cacheMarkers: true },
  // Claude buffers long tool arguments unless told otherwise, and thinks by default.
  { host: /^api\.anthropic\.com$/, model: /claude/i, eagerInput: true, thinksUnseen: true },
  // A gateway may read either the thinking switch or the effort, so it gets both. The vendors' own APIs have no effort
  // "none".
  { model: /^(deepseek-(v\d|chat|reasoner|flash|pro)|glm-\d)[^:]*$/i, thinkingSwitch: true },
  { host: /(^|\.)(deepseek\.com|z\.ai|bigmodel\.cn)$/, thinkingSwitch: true, noEffortNone: true },
  // GLM otherwise drops earlier reasoning, which changes the prompt and loses the cache.
  { host: /(^|\.)(z\.ai|bigmodel\.cn)$/, model: /^glm-\d[^:]*$/i, keepsThinking: true },
  // With a cache key, these providers route a request to the machine that holds its cache.
  { host: /^api\.(openai\.com|moonshot\.(cn|ai))$/, model: /^(openai\/)?(gpt-\d|o\d)/i, cacheKey: true },
  { host: /\.azure\.(com|cn|us)$/, path: DEPLOYMENT_PATH, keyHeader: "api-key" },
  // This API treats a bearer token as a user login, and not as an API key.
  { host: /^api\.anthropic\.com$/, api: "messages", noBearer: true },
  { path: /\/anthropic(\/v1)?\/?$/, api: "messages" },
];

/** Each request needs the hints several times. */
const knownHints = new Map<string, Hint>();

export function hintsFor({ baseUrl, model }: Pick<Endpoint, "baseUrl" | "model">): Readonly<Hint> {
  const key = `${baseUrl} ${model}`;
  const hints = knownHints.get(key) ?? findHints(baseUrl, model);
  knownHints.set(key, hints);
  return hints;
}

function findHints(baseUrl: string, model: string): Hint {
  const { hostname, pathname } = new URL(baseUrl);
  const fits = (hint: Hint): unknown =>
    hint.host?.test(hostname) || hint.path?.test(pathname) || hint.model?.test(model);
  return Object.assign({}, ...HINTS.filter(fits));
}

export const isLoopback = ({ hostname }: URL): boolean =>
  /^((.+\.)?localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/.test(hostname);

/** Whether the host is on this machine or the local network, and so is probably a server that the user runs. */
export const isNearby = (url: URL): boolean =>
  isLoopback(url) ||
  /^(10\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}$|^[\w-]+$|\.(local|lan|internal)$/.test(url.hostname);

const USUAL_IDLE_MS = 300_000;
/** The assumed time that a slow local server needs for each prompt token, as with a large model on a few CPU cores. */
const READING_MS_PER_TOKEN = 200;

export interface Timeouts {
  firstMs: number;
  idleMs: number;
}

/** A local server sends nothing while it processes the prompt, which can take much longer than any later pause. */
export function timeoutsFor({ baseUrl, idleTimeoutMs }: Endpoint, promptTokens: number): Timeouts {
  const idleMs = idleTimeoutMs ?? USUAL_IDLE_MS;
  const readsSlowly = idleTimeoutMs === undefined && isNearby(new URL(baseUrl));
  return { idleMs, firstMs: readsSlowly ? idleMs + promptTokens * READING_MS_PER_TOKEN : idleMs };
}
