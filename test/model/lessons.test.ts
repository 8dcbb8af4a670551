import { expect, test } from "vitest";
import { DONE, refuse } from "../support/endpoint.ts";
import { after, connect, newMemory, start, used, user } from "./support.ts";

const CALLED = [user("Hello"), ...used("call_1")];
const has = (text) => (body) => JSON.stringify(body).includes(text);
const lacks = (text) => (body) => !has(text)(body);
const LIMITED = { maxOutputTokens: 32_000 };

// Each row: the refusal, what triggers it, the settings, the history, and what the accepted request must contain.
test.each(
  [
    ["Extra parameters ['stream_options'] are not allowed", has("stream_options")],
    ["invalid temperature: only 1 is allowed. Fields: stream_options", has("temperature"), { temperature: 0 }],
    ["Unrecognized request argument supplied: reasoning_effort", has("reasoning_effort"), { reasoningEffort: "low" }],
    ["Unknown name top_k", has("top_k"), { body: { top_k: 1 } }],
    [
      "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
      lacks('"max_completion_tokens":32000'),
      LIMITED,
    ],
    ["'max_tokens' is not supported", lacks('"max_completion_tokens":70'), { body: { max_tokens: 70 } }],
    [
      "#/max_completion_tokens: Extra inputs are not permitted",
      lacks('"max_tokens":70'),
      { body: { max_completion_tokens: 70 } },
    ],
    ["Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", lacks('"max_tokens":8192'), LIMITED],
    [
      "max_tokens is too large: 32000. This model supports at most 4096",
      lacks('"max_tokens":4096'),
      { body: { max_tokens: 32_000 } },
    ],
    ["cache_control: Extra inputs are not permitted", has("cache_control"), { model: "claude" }],
    ["The `reasoning_content` in the thinking mode must be passed back to the API.", lacks('"reasoning_content":"."')],
    ["Missing `reasoning_content` field in the assistant message at message index 2", lacks("reasoning_content")],
    ["thinking is enabled but reasoning_content is missing in assistant tool call message", lacks("reasoning_content")],
    ["Function call is missing a thought_signature in functionCall parts", lacks("skip_thought_signature_validator")],
    ["invalid message content type: <nil>", has('"content":null')],
    [
      "Unexpected role 'user' after role 'tool'",
      (body) => body.messages.at(-2).role === "tool",
      {},
      [...CALLED, user("Stop")],
    ],
    ["max_tokens: Field required", lacks('"max_tokens":8192')],
    ["Missing required parameter: 'max_tokens'", lacks('"max_tokens":8192')],
    ["Jinja Exception: System role not supported", (body) => !body.messages[0].content.includes("Be brief.\n\nHello")],
    [
      "Jinja Exception: This model only supports single tool-calls at once!",
      (body) => body.messages.some(({ tool_calls: calls }) => calls?.length > 1),
      {},
      after({ calls: ["a", "b", "c"].map((id) => ({ id, name: "ls", arguments: "{}" })) }),
    ],
    ["Unrecognized request argument: prompt_cache_key", has("prompt_cache_key"), { model: "gpt-5" }],
    [
      "Function tools with reasoning_effort are not supported for x in /v1/chat/completions",
      lacks('"none"'),
      { api: "chat" },
    ],
  ].map(([message, offends, settings = {}, history = CALLED]) => ({ message, offends, settings, history })),
)(
  "the refusal $message happens only once, because the lesson is stored",
  async ({ message, offends, settings, history }) => {
    const memory = newMemory();
    const { ask, server, retries } = await start(
      (body) => (offends(body) ? refuse(400, message) : DONE),
      settings,
      memory,
    );
    expect((await ask(history)).text).toBe(DONE.text);
    expect(retries).toMatchObject([{ waitMs: 0, change: expect.any(String) }]);
    expect((await connect(server.url, settings, memory).attempt(history)).text).toBe(DONE.text);
  },
);

const EXTRA_FORBIDDEN = {
  object: "error",
  message: { detail: [{ type: "extra_forbidden", loc: ["body", "reasoning_content"], input: "the rate limit" }] },
};
test.each([
  [refuse(400, "property 'reasoning_content' is unsupported"), "reasoning_content"],
  [{ status: 422, body: EXTRA_FORBIDDEN }, "reasoning_content"],
  [refuse(400, "Invalid `signature` in `thinking` block"), "reasoning_content"],
  [refuse(500, "text content blocks must be non-empty"), '"content":""'],
  [refuse(400, "Tool call id was call_0_0 but must be a-z, A-Z, 0-9, with a length of 9."), "call_0_0"],
  [refuse(400, "Invalid 'messages[2].tool_calls[0].id': Expected a string with maximum length 40"), "call_0_0"],
  [refuse(400, "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"), "call_0_0"],
])("an endpoint that refuses its own reply with %j gets it without %s", async (refusal, text) => {
  const { ask, server } = await start([{ reasoning: "Hm", calls: [{ name: "ls", args: {} }] }, refusal, DONE]);
  await ask(after(await ask()));
  expect(server.requests.map(({ raw }) => raw.includes(text))).toEqual([false, true, false]);
});

test.each([
  ["Something is odd about this request's stream_options", "stream_options", {}],
  ["cache_control cannot be set for empty text blocks", "cache_control", { model: "claude" }],
])("the refusal %j is worked around, and not stored", async (message, field, settings) => {
  const memory = newMemory();
  const { ask, server } = await start([refuse(400, message), DONE], settings, memory);
  await ask();
  expect({ sendsField: server.last.raw.includes(field), lessons: memory.all() }).toEqual({
    sendsField: false,
    lessons: [],
  });
});

test("a bad signature drops the earlier reasoning, but not later reasoning", async () => {
  const memory = newMemory();
  const thought = (reasoning) => ({ reasoning, text: "Hi" });
  const refusal = refuse(400, "Invalid `signature` in `thinking` block");
  const { ask, server } = await start([thought("OLD"), refusal, thought("NEW"), DONE], {}, memory);
  const history = after(await ask());
  await ask([...history, ...after(await ask(history)).slice(1)]);
  expect({
    sendsOld: /OLD/.test(server.last.raw),
    sendsNew: /NEW/.test(server.last.raw),
    lessons: memory.all(),
  }).toEqual({ sendsOld: false, sendsNew: true, lessons: [] });
});

test("the cache key is the same all through a conversation, and differs in the next", async () => {
  const { ask, server } = await start(() => DONE, { model: "gpt-5" });
  for (const history of [[user("Hello")], CALLED, [user("Other")]]) await ask(history);
  const [first, second, third] = server.requests.map(({ body }) => body.prompt_cache_key);
  expect({ sameInConversation: second === first, sameInNext: third === first }).toEqual({
    sameInConversation: true,
    sameInNext: false,
  });
});

test.each([
  [400, "max_total_tokens (10500) must be less than or equal to max_seq_len (10000)", "overflow", 10_000],
  [422, "`inputs` must have less than 8192 tokens. Given: 10500", "overflow", 8192],
  [500, "Input is too long for requested model.", "overflow", expect.any(Number)],
  [400, "输入长度超过了模型的最大值 9,000", "overflow", 9000],
  [400, "tools[3].name: string too long, the maximum length is 64", "refused", undefined],
  [400, "Nothing to do with size", "refused", undefined],
])("%d %j to a large request is %s", async (status, message, kind, window) => {
  const { refusal, model } = await start([refuse(status, message)]);
  expect((await refusal([user("word ".repeat(8000))])).failure.kind).toBe(kind);
  expect(model.window).toEqual(window);
});

test("a lesson applies to one model only", async () => {
  const memory = newMemory();
  const { ask, server } = await start([refuse(400, "no stream_options"), DONE, DONE], {}, memory);
  await ask();
  await connect(server.url, { model: "other" }, memory).ask();
  expect(server.last.body).toHaveProperty("stream_options");
});

test("a lesson that did not help is forgotten", async () => {
  const memory = newMemory();
  const refusal = refuse(400, "Something near stream_options is wrong");
  const { ask, server } = await start([refusal, refusal, DONE], {}, memory);
  await expect(ask()).rejects.toMatchObject({ failure: { kind: "refused" } });
  await ask();
  expect(server.last.body).toHaveProperty("stream_options");
  expect(memory.all()).toEqual([]);
});

test("an endpoint that takes neither name for the output limit gets none", async () => {
  const { ask, server } = await start(
    [refuse(400, "max_tokens?"), refuse(400, "max_completion_tokens?"), DONE],
    LIMITED,
  );
  await ask();
  expect(server.last.raw).not.toContain("max_");
});

test.each([
  ["names a field that was not sent", refuse(400, "cache_control, temperature and image_url are unsupported")],
  ["names a field that is needed", refuse(400, "tools is not supported")],
  ["is a passing fault near a field", refuse(500, "Crashed while reading stream_options")],
  ["only has null near the word content", { status: 400, body: { error: { message: "Bad content.", param: null } } }],
  ["leaves next to nothing to spend", refuse(402, "You requested up to 9000 tokens, but can only afford 12")],
])("no lesson is learned from a refusal that %s", async (_title, answer) => {
  const { refusal } = await start([answer]);
  expect((await refusal(CALLED)).remedy.change).toBeUndefined();
});

test.each([
  [refuse(402, "You requested up to 64000 tokens, but can only afford 5000"), {}, 5000],
  [refuse(400, "This model's maximum context length is 32000 tokens. However, you requested 32100"), LIMITED, 8000],
  [refuse(413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 32100"), LIMITED, 1500],
])("after %j, the output limit is temporarily lowered to the remaining room", async (refusal, settings, room) => {
  const memory = newMemory();
  const { ask, server } = await start([refusal, DONE, DONE], settings, memory);
  await ask();
  expect(server.last.body.max_tokens).toBe(room);
  await connect(server.url, settings, memory).ask();
  expect(server.last.body.max_tokens).toBe(settings.maxOutputTokens);
});

test.each([
  ["This model's maximum context length is 9000 tokens", 9000, 9000],
  ["Request too large: Limit 6000, Requested 7000", 6000, undefined],
  ["Prompt too long", 4000, undefined],
])("after %j the window is %d, and the next run recalls %s", async (message, now, later) => {
  const memory = newMemory();
  const { ask, refusal, model, server } = await start(
    [refuse(400, "Prompt too long"), refuse(400, message), DONE],
    {},
    memory,
  );
  await refusal();
  await refusal();
  await ask();
  expect({ windowNow: model.window, windowNextRun: connect(server.url, {}, memory).model.window }).toEqual({
    windowNow: now,
    windowNextRun: later,
  });
});
