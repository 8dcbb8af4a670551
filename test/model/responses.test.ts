import { expect, test } from "vitest";
import { DONE, KEY, MODEL, refuse, serve } from "../support/endpoint.ts";
import { after, bytes, connect, events, newMemory, start, user } from "./support.ts";

const RESPONSES = { api: "responses" };
const THOUGHT = {
  type: "reasoning",
  id: "rs_1",
  summary: [{ type: "summary_text", text: "Hm" }],
  encrypted_content: "c2",
};
const MESSAGE = { type: "message", content: [{ type: "output_text", text: "Hi" }] };
const call = (id, args) => ({ type: "function_call", call_id: id, name: "ls", arguments: args });
const OUTPUT = [THOUGHT, MESSAGE, call("call_a", '{"p":1}'), call("call_b", '{"p":2}')];
const usage = { input_tokens: 90, output_tokens: 5, input_tokens_details: { cached_tokens: 60 } };

const step = (type, fields = {}) => ({ type: `response.${type}`, ...fields });
const itemDone = (item, index) => step("output_item.done", { item, output_index: index });
const COMPLETED = step("completed", { response: { output: OUTPUT, usage, error: null } });
const TEXT = step("output_text.delta", { delta: "Hi" });
const callSteps = (item, index) => [
  step("output_item.added", { item: { ...item, arguments: "" }, output_index: index }),
  ...[...item.arguments].map((delta) => step("function_call_arguments.delta", { delta, output_index: index })),
  itemDone(item, index),
];
const STREAMED = events(
  step("created", { response: { output: [], error: null } }),
  step("reasoning_summary_part.added"),
  step("reasoning_summary_text.delta", { delta: "Hm" }),
  itemDone(THOUGHT, 0),
  TEXT,
  itemDone(MESSAGE, 1),
  ...callSteps(OUTPUT[2], 2),
  ...callSteps(OUTPUT[3], 3),
  COMPLETED,
);

test.each([
  ["deltas", STREAMED],
  ["finished items", events(...OUTPUT.map(itemDone), COMPLETED)],
  [
    "items without an index",
    events(...OUTPUT.map((item) => itemDone(item)), step("completed", { response: { usage } })),
  ],
  ["some deltas and a closing event", events(itemDone(THOUGHT, 0), TEXT, COMPLETED)],
  ["one JSON body", bytes({ object: "response", ...COMPLETED.response })],
])("a response that arrives as %s is read once and sent back complete", async (_title, answer) => {
  const { attempt, server } = await start([answer, answer], RESPONSES);
  const reply = await attempt();
  expect(reply).toMatchObject({ text: "Hi", reasoning: "Hm", usage: { input: 90, output: 5, cached: 60 } });
  await attempt(after(reply));
  expect(server.last.body.input.slice(1)).toEqual([
    THOUGHT,
    { ...MESSAGE, role: "assistant" },
    ...OUTPUT.slice(2),
    ...["call_a", "call_b"].map((id) => ({ type: "function_call_output", call_id: id, output: "fine" })),
  ]);
});

test("items are sent back in order, and each message keeps its phase", async () => {
  const commentary = { ...MESSAGE, role: "assistant", phase: "commentary" };
  const final = { ...commentary, phase: "final_answer" };
  const output = [commentary, OUTPUT[2], THOUGHT, final, OUTPUT[3]];
  const answer = events(...output.map(itemDone), step("completed", { response: { output } }));
  const { attempt, server } = await start([answer, answer], RESPONSES);
  const reply = await attempt();
  expect(reply.text).toBe("Hi\n\nHi");
  await attempt(after(reply));
  expect(server.last.body.input.slice(1, 6)).toEqual(output);
});

test("a stored reply that has only reasoning items is sent back with its text and calls", async () => {
  const { attempt, server } = await start([STREAMED, STREAMED], RESPONSES);
  await attempt(after({ ...(await attempt()), echo: { items: [THOUGHT] } }));
  const message = { type: "message", role: "assistant", content: "Hi" };
  expect(server.last.body.input.slice(1, 5)).toEqual([THOUGHT, message, ...OUTPUT.slice(2)]);
});

test("an Azure deployment's Responses API is found at the resource's own path", async () => {
  const server = await serve([STREAMED], { prefix: "/openai/v1" });
  await connect(`${server.origin}/openai/deployments/prod?api-version=2024-10-21`, RESPONSES).attempt();
  expect(server.last).toMatchObject({
    url: "/openai/v1/responses",
    body: { model: "prod" },
    headers: { "api-key": KEY },
  });
});

test("a request is stateless and carries the settings and images", async () => {
  const { attempt, server } = await start([STREAMED], { ...RESPONSES, reasoningEffort: "low", maxOutputTokens: 900 });
  await attempt([user("Look", { images: ["data:,"] })]);
  expect(server.last.url).toBe("/v1/responses");
  expect(server.last.body.tools[0]).toMatchObject({ type: "function", name: "read", strict: false });
  expect(server.last.body).toMatchObject({
    model: MODEL,
    instructions: "Be brief.",
    input: [{ content: [{ text: "Look" }, { type: "input_image", image_url: "data:," }] }],
    store: false,
    include: ["reasoning.encrypted_content"],
    reasoning: { effort: "low" },
    max_output_tokens: 900,
  });
});

test("no refusal makes a request stateful", async () => {
  const { refusal } = await start([refuse(400, "store is not supported")], RESPONSES);
  expect((await refusal()).remedy.change).toBeUndefined();
});

test("a call that was truncated by the output limit is marked as unusable", async () => {
  const incomplete = step("incomplete", { response: { incomplete_details: { reason: "max_output_tokens" } } });
  const { attempt } = await start([events(...callSteps(call("a", '{"p'), 0), incomplete)], RESPONSES);
  expect(await attempt()).toMatchObject({ cut: "length", calls: [{ flaw: expect.stringContaining("cut off") }] });
});

test.each([
  ["busy", step("failed", { response: { error: { code: "rate_limit_exceeded", message: "Wait" } } })],
  ["dropped", step("failed", { response: { error: null } })],
  ["overflow", { type: "error", code: "context_length_exceeded", message: "Too long" }],
  ["moderation", step("incomplete", { response: { incomplete_details: { reason: "content_filter" } } })],
  ["dropped", TEXT],
])("a response is %s if it ends with %j", async (kind, last) => {
  const { refusal } = await start([events(TEXT, last)], RESPONSES);
  expect((await refusal()).failure).toMatchObject({ kind });
});

const ONLY_RESPONSES = "This model is only supported in v1/responses and not in v1/chat/completions.";
const NO_REASONING = "Function tools with reasoning_effort are not supported for x in /v1/chat/completions.";

test.each([
  [400, ONLY_RESPONSES],
  [404, ONLY_RESPONSES],
  [400, NO_REASONING],
])("the refusal %d %j switches the model to the Responses API permanently", async (status, message) => {
  const memory = newMemory();
  const { ask, server } = await start((body) => (body.input ? STREAMED : refuse(status, message)), {}, memory);
  await ask();
  await connect(server.url, {}, memory).ask();
  expect(server.requests.map(({ url }) => url)).toEqual(["/v1/chat/completions", "/v1/responses", "/v1/responses"]);
});

test.each([refuse(404, "Not found"), refuse(500, "not implemented")])(
  "where that API answers $status, chat goes on with reasoning off",
  async (missing) => {
    const { ask, server, retries } = await start([refuse(400, NO_REASONING), missing, DONE], {
      reasoningEffort: "high",
    });
    await ask();
    expect(server.last.body.reasoning_effort).toBe("none");
    expect(retries.map(({ change }) => change)).toEqual(["api: responses", "api: chat, reasoningOff"]);
  },
);

test("Reins never switches away from an API that the settings chose", async () => {
  const { ask, server } = await start([refuse(400, ONLY_RESPONSES)], { api: "chat" });
  await expect(ask()).rejects.toThrow(ONLY_RESPONSES);
  expect(server.requests).toHaveLength(1);
});
