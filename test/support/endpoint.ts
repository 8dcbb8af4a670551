import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

export const KEY = "sk-test-4f9b2c7d81e6a035";
export const MODEL = "test-model";
export const DONE = { text: "All done." };

export const call = (name, args) => ({ calls: [{ name, args }] });
export const shell = (command, more = {}) => call("run_command", { command, ...more });
export const refuse = (status, message, headers = {}) => ({ status, headers, body: { error: { message } } });

/**
 * A loopback endpoint that answers from `script`: a list of answers, or a function of the request's body and number.
 * An answer is `{ text, reasoning, calls, usage, finish, gapMs, stall }`, `{ status, headers, body }`, or
 * `{ raw(response) }`. Like a strict provider, it refuses a history whose calls and results do not pair up.
 */
export async function serve(script, { prefix = "/v1", key = KEY, models = [MODEL, "test-small"], facts = {} } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = Buffer.concat(await request.toArray()).toString();
    const { pathname } = new URL(request.url, "http://localhost");
    if (!pathname.startsWith(`${prefix}/`)) return send(response, refuse(404, "Not found"));
    if (key && request.headers.authorization !== `Bearer ${key}`) return send(response, refuse(401, "Invalid API key"));
    if (pathname === `${prefix}/models`)
      return send(response, { status: 200, body: { data: models.map((id) => ({ id, ...facts })) } });
    if (![`${prefix}/chat/completions`, `${prefix}/responses`, `${prefix}/messages`].includes(pathname))
      return send(response, refuse(404, "Not found"));
    const body = JSON.parse(raw);
    const number = requests.push({ body, raw, url: request.url, headers: request.headers }) - 1;
    const flaw = pathname.endsWith("/completions") && flawIn(body.messages);
    const next = () => (typeof script === "function" ? script(body, number) : script[number]);
    const answer = flaw ? refuse(400, flaw) : await next();
    await send(response, answer ?? refuse(400, "The script has ended."), number);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    origin,
    url: origin + prefix,
    requests,
    get last() {
      return requests.at(-1);
    },
    /** The tool results in the newest request. */
    get results() {
      return this.last.body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    },
  };
}

/** Why a strict provider would refuse these messages, if it would. */
function flawIn(messages) {
  let open = [];
  for (const { role, content, tool_calls: calls = [], tool_call_id: id } of messages) {
    if (role === "tool" && open.shift() !== id) return `The result ${id} answers no call.`;
    if (role === "tool") continue;
    if (open.length > 0) return `The call ${open[0]} has no result.`;
    if (!content?.length && calls.length === 0) return "A message is empty.";
    open = calls.map((each) => each.id);
  }
  if (open.length > 0) return `The call ${open[0]} has no result.`;
  return messages.at(-1).role === "assistant" ? "The last message is the model's own." : undefined;
}

const pieces = (text = "") => text.match(/[\s\S]{1,12}/gu) ?? [];

async function send(response, answer, number = 0) {
  if (answer.raw) return answer.raw(response);
  if (answer.status) {
    response.writeHead(answer.status, { "content-type": "application/json", ...answer.headers });
    return response.end(typeof answer.body === "string" ? answer.body : JSON.stringify(answer.body));
  }
  const {
    text,
    reasoning,
    calls = [],
    usage,
    finish = calls.length > 0 ? "tool_calls" : "stop",
    gapMs,
    stall,
  } = answer;
  const deltas = [
    ...pieces(reasoning).map((piece) => ({ reasoning_content: piece })),
    ...pieces(text).map((content) => ({ content })),
    ...calls.flatMap(({ name, args }, index) => [
      { tool_calls: [{ index, id: `call_${number}_${index}`, type: "function", function: { name, arguments: "" } }] },
      ...pieces(typeof args === "string" ? args : JSON.stringify(args)).map((piece) => ({
        tool_calls: [{ index, function: { arguments: piece } }],
      })),
    ]),
  ];
  const write = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const delta of deltas) {
    write({ choices: [{ index: 0, delta }] });
    if (gapMs) await sleep(gapMs);
  }
  if (stall) return;
  write({ choices: [{ index: 0, delta: {}, finish_reason: finish }], usage });
  response.end("data: [DONE]\n\n");
}
