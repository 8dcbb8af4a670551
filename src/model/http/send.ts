import type { Agent, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { pipeline, type Readable } from "node:stream";

export interface Outgoing {
  method: string;
  headers: OutgoingHttpHeaders;
  body?: string;
  agent: Agent;
  signal: AbortSignal;
}

/** The parts of a `fetch` response that the SDK and Reins read. */
export interface Incoming {
  ok: boolean;
  status: number;
  headers: Map<string, string>;
  body: Readable;
  text(): Promise<string>;
}

const STALE_SOCKET_MS = 500;
const MAX_REFUSAL_BYTES = 4 * 2 ** 20;

/**
 * Sends one request. It follows no redirect, because that could take the key to another host. It stands in for `fetch`,
 * which is slow to load in both Node's version and node-fetch's, and adds work to every step.
 */
export function send(url: string, outgoing: Outgoing): Promise<Incoming> {
  const { body, signal, ...options } = outgoing;
  const http: typeof import("node:http") = url.startsWith("https:") ? require("node:https") : require("node:http");
  const sentAt = performance.now();
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let isAnswered = false;
    const request = http.request(url, options, (response) => {
      isAnswered = true;
      resolve(describe(response));
    });
    signal.addEventListener("abort", () => request.destroy(signal.reason));
    request.on("error", (error: NodeJS.ErrnoException) => {
      // The server closed an idle connection just as it was reused. That is not an endpoint failure, so send again.
      const isStale =
        request.reusedSocket && error.code === "ECONNRESET" && performance.now() - sentAt < STALE_SOCKET_MS;
      if (isStale && !isAnswered) resolve(send(url, outgoing));
      else reject(error);
    });
    request.end(body);
  });
}

function describe(response: IncomingMessage): Incoming {
  const status = response.statusCode ?? 0;
  const headers = new Map(Object.entries(response.headers).map(([name, value]) => [name, String(value)]));
  const body = decompress(response);
  return { ok: status >= 200 && status < 300, status, headers, body, text: () => readRefusal(body) };
}

function decompress(response: IncomingMessage): Readable {
  const encoding = response.headers["content-encoding"]?.toLowerCase() ?? "";
  if (!["gzip", "x-gzip", "deflate", "br"].includes(encoding)) return response;
  const zlib: typeof import("node:zlib") = require("node:zlib");
  // Accept compressed data that lacks its trailer, as browsers do. A reply that was cut short is detected by its content.
  const decoder =
    encoding === "br" ? zlib.createBrotliDecompress() : zlib.createUnzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH });
  // The callback can ignore errors, because the decoder passes them to its reader.
  return pipeline(response, decoder, () => {});
}

/** Reads an error's body, or the start of a very large one. */
async function readRefusal(body: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_REFUSAL_BYTES) break;
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
