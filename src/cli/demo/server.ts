import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readBody } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { estimateTokens, isObject, tryJson } from "../../util/text.ts";

export interface SentMessage {
  role: string;
  content: string | null;
  tool_calls?: { function: { name: string } }[];
}

export type ScriptedCall = [name: string, args: object];

export interface ScriptedReply {
  reasoning?: string;
  text: string;
  calls?: ScriptedCall[];
}

/** Delays that make the demo's replies appear at about the speed of a fast model. */
const PACE_MS = { first: 450, text: 35, arguments: 12 };

/** Serves the demo's scripted replies over HTTP, so that they pass through the same code as a real model's replies. */
export async function serveScript(
  script: (messages: SentMessage[]) => ScriptedReply,
  paced: boolean,
): Promise<{ url: string; close(): void }> {
  const server = createServer(async (request, response) => {
    const raw = await readBody(request).catch(() => "");
    const body = tryJson(raw);
    if (!isObject(body) || !Array.isArray(body.messages)) return response.writeHead(404).end();
    return stream(script(body.messages), estimateTokens(raw), response, paced);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, close: () => server.close() };
}

async function stream(
  reply: ScriptedReply,
  promptTokens: number,
  response: ServerResponse,
  paced: boolean,
): Promise<void> {
  const { reasoning = "", text, calls = [] } = reply;
  const pieces = (whole: string): string[] => whole.match(/[\0-\x7f]{1,4}|[^\0-\x7f]/gu) ?? [];
  const write = (chunk: object): unknown => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  const send = async (delta: object, ms: number): Promise<void> => {
    if (paced) await sleep(ms);
    write({ choices: [{ index: 0, delta }] });
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  await send({ role: "assistant" }, PACE_MS.first);
  for (const piece of pieces(reasoning)) await send({ reasoning_content: piece }, PACE_MS.text);
  for (const piece of pieces(text)) await send({ content: piece }, PACE_MS.text);
  for (const [index, [name, args]] of calls.entries()) {
    await send(
      {
        tool_calls: [
          { index, id: `call_${randomUUID().slice(0, 8)}`, type: "function", function: { name, arguments: "" } },
        ],
      },
      PACE_MS.text,
    );
    for (const piece of pieces(JSON.stringify(args)))
      await send({ tool_calls: [{ index, function: { arguments: piece } }] }, PACE_MS.arguments);
  }
  const usage = { prompt_tokens: promptTokens, completion_tokens: estimateTokens(JSON.stringify(reply)) };
  write({ choices: [{ index: 0, delta: {}, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }], usage });
  response.end("data: [DONE]\n\n");
}
