import { Readable } from "node:stream";
import nodeFetch, { type RequestInit as NodeRequestInit } from "node-fetch";
import { agentFor, proxyFor } from "./proxy.ts";

const WITHOUT_BODY = [204, 205, 304];

/**
 * The standard `fetch`, but through the user's proxy if there is one. Node's own `fetch` ignores the proxy variables.
 */
export async function proxiedFetch(target: string | URL, init: RequestInit = {}): Promise<Response> {
  const url = new URL(target);
  if (!proxyFor(url)) return fetch(url, init);
  const agent = await agentFor(url);
  const options = { ...init, headers: [...new Headers(init.headers)], agent } as NodeRequestInit;
  const { body, status, statusText, headers } = await nodeFetch(url, options);
  // Destroy the agent when the response closes, because it was created for this request only.
  body?.once("close", () => agent.destroy());
  const stream = WITHOUT_BODY.includes(status) ? null : (Readable.toWeb(body as Readable) as ReadableStream);
  if (!stream) body?.resume();
  return new Response(stream, { status, statusText, headers: [...headers] });
}
