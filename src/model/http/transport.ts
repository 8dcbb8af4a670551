import type { Agent as HttpAgent } from "node:http";
import fetch, { type RequestInit } from "node-fetch";
import OpenAI, { type APIError, type ClientOptions } from "openai";
import { type Endpoint, hintsFor } from "../endpoint.ts";
import { EndpointError } from "../errors.ts";
import type { Wire } from "../wires/wire.ts";
import { MAX_TIMER_MS } from "./exchange.ts";
import { agentFor } from "./proxy.ts";

class Sdk extends OpenAI {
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

const STALE_SOCKET_MS = 500;
const MAX_REFUSAL_BYTES = 4 * 2 ** 20;

/** The SDK, with no retries or timeout of its own, and none of the `OPENAI_*` variables that it would read. */
export function createSdk(endpoint: Endpoint, baseUrl: string, wire: Wire): OpenAI {
  const url = new URL(baseUrl);
  const { apiKey } = endpoint;
  const { keyHeader, noBearer } = hintsFor(endpoint);
  const keyHeaders = [wire.keyHeader, keyHeader].flatMap((name) => (name && apiKey ? [[name, apiKey]] : []));
  const headers = {
    "content-type": "application/json",
    "user-agent": "reins",
    ...wire.headers,
    ...(apiKey && !(noBearer && wire.keyHeader) && { authorization: `Bearer ${apiKey}` }),
    ...Object.fromEntries(keyHeaders),
    ...Object.fromEntries(Object.entries(endpoint.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value])),
  };
  let agent: Promise<HttpAgent> | undefined;
  // Uses node-fetch rather than Node's own fetch, whose WebAssembly parser costs 40 MB and delays exit on Node 20.
  const send = async (target: string, init: RequestInit): Promise<unknown> => {
    agent ??= agentFor(url);
    const body = typeof init.body === "string" ? withoutLoneSurrogates(init.body) : undefined;
    const through = await agent;
    const reusable = Object.keys(through.freeSockets).length > 0;
    // Do not follow redirects automatically, because a redirect could send the key to another host.
    const options = {
      ...init,
      body,
      headers,
      agent: through,
      redirect: "manual",
      size: MAX_REFUSAL_BYTES,
    } as const;
    const sentAt = performance.now();
    return fetch(target, options).catch((error: NodeJS.ErrnoException) => {
      // The server closed an idle connection just as it was reused. That is not an endpoint failure, so send again.
      const stale = reusable && error.code === "ECONNRESET" && performance.now() - sentAt < STALE_SOCKET_MS;
      if (stale) return fetch(target, options);
      throw error;
    });
  };
  return new Sdk({
    baseURL: url.origin + url.pathname,
    defaultQuery: Object.fromEntries(url.searchParams),
    apiKey: "set in the headers above",
    maxRetries: 0,
    timeout: MAX_TIMER_MS,
    logLevel: "off",
    fetch: send as unknown as ClientOptions["fetch"],
  });
}

/**
 * Replaces lone surrogates, such as half an emoji, because strict parsers reject them. `JSON.stringify` escapes only
 * lone surrogates.
 */
const withoutLoneSurrogates = (json: string): string =>
  json.replace(/(\\\\)|\\ud[89a-f][\da-f]{2}/g, (_, backslash?: string) => backslash ?? "\ufffd");
