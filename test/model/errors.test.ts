import { expect, test } from "vitest";
import { DONE, KEY, refuse } from "../support/endpoint.ts";
import { start } from "./support.ts";

const coded = (code, message = "No.") => ({ error: { code, message } });
const QUOTA = "You exceeded your current quota, please check your plan and billing details.";
const quota = (...details) => [{ error: { code: 429, message: QUOTA, details } }];

async function refusalOf(status, body, headers = {}) {
  const answer =
    typeof body === "string" && !/^[<{]/.test(body) ? refuse(status, body, headers) : { status, body, headers };
  return (await start([answer])).refusal();
}

test.each([
  ["balance", 429, coded("insufficient_quota", QUOTA)],
  ["balance", 402, "Pay up"],
  ["balance", 400, coded("Arrearage")],
  ["balance", 400, "Access denied, please make sure your account is in good standing."],
  ["balance", 429, coded("1113")],
  ["balance", 429, coded("1310")],
  ["balance", 403, "You have reached the usage limit for this billing cycle"],
  ["balance", 429, coded("exceeded_current_quota_error")],
  ["balance", 500, "insufficient balance (1008)"],
  ["balance", 403, coded("insufficient_user_quota")],
  ["balance", 403, '{"error":{"message":"\\u7528\\u6237\\u989d\\u5ea6\\u4e0d\\u8db3"}}'],
  ["balance", 429, quota({ quotaId: "RequestsPerDay" }, { retryDelay: "7s" })],
  ["balance", 429, `${QUOTA} limit: 0. Please retry in 7s.`],
  ["model", 503, "当前分组 default 下对于模型 x 无可用渠道"],
  ["model", 404, "The model `gpt-4.7` does not exist or you do not have access to it."],
  ["model", 404, 'model "qwen2.5:7b" not found, try pulling it first'],
  ["model", 400, "Model Not Exist"],
  ["noTools", 404, "No endpoints found that support tool use"],
  ["noTools", 400, "registry.ollama.ai/library/smol:latest does not support tools"],
  ["noTools", 500, "tools param requires --jinja flag"],
  ["noTools", 400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
  ["model", 404, "Not found the model k2 or Permission denied"],
  ["model", 404, "model: claude-x"],
  ["model", 404, "Nothing here is called test-model"],
  ["refused", 500, "Error: Jinja Exception: No user query found in messages."],
  ["refused", 500, 'template: :21:4: executing "" at <.Role>: nil pointer'],
  ["proxy", 407, "Proxy Authentication Required"],
  ["planLimit", 429, "You have reached your weekly usage limit"],
  ["planLimit", 429, "Usage limit reached for 5 hour. Your limit will reset at 2026-12-26 18:00:00"],
  ["key", 401, "Who are you?"],
  ["key", 400, "API key not valid. Please pass a valid API key."],
  ["forbidden", 403, "Kimi For Coding is currently only available for Coding Agents"],
  ["forbidden", 403, "<html><title>Blocked</title><script>throttle()</script></html>"],
  ["moderation", 400, { error: { message: "Input data may contain inappropriate content.", param: null } }],
  ["moderation", 400, coded("1301")],
  ["moderation", 403, "Your input was flagged"],
  ["refused", 400, "Something else"],
  ["refused", 422, { detail: [{ msg: "Bad", input: "how is the context window rate limited?" }] }],
  ["refused", 502, coded("upstream", "bad response status code 400")],
  ["refused", 500, "Failed to parse tool call arguments as JSON"],
])("a permanent %s failure is recognized from %d %j", async (kind, status, body) => {
  expect(await refusalOf(status, body)).toMatchObject({ failure: { kind, status }, remedy: { retries: 0 } });
});

test.each([
  ["busy", 429, "Slow down"],
  ["busy", 429, coded("insufficient_quota", `${QUOTA} See error-code#token-limit`)],
  ["busy", 429, quota({ retryDelay: "7s" })],
  ["busy", 429, `${QUOTA} Please retry in 7.5s.`],
  ["busy", 429, coded("insufficient_quota", "当前分组上游负载已饱和")],
  ["busy", 429, "Rate limit reached. Please reduce the length of the messages."],
  ["busy", 529, "Later"],
  ["busy", 503, "The engine is currently overloaded"],
  ["busy", 400, coded("1305")],
  ["server", 500, "Oops"],
  ["server", 408, "Too slow"],
  ["server", 502, "<html><title>Bad Gateway</title><p>Our moderation team</p></html>"],
])("a temporary %s failure is recognized from %d %j", async (kind, status, body) => {
  expect(await refusalOf(status, body)).toMatchObject({ failure: { kind }, remedy: { retries: 4 } });
});

const GUESS = 4000;
test.each([
  ["Your input exceeds the context window of this model", GUESS],
  ["This model's maximum context length is 65536 tokens. However, you requested 70000 tokens", 65_536],
  ["This endpoint's maximum context length is 131,072 tokens", 131_072],
  ["The prompt (length 9000) is longer than the maximum model length of 8192", 8192],
  ["Range of input length should be [1, 30720]", 30_720],
  ["Prompt 超长", GUESS],
  ["Prompt exceeds max length", GUESS],
  ["Your request exceeded model token limit: 262144", 262_144],
  ["total message size 99000 exceeds limit 98000", 98_000],
  ["invalid params, context window exceeds limit (2013)", GUESS],
  ["prompt is too long: 210000 tokens > 200000 maximum", 200_000],
  ["request_too_large", GUESS],
  ["The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)", 1_048_576],
  ["Prompt contains 40000 tokens, too large for model with 32768 maximum context length", 32_768],
  ["Please reduce the length of the messages or completion", GUESS],
  ["litellm.ContextWindowExceededError", GUESS],
  ["request (9000 tokens) exceeds the available context size (8192 tokens)", 8192],
  ["The number of tokens to keep is greater than the context length (n_keep: 9000 >= n_ctx: 8192)", 8192],
  ["prompt too long; exceeded max context length by 1200 tokens", GUESS],
  ["Request too large for x on tokens per min (TPM): Limit 30000, Requested 41000. rate_limit_exceeded", 30_000],
])("%j is an overflow of a window of %d", async (message, window) => {
  const { refusal, model } = await start([refuse(400, message)]);
  expect(await refusal()).toMatchObject({ failure: { kind: "overflow" }, remedy: { retries: 0 } });
  expect(model.window).toBe(window);
});

test.each([
  [{ object: "error", message: "The cause" }],
  [{ object: "error", message: { detail: [{ msg: "The cause" }] } }],
  [{ code: 20015, message: "The cause" }],
  [{ detail: "The cause" }],
  [{ error: "The cause" }],
  [[{ error: { message: "The\n cause" } }]],
  [{ error: { message: "Provider returned error", metadata: { raw: '{"error":{"message":"The cause"}}' } } }],
  ["<html><head><title>The cause</title></head></html>"],
  ["<h1>The cause</h1>"],
])("the provider's error message is extracted from %j", async (body) => {
  expect((await refusalOf(400, body)).failure.message).toBe("The cause");
});

test("a failure names the URL and never the key", async () => {
  const { refusal, server } = await start([refuse(401, `Incorrect API key: ${KEY}`)]);
  const { failure } = await refusal();
  expect(failure.url).toBe(`${server.url}/chat/completions`);
  expect(JSON.stringify(failure)).not.toContain(KEY);
});

test.each([
  [{ "retry-after-ms": "250", "retry-after": "9" }, "Try again in 5s", 250],
  [{ "retry-after": "120" }, "Try again in 5s", 120_000],
  [{ "retry-after": "Thu, 01 Jan 2015 00:00:00 GMT" }, "Wait", 0],
  [{ "retry-after": "soon" }, "Wait", undefined],
  [{}, quota({ retryDelay: "7.5s" }), 7500],
  [{}, { error: { metadata: { raw: '{"retryDelay": "3s"}' } } }, 3000],
  [{}, "Please try again in 4.75s.", 4750],
  [{}, "Please try again in 1m30s.", 90_000],
  [{}, "Please try again in 20ms.", 20],
  [{}, "Please retry after 20 milliseconds.", 20],
  [{}, "Please retry after 2 minutes.", 120_000],
])("the headers %j and the body %j ask for a wait of %s ms", async (headers, body, waitMs) => {
  expect((await refusalOf(429, body, headers)).remedy).toEqual({ retries: 4, waitMs });
});

test("Reins does not wait if the server asks for a wait of hours", async () => {
  expect((await refusalOf(429, "Please try again in 1h2m3s.")).remedy.retries).toBe(0);
});

test("a 402 that says when to come back is retried", async () => {
  expect((await refusalOf(402, "In flight", { "retry-after": "1" })).remedy).toEqual({ retries: 4, waitMs: 1000 });
});

test("retries follow the hint, and stop at the limit", async () => {
  const { ask, server, retries } = await start(() => refuse(503, "Down", { "retry-after-ms": "1" }), { maxRetries: 2 });
  await expect(ask()).rejects.toMatchObject({ failure: { kind: "server", message: "Down" } });
  expect([server.requests.length, ...retries.map(({ waitMs }) => waitMs)]).toEqual([3, 1, 1]);
});

test("an interrupt ends a wait", async () => {
  const { ask, server, log, stop } = await start([refuse(429, "Wait", { "retry-after": "300" }), DONE]);
  log.events.listen(({ type }) => type === "retry" && setImmediate(() => stop.abort()));
  await expect(ask()).rejects.toMatchObject({ name: "AbortError" });
  expect(server.requests).toHaveLength(1);
});
