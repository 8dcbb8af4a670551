// A scripted model on loopback. It keeps no requests, so that thousands of steps cost it nothing.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

export const DONE = { text: "All done." };
export const call = (name, args) => ({ call: { name, arguments: JSON.stringify(args) } });
export const shell = (command) => call("run_command", { command });
export const chunk = (delta, reason) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason: reason }] })}\n\n`;

/**
 * `script(step, messages)` answers each request with `{ text }`, `{ call }`, `{ pieces, gapMs }` or `{ raw(response) }`.
 * Steps count from 0. A request for a summary is answered here and is no step.
 * `askedAt` and `answeredAt` hold each step's times, so that the endpoint's own work can be left out of a figure.
 */
export async function serve(script) {
  const endpoint = { steps: 0, summaries: 0, refusals: [], askedAt: [], answeredAt: [] };
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    const parts = await request.toArray().catch(() => undefined);
    if (!parts) return;
    const askedAt = performance.now();
    const { messages, tools } = JSON.parse(Buffer.concat(parts));
    const flaw = flawIn(messages);
    if (flaw) {
      endpoint.refusals.push(flaw);
      return response.writeHead(400).end(JSON.stringify({ error: { message: flaw } }));
    }
    if (!tools) return send({ text: `Notes, part ${++endpoint.summaries}.` }, response);
    const step = endpoint.steps++;
    endpoint.askedAt[step] = askedAt;
    const answer = await script(step, messages);
    endpoint.answeredAt[step] = performance.now();
    await send(answer, response, `call_${step}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(endpoint, {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    close: () => server.close().closeAllConnections(),
  });
}

/** Why a strict provider would refuse these messages, if it would. */
function flawIn(messages) {
  let open = [];
  for (const { role, content, tool_calls: calls = [], tool_call_id: id } of messages) {
    if (role === "tool" && open.shift() !== id) return `The result ${id} answers no call.`;
    if (role === "tool") continue;
    if (open.length > 0) break;
    if (!content?.length && calls.length === 0) return "A message is empty.";
    open = calls.map((each) => each.id);
  }
  if (open.length > 0) return `The call ${open[0]} has no result.`;
  return messages.at(-1).role === "assistant" ? "The last message is the model's own." : undefined;
}

async function send({ text, pieces = text ? [text] : [], gapMs, call, raw }, response, id) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  if (raw) return raw(response);
  for (const content of pieces) {
    response.write(chunk({ content }));
    if (gapMs) await sleep(gapMs);
  }
  const delta = call ? { tool_calls: [{ index: 0, id, type: "function", function: call }] } : {};
  response.end(`${chunk(delta, call ? "tool_calls" : "stop")}data: [DONE]\n\n`);
}
