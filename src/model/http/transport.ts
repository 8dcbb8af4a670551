import type { Agent as HttpAgent } from "node:http";
import OpenAI, { type APIError, type ClientOptions } from "openai";
import { type Endpoint, hintsFor } from "../endpoint.ts";
import { EndpointError } from "../errors.ts";
import type { Wire } from "../wires/wire.ts";
import { MAX_TIMER_MS } from "./exchange.ts";
import { agentFor } from "./proxy.ts";
import { type Incoming, type Outgoing, send } from "./send.ts";

class Sdk extends OpenAI {
  /** Builds no headers, because `createSdk` sets them all. */
  override async buildRequest({
    method,
    path,
    query,
    body,
    signal,
  }: Parameters<OpenAI["buildRequest"]>[0]): ReturnType<OpenAI["buildRequest"]> {
    const url = this.buildURL(path, query as Record<string, unknown> | undefined);
    const json = body === undefined ? undefined : withoutLoneSurrogates(JSON.stringify(body));
    return { url, req: { method, signal, body: json, headers: undefined as never }, timeout: MAX_TIMER_MS };
  }

  /** Keeps the whole error body. The SDK's own errors drop any body that lacks an `error` key. */
  protected override makeStatusError(
    status: number,
    json: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new EndpointError(text ?? JSON.stringify(json ?? ""), { status, headers }) as unknown as APIError;
  }
}

/** The SDK, with no retries or timeout of its own, and none of the `OPENAI_*` variables that it would read. */
export function createSdk(endpoint: Endpoint, baseUrl: string, wire: Wire): OpenAI {
  const url = new URL(baseUrl);
  const { apiKey } = endpoint;
  const { keyHeader, noBearer } = hintsFor(endpoint);
  const keyHeaders = [wire.keyHeader, keyHeader].flatMap((name) => (name && apiKey ? [[name, apiKey]] : []));
  const headers = {
    "content-type": "application/json",
    "user-agent": "reins",
    accept: "*/*",
    "accept-encoding": "gzip, br",
    ...wire.headers,
    ...(apiKey && !(noBearer && wire.keyHeader) && { authorization: `Bearer ${apiKey}` }),
    ...Object.fromEntries(keyHeaders),
    ...Object.fromEntries(Object.entries(endpoint.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value])),
  };
  let agent: Promise<HttpAgent> | undefined;
  const fetch = async (target: string, { method, body, signal }: Outgoing): Promise<Incoming> => {
    agent ??= agentFor(url);
    return send(target, { method, body, signal, headers, agent: await agent });
  };
  return new Sdk({
    baseURL: url.origin + url.pathname,
    defaultQuery: Object.fromEntries(url.searchParams),
    apiKey: "set in the headers above",
    maxRetries: 0,
    logLevel: "off",
    fetch: fetch as unknown as ClientOptions["fetch"],
  });
}

/**
 * Replaces lone surrogates, such as half an emoji, because strict parsers reject them. `JSON.stringify` escapes only
 * lone surrogates.
 */
function withoutLoneSurrogates(json: string): string {
  if (!json.includes("\\ud")) return json;
  return json.replace(/(\\\\)|\\ud[89a-f][\da-f]{2}/g, (_, backslash?: string) => backslash ?? "\ufffd");
}
