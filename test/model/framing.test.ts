import { once } from "node:events";
import { setTimeout as sleep, setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { DONE } from "../support/endpoint.ts";
import { bytes, chunk, deltas, event, events, HELLO, hanging, STOP, start } from "./support.ts";

const HI = chunk({ content: "Hi" });
const WHOLE = JSON.stringify({ choices: [{ message: { content: "Hi" }, finish_reason: "stop" }] }, null, 2);
const HALF_CALL = chunk({ tool_calls: [{ index: 0, id: "a", function: { name: "ls", arguments: '{"p":' } }] });
const reset = (...payloads) => ({
  raw: (response) => response.write(payloads.map(event).join(""), () => response.destroy()),
});
const repeating = (text, gapMs) => ({
  async raw(response) {
    while (!response.destroyed) {
      response.write(text);
      await sleep(gapMs);
    }
  },
});

test.each([
  ["chunks with no choices or no delta", events({ choices: [] }, {}, "null", HI, STOP, { choices: [{ index: 0 }] })],
  ["comments, pings and blank data", bytes(`: wait\n\nevent: ping\n\ndata:\n\ndata: keep-alive\n\n${HELLO}`)],
  ["a ping that holds a message", bytes(`event: ping\ndata: {"message":"alive"}\n\n${HELLO}`)],
  ["a byte order mark and CRLF", bytes(`\ufeff${HELLO.replaceAll("\n", "\r\n")}`)],
  ["no space after the colon", bytes(HELLO.replaceAll("data: ", "data:"))],
  ["no blank lines between events", bytes(HELLO.replaceAll("\n\n", "\n"))],
  ["no line end after the last event", bytes(event(chunk({ content: "Hi" }, "stop")).trim())],
  ["a finish reason but no end mark", events(HI, STOP)],
  ["an end mark but no finish reason", events(HI, "[DONE]")],
  ["text after the end mark", events(HI, "[DONE]", HI)],
  ["an open connection after the end mark", hanging(HI, "[DONE]")],
  ["an open connection after the finish reason", hanging(HI, STOP)],
  ["a reset after the finish reason", reset(HI, STOP)],
  ["an error field that holds nothing", events({ ...HI, error: { code: 0, message: "" } }, STOP)],
  ["the whole message again at the end", events(HI, JSON.parse(WHOLE))],
  ["a stream labelled as JSON", bytes(HELLO, "application/json")],
  ["JSON labelled as a stream", bytes(`\n\n${WHOLE}`)],
])("a reply with %s is read", async (_title, answer) => {
  const { attempt, shown } = await start([answer]);
  expect({ text: (await attempt()).text, shown: shown("text") }).toEqual({ text: "Hi", shown: "Hi" });
});

test("a stream may arrive a byte at a time", async () => {
  const raw = async (response) => {
    for (const byte of Buffer.from(deltas({ content: "好😀" }).body)) {
      response.write(Buffer.of(byte));
      await tick();
    }
    response.end();
  };
  expect((await (await start([{ raw }])).attempt()).text).toBe("好😀");
});

test("calls are read from a reply that was not streamed", async () => {
  const calls = ["{}", "{}"].map((args) => ({ function: { name: "ls", arguments: args } }));
  const { attempt } = await start([bytes({ choices: [{ delta: {}, message: { content: null, tool_calls: calls } }] })]);
  expect((await attempt()).calls).toMatchObject([{ name: "ls" }, { name: "ls" }]);
});

test.each([
  ["a clean close in mid-answer", "dropped", events(HI)],
  ["a clean close in mid-thought", "dropped", events(chunk({ reasoning: "Hm" }))],
  ["a reset in mid-answer", "dropped", reset(HI)],
  ["a reset after more has followed the finish reason", "dropped", reset(HI, STOP, HALF_CALL)],
  ["an end mark after half a call", "dropped", events(HALF_CALL, "[DONE]")],
  ["a garbled chunk", "dropped", events(HI, '{"choices":[{"delta":{"cont', HI, STOP)],
  ["half a JSON body", "dropped", bytes(WHOLE.slice(0, 30))],
  ["a finish for lack of resources", "dropped", events(HI, chunk({}, "insufficient_system_resource"))],
  ["an empty body", "empty", bytes("")],
  ["reasoning alone", "empty", { reasoning: "Hm" }],
  ["a promise of calls and none made", "empty", { finish: "tool_calls" }],
  ["a limit spent on hidden reasoning", "thoughtTooLong", { finish: "length", usage: { completion_tokens: 4096 } }],
  ["a limit reached with nothing written", "overflow", { finish: "length" }],
  ["a finish at the window", "overflow", { text: "Hi", finish: "model_context_window_exceeded" }],
  ["a finish by the filter", "moderation", { text: "Hi", finish: "content_filter" }],
  ["an error chunk", "server", events(HI, { error: { code: 502, message: "upstream closed" } })],
  ["an error chunk with a lasting code", "key", events({ error: { code: 401, message: "no" } })],
  ["an error that is a string", "server", events(HI, { error: "upstream closed" })],
  ["an error in the choice", "busy", events({ choices: [{ error: { code: 429 }, finish_reason: "error" }] })],
  ["an error event", "server", bytes("event: error\ndata: gone\n\n")],
  ["a flat error", "server", events({ object: "error", message: "gone" })],
  ["an error as the whole body", "balance", bytes({ code: 1113, msg: "no" })],
  [
    "an error beside null choices",
    "balance",
    bytes({ choices: null, base_resp: { status_code: 1008, status_msg: "insufficient balance" } }),
  ],
  ["plain text", "path", bytes("it works")],
])("%s counts as %s", async (_title, kind, answer) => {
  const { refusal } = await start([answer]);
  expect((await refusal()).failure).toMatchObject({ kind });
});

test("a call written inside the reasoning is passed on, so that the loop can detect it", async () => {
  const { attempt } = await start([{ reasoning: '<tool_call>{"name":"ls"}</tool_call>' }]);
  expect(await attempt()).toMatchObject({ text: "", calls: [] });
});

test("accept_unfinished accepts a stream with no end marker, but not an incomplete call", async () => {
  const { attempt, refusal } = await start([events(HI), events(HALF_CALL)], { acceptUnfinished: true });
  expect((await attempt()).text).toBe("Hi");
  expect((await refusal()).failure.kind).toBe("dropped");
});

test("a retry neither duplicates the text nor keeps an incomplete call", async () => {
  const { ask, retries } = await start([reset(HI, HALF_CALL), DONE]);
  expect(await ask()).toMatchObject({ text: DONE.text, calls: [] });
  expect(retries).toMatchObject([{ failure: { kind: "dropped" } }]);
});

test.each([
  ["no headers", { raw() {} }],
  ["half an answer", hanging(HI)],
  ["only comments", repeating(": keep-alive\n\n", 20)],
  ["only empty chunks", repeating(event(chunk({ content: "" })), 20)],
])("an endpoint that sends %s has stalled", async (_title, answer) => {
  const { refusal } = await start([answer], { idleTimeoutMs: 150 });
  expect(await refusal()).toMatchObject({ failure: { kind: "stalled" }, remedy: { retries: 2 } });
});

test("a slow reply may take longer than the idle limit", async () => {
  const text = "twelve chars".repeat(50);
  const { attempt } = await start([{ text, gapMs: 50 }], { idleTimeoutMs: 2000 });
  expect((await attempt()).text).toBe(text);
});

test("an idle limit too long for a timer does not fire at once", async () => {
  const { attempt } = await start([{ ...DONE, gapMs: 20 }], { idleTimeoutMs: 1e12 });
  expect((await attempt()).text).toBe(DONE.text);
});

const LONG = "x".repeat(500_000);
test.each([
  ["text", { content: LONG }],
  ["reasoning", { reasoning: LONG }],
  ["arguments", { tool_calls: [{ index: 0, function: { arguments: LONG } }] }],
  ["calls", { tool_calls: Array(200).fill({ function: { name: "ls", arguments: "{}" } }) }],
])("endless %s is cut off, with no retry", async (_title, delta) => {
  const { refusal } = await start([repeating(event(chunk(delta)), 1)]);
  expect(await refusal()).toMatchObject({ failure: { kind: "endless" }, remedy: { retries: 0 } });
});

test("an interrupt keeps the text so far, drops the calls and closes the connection", async () => {
  let closed = Promise.resolve();
  const raw = (response) => {
    closed = once(response, "close");
    hanging(HI, HALF_CALL).raw(response);
  };
  const { ask, log, stop } = await start([{ raw }]);
  log.deltas.listen(({ type }) => type === "calls" && stop.abort());
  expect(await ask()).toMatchObject({ text: "Hi", calls: [], cut: "interrupted" });
  await closed;
});

test("an error thrown by a listener is not reported as a network failure", async () => {
  const { ask, log, retries } = await start([DONE]);
  log.deltas.listen(() => {
    throw new RangeError("mine");
  });
  await expect(ask()).rejects.toThrow(RangeError);
  expect(retries).toEqual([]);
});

const TOTALS = { prompt_tokens: 90, completion_tokens: 5 };
const READ = { input: 90, output: 5 };
test.each([
  [[], {}],
  [[{ choices: [], usage: TOTALS }], READ],
  [[{ choices: [{ usage: TOTALS }] }], READ],
  [[{ x_groq: { usage: TOTALS } }], READ],
  [[{ usage: { prompt_tokens: 90, completion_tokens: 1 } }, { usage: TOTALS }, { usage: {} }], READ],
  [[{ usage: { prompt_tokens_details: { cached_tokens: 60 }, prompt_cache_hit_tokens: 60 } }], { cached: 60 }],
  [[{ usage: { prompt_tokens_details: null, prompt_cache_hit_tokens: 0 } }], { cached: 0 }],
  [[{ usage: { cached_tokens: 60, cost: 0.5 } }], { cached: 60, cost: 0.5 }],
  [[{ usage: { ...TOTALS, cache_read_input_tokens: 60 } }], { ...READ, cached: 60 }],
  [
    [{ usage: { prompt_tokens: 9, cache_read_input_tokens: 600, cache_creation_input_tokens: 40 } }],
    { input: 649, cached: 600, cacheWritten: 40 },
  ],
])("the usage in %j is %j", async (trailers, usage) => {
  const { attempt } = await start([events(HI, STOP, ...trailers, "[DONE]")]);
  expect((await attempt()).usage).toStrictEqual(usage);
});
