import { expect, test } from "vitest";
import { classify, EndpointError, parseContextWindow } from "../../src/model/errors.ts";
import { readUsage } from "../../src/model/reply/usage.ts";
import { chatWire } from "../../src/model/wires/chat.ts";
import { writeBody } from "../../src/model/wires/wire.ts";
import { explainFailure } from "../../src/views/texts/failures.ts";
import { DONE, refuse } from "../support/endpoint.ts";
import { chunk, connect, event, events, HELLO, listen, start, user } from "./support.ts";

const CLAUDE = { api: "messages", model: "claude-opus-5" };
const open = (content_block) => ({ type: "content_block_start", index: 0, content_block });
const stop = (stop_reason, more = {}, output_tokens = 5) => ({
  type: "message_delta",
  delta: { stop_reason, ...more },
  usage: { output_tokens },
});
const ANSWER = [open({ type: "text", text: "Hi" }), stop("end_turn"), { type: "message_stop" }];
const THOUGHT_ONLY = [open({ type: "thinking" }), stop("max_tokens", {}, 32_000)];
const stream = (payloads) => payloads.map(event).join("");
const posts = (server) => server.requests.map(({ body }) => body);

/** Sends `first`, then only heartbeats, and `last` after `beats` of them. */
async function pausing(first, heartbeat, beats, last) {
  const { origin } = await listen((request, response) => {
    if (request.method === "GET") return void response.writeHead(404).end();
    response.write(first);
    let sent = 0;
    const timer = setInterval(() => (++sent < beats ? response.write(heartbeat) : response.end(last)), 20);
    response.on("close", () => clearInterval(timer));
  });
  return origin;
}
const PING = 'event: ping\ndata: {"type":"ping"}\n\n';
const RESPONSE = { type: "response.completed", response: { output: [{ type: "message", content: [{ text: "Hi" }] }] } };

test.each([
  ["an open thinking block", CLAUDE, event(open({ type: "thinking" })), PING, stream(ANSWER)],
  ["an open call", CLAUDE, event(open({ type: "tool_use", id: "a", name: "ls" })), PING, stream(ANSWER)],
  [
    "an open reasoning item",
    { api: "responses" },
    event({ type: "response.output_item.added", item: { type: "reasoning" } }),
    event({ type: "keepalive" }),
    event(RESPONSE),
  ],
  ["Claude's thinking behind a router", { model: "anthropic/claude-opus-5" }, ": wait\n\n", ": wait\n\n", HELLO],
])("heartbeats keep a request alive during %s", async (_, settings, first, heartbeat, last) => {
  const { attempt, model } = connect(await pausing(first, heartbeat, 60, last), { ...settings, idleTimeoutMs: 800 });
  // This loads the SDK, which must not count as silence.
  await model.lookUpFacts();
  expect(await attempt()).toMatchObject({ text: "Hi" });
});

test.each([
  ["text", 300],
  ["thinking", 60],
])("endless heartbeats in a %s block end as a stall", async (type, idleTimeoutMs) => {
  const { refusal } = connect(await pausing(event(open({ type })), PING, Infinity, ""), { ...CLAUDE, idleTimeoutMs });
  expect((await refusal()).failure.kind).toBe("stalled");
});

test("Claude streams long arguments, unless a gateway refuses the field", async () => {
  const refusal = refuse(400, "tools.0.custom.eager_input_streaming: Extra inputs are not permitted");
  const { ask, server } = await start([refusal, events(...ANSWER)], CLAUDE);
  await ask();
  expect(posts(server).map(({ tools }) => tools[0].eager_input_streaming)).toEqual([true, undefined]);
});

test("thinking that uses up the default limit is tried once more with a higher one, and its tokens are counted", async () => {
  const { ask, server, retries } = await start(() => events(...THOUGHT_ONLY), CLAUDE);
  await expect(ask()).rejects.toMatchObject({ failure: { kind: "thoughtTooLong" } });
  expect(posts(server).map((body) => body.max_tokens)).toEqual([32_000, 128_000]);
  expect(retries[0].failure.usage).toEqual({ output: 32_000 });
});

test("the model list's output limit is used once it is known", async () => {
  let asked = 0;
  const { origin } = await listen((request, response) => {
    const data = [{ id: CLAUDE.model, max_input_tokens: 200_000, max_tokens: 64_000 }];
    response.end(request.method === "GET" ? JSON.stringify({ data }) : stream(asked++ ? ANSWER : THOUGHT_ONLY));
  });
  const { ask, retries } = connect(origin, CLAUDE);
  await ask();
  expect(retries).toMatchObject([{ change: "raisedLimit: 64000" }]);
});

test("the user's own output limit is not raised, and is named", async () => {
  const cut = events(chunk({ reasoning_content: "Hm" }), chunk({}, "length"), "[DONE]");
  const { ask, server } = await start(() => cut, { maxOutputTokens: 2000 });
  const { failure } = await ask().catch((error) => error);
  expect(server.requests).toHaveLength(1);
  expect(explainFailure(failure).en).toContain("max_output_tokens");
});

test("a refusal's explanation is the failure's message", async () => {
  const { refusal } = await start([events(stop("refusal", { stop_details: { explanation: "Because." } }))], CLAUDE);
  expect((await refusal()).failure).toMatchObject({ kind: "moderation", message: "Because." });
});

test.each([
  "`temperature` may only be set to 1 when thinking is enabled or in adaptive mode.",
  "When thinking is adaptive, temperature must be 1.",
])("thinking and the effort setting are still sent after the refusal %s", async (words) => {
  const settings = { ...CLAUDE, reasoningEffort: "high", temperature: 0.2 };
  const { ask, server } = await start([refuse(400, words), events(...ANSWER)], settings);
  await ask();
  expect(server.last.body).toMatchObject({ thinking: { type: "adaptive" }, output_config: { effort: "high" } });
  expect(server.last.body.temperature).toBeUndefined();
});

test("the effort setting is still sent after reasoning summaries are refused", async () => {
  const refusal = refuse(400, "Your organization must be verified to generate reasoning summaries.");
  const { ask, server } = await start([refusal, events(RESPONSE)], { api: "responses", reasoningEffort: "high" });
  await ask();
  expect(server.last.body.reasoning).toEqual({ effort: "high" });
});

test.each([
  ["server_error", "server"],
  ["vector_store_timeout", "server"],
  ["rate_limit_exceeded", "busy"],
  ["invalid_prompt", "refused"],
  ["image_too_large", "refused"],
  ["failed_to_download_image", "refused"],
  ["unsupported_image_media_type", "refused"],
  ["image_content_policy_violation", "moderation"],
  ["bio_policy", "moderation"],
  ["data_residency_mismatch", "forbidden"],
])("a response that fails with the code %s counts as %s", (code, kind) => {
  const body = JSON.stringify({ error: { code, message: "No." } });
  expect(classify(new EndpointError(body, { status: 200 })).kind).toBe(kind);
});

test.each([
  "This model's maximum prompt length is 131072 but the request contains 140000 tokens.",
  "The maximum prompt length of this model is 131,072, but your request has 140,000 tokens.",
])("%s is an overflow", (words) => {
  expect(classify(new EndpointError(words, { status: 400 })).kind).toBe("overflow");
  expect(parseContextWindow(words)).toBe(131_072);
});

const writeChat = (baseUrl, model, reasoningEffort = undefined) =>
  writeBody(
    chatWire,
    { system: "S", tools: [], messages: [user("Hi")] },
    { baseUrl, model, reasoningEffort, maxRetries: 0 },
    "",
    {},
  );

test.each([
  ["https://api.deepseek.com/v1", "deepseek-flash", "none", undefined, { type: "disabled" }],
  ["https://api.deepseek.com/v1", "deepseek-flash", "max", "max", { type: "enabled" }],
  ["https://api.deepseek.com/v1", "deepseek-flash", undefined, undefined, undefined],
  ["https://api.z.ai/api/paas/v4", "glm-5", undefined, undefined, { type: "enabled", clear_thinking: false }],
  ["https://gateway.example/v1", "glm-5", "none", "none", { type: "disabled" }],
  ["https://gateway.example/v1", "gpt-5", "none", "none", undefined],
])("at %s, %s with the effort %s switches thinking in its own way", (url, model, effort, sent, thinking) => {
  const body = writeChat(url, model, effort);
  expect({ sent: body.reasoning_effort, thinking: body.thinking }).toEqual({ sent, thinking });
});

test("Alibaba's models on OpenRouter get cache markers", () => {
  expect(JSON.stringify(writeChat("https://openrouter.ai/api/v1", "qwen/qwen3-max"))).toContain("cache_control");
});

test("cache writes and reasoning tokens are counted", () => {
  const usage = readUsage({
    prompt_tokens: 100,
    completion_tokens: 20,
    prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 },
    completion_tokens_details: { reasoning_tokens: 15 },
  });
  expect(usage).toEqual({ input: 100, output: 20, cached: 60, cacheWritten: 30, reasoning: 15 });
});

test.each([
  ["https://open.bigmodel.cn/api/paas/v4/chat/completions", "https://open.bigmodel.cn/api/coding/paas/v4"],
  ["https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "https://coding-intl.dashscope.aliyuncs.com/v1"],
])("a subscriber who is refused at %s learns the plan's URL", (url, planUrl) => {
  expect(explainFailure({ kind: "balance", message: "1113", url }).en).toContain(planUrl);
});

test("a request of an ordinary model holds none of these fields", async () => {
  const { ask, server } = await start([DONE]);
  await ask();
  expect(server.last.raw).not.toMatch(/thinking|eager|cache_control/);
});
