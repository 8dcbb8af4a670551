import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { Log } from "../../src/core/log.ts";
import { request } from "../../src/core/request.ts";
import { RemoteModel } from "../../src/model/remote-model.ts";
import { KEY, MODEL, serve } from "../support/endpoint.ts";

export const TOOL_NAMES = ["read", "read_file", "write_file", "ls"];
const tools = TOOL_NAMES.map((name) => ({ name, description: name, parameters: { type: "object", properties: {} } }));

export const user = (text, more = {}) => ({ role: "user", text, ...more });
export const said = (reply) => ({ role: "assistant", text: "", calls: [], usage: {}, ...reply });
export const result = (call, text = "fine") => ({ role: "tool", call, text });
export const used = (id, more = {}) => [said({ calls: [{ id, name: "ls", arguments: "{}" }], ...more }), result(id)];
/** The history after `reply`, with its calls answered. */
export const after = (reply) => [
  user("Hello"),
  said(reply),
  ...(reply.calls.length > 0 ? reply.calls.map(({ id }) => result(id)) : [user("Go on")]),
];

export const event = (payload) => `data: ${typeof payload === "string" ? payload : JSON.stringify(payload)}\n\n`;
export const chunk = (delta, finish = null) => ({ choices: [{ index: 0, delta, finish_reason: finish }] });
export const STOP = chunk({}, "stop");
export const bytes = (body, type = "text/event-stream") => ({ status: 200, headers: { "content-type": type }, body });
export const events = (...payloads) => bytes(payloads.map(event).join(""));
export const deltas = (...list) => events(...list.map((delta) => chunk(delta)), STOP, "[DONE]");
/** Sends the payloads and leaves the connection open. */
export const hanging = (...payloads) => ({ raw: (response) => response.write(payloads.map(event).join("")) });

/** A model and the ways to ask it: `attempt` tries once, `ask` retries as a turn does. */
export function connect(baseUrl, settings = {}, memory = undefined) {
  const endpoint = { baseUrl, apiKey: KEY, model: MODEL, idleTimeoutMs: 30_000, maxRetries: 4, ...settings };
  const model = new RemoteModel(endpoint, memory);
  const stop = new AbortController();
  const log = new Log();
  const retries = [];
  const notices = [];
  const shown = [];
  log.events.listen((each) => each.type === "notice" && notices.push(each));
  log.events.listen((each) => each.type === "retry" && retries.push(each));
  log.deltas.listen((delta) => shown.push(delta));
  const prompt = (messages = [user("Hello")]) => ({ system: "Be brief.", tools, messages });
  const attempt = (messages) =>
    model.complete(prompt(messages), stop.signal, {
      onDelta: (delta) => log.deltas.emit(delta),
      onNotice: (notice) => log.append({ type: "notice", ...notice }),
    });
  return {
    model,
    log,
    stop,
    retries,
    notices,
    attempt,
    ask: (messages) => request(model, prompt(messages), { tokens: 0 }, log, stop.signal),
    refusal: (messages) =>
      attempt(messages).then(
        (reply) => ({ reply }),
        (error) => error,
      ),
    shown: (type) => shown.flatMap((delta) => (delta.type === type ? delta.text : [])).join(""),
  };
}

export async function start(script, settings = {}, memory = undefined) {
  const server = await serve(script);
  return { server, ...connect(server.url, settings, memory) };
}

/** Keeps lessons as JSON, as a file would. */
export function newMemory() {
  const kept = new Map();
  return {
    recall: (key) => JSON.parse(kept.get(key) ?? "{}"),
    keep: (key, quirks) => kept.set(key, JSON.stringify(quirks)),
    all: () => [...kept.values()].map((json) => JSON.parse(json)),
  };
}

/** A plain loopback server, for behaviour that the scripted endpoint cannot simulate. */
export async function listen(handler) {
  const seen = [];
  const server = createServer(async (incoming, response) => {
    await incoming.toArray();
    seen.push(incoming);
    handler(incoming, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return { server, seen, host, origin: `http://${host}` };
}

export const HELLO = deltas({ content: "Hi" }).body;
