import fc from "fast-check";
import { expect, test } from "vitest";
import { hintsFor } from "../../src/model/endpoint.ts";
import { DONE, MODEL } from "../support/endpoint.ts";
import { after, connect, deltas, result, said, start, used, user } from "./support.ts";

const CALL = { tool_calls: [{ index: 0, id: "call_1", function: { name: "ls", arguments: "{}" } }] };
const SIGNATURE = { google: { thought_signature: "c2ln" } };
const detail = (fields) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
const thinking = (text) => ({ type: "thinking", thinking: [{ type: "text", text }] });
const sealed = (data) => ({ type: "reasoning.encrypted", index: 0, data });

async function sent(messages, settings = {}) {
  const { attempt, server } = await start([DONE], settings);
  await attempt(messages);
  return server.last.body;
}

test("a request contains only the required fields", async () => {
  const body = await sent([user("Hello")]);
  expect(Object.keys(body)).toEqual(["model", "messages", "tools", "stream", "stream_options"]);
  expect(body).toMatchObject({
    model: MODEL,
    stream: true,
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "Hello" },
    ],
  });
});

test("settings add their fields", async () => {
  const settings = { temperature: 0, reasoningEffort: "low", maxOutputTokens: 900, body: { top_p: 0.5 } };
  expect(await sent([user("Hello")], settings)).toMatchObject({
    temperature: 0,
    reasoning_effort: "low",
    max_tokens: 900,
    top_p: 0.5,
  });
});

test.each([
  ["reasoning_content", [{ reasoning_content: "H" }, { reasoning_content: "m" }], { reasoning_content: "Hm" }],
  ["reasoning", [{ reasoning_content: "", reasoning: "Hm" }], { reasoning: "Hm" }],
  ["both fields", [{ reasoning_content: "Hm", reasoning: "Hm" }], { reasoning_content: "Hm" }],
  [
    "signed details",
    [detail({ text: "H" }), detail({ text: "m", signature: "" }), detail({ signature: "c2ln" })],
    detail({ text: "Hm", signature: "c2ln" }),
  ],
  [
    "encrypted details",
    [{ reasoning: "Hm", reasoning_details: [sealed("a")] }, { reasoning_details: [sealed("b")] }],
    { reasoning: "Hm", reasoning_details: [sealed("a"), sealed("b")] },
  ],
  [
    "content parts",
    [{ content: [thinking("H")] }, { content: [thinking("m")] }],
    { content: [thinking("Hm"), { type: "text", text: "Hi" }] },
  ],
  ["think tags", [..."\n<think>Hm</think>\n"].map((content) => ({ content })), { content: "\n<think>Hm</think>\nHi" }],
])(
  "reasoning in %s is shown separately, and is sent back unchanged only to the model that wrote it",
  async (_title, parts, echo) => {
    const { attempt, server, shown } = await start([deltas(...parts, { content: "Hi" }), DONE, DONE]);
    const reply = JSON.parse(JSON.stringify(await attempt()));
    expect({
      reasoning: reply.reasoning,
      text: reply.text,
      shownReasoning: shown("reasoning"),
      shownText: shown("text"),
    }).toEqual({ reasoning: "Hm", text: "Hi", shownReasoning: "Hm", shownText: "Hi" });
    await connect(server.url).attempt(after(reply));
    expect(server.last.body.messages[2]).toEqual({ role: "assistant", content: "Hi", ...echo });
    await connect(server.url, { model: "other" }).attempt(after(reply));
    expect(server.last.body.messages[2]).toEqual({ role: "assistant", content: "Hi" });
  },
);

test.each(["<th", "<thing> is a tag", "Write <think>this</think>"])("the text %j is not reasoning", async (text) => {
  const { attempt } = await start([deltas(...[...text].map((content) => ({ content })))]);
  expect((await attempt()).text).toBe(text);
});

test.each([
  [{ reasoning_content: "" }, { content: "", reasoning_content: "" }],
  [{}, { content: null }],
])("a call that arrived with %j is sent back with %j", async (delta, fields) => {
  const { attempt, server } = await start([deltas(delta, CALL), DONE]);
  await attempt(after(await attempt()));
  const calls = [{ id: "call_1", type: "function", function: { name: "ls", arguments: "{}" } }];
  expect(server.last.body.messages[2]).toEqual({ role: "assistant", tool_calls: calls, ...fields });
});

test("a call's signature and id are sent back only to the model that produced them", async () => {
  const signed = { tool_calls: [{ ...CALL.tool_calls[0], id: "functions.ls:0", extra_content: SIGNATURE }] };
  const { attempt, server } = await start([deltas(signed), DONE, DONE]);
  const history = after(await attempt());
  await attempt(history);
  expect(server.last.body.messages[2].tool_calls).toMatchObject([{ id: "functions.ls:0", extra_content: SIGNATURE }]);
  await connect(server.url, { model: "other" }).attempt(history);
  expect(server.last.raw).not.toMatch(/extra_content|functions\.ls/);
});

test("blank messages are dropped, blank results get placeholder text, and adjacent user messages are merged", async () => {
  const [called] = used("abcdefghi");
  const { messages } = await sent([
    user("a"),
    said({ text: " " }),
    user("\n"),
    user("b"),
    called,
    result("abcdefghi", "\r\n"),
  ]);
  expect(messages.map(({ content }) => content)).toEqual(["Be brief.", "a\n\nb", null, "(no output)"]);
});

test("a lone surrogate is replaced in every field, and text that only looks like its escape is kept", async () => {
  const body = await sent([user("ok \ud83d, 😀, \\ud83d, \\\udc00")], { body: { note: "\ud83d" } });
  expect({ content: body.messages[1].content, note: body.note }).toEqual({
    content: "ok \ufffd, 😀, \\ud83d, \\\ufffd",
    note: "\ufffd",
  });
});

test("any history goes out with unique ids and well-formed names, and extends the request before it", async () => {
  const { attempt, server } = await start(() => DONE);
  const { origin } = await attempt();
  const anyStep = fc.record({
    id: fc.constantFrom("read:0", "call_1", "abcdefghi", "x".repeat(60)),
    name: fc.constantFrom("ls", "a.b/c", "", "n".repeat(80)),
    own: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(anyStep, { minLength: 1, maxLength: 6 }), async (steps) => {
      const history = steps.flatMap(({ id, name, own }) =>
        used(id, { calls: [{ id, name, arguments: "{}" }], origin: own ? origin : "elsewhere" }),
      );
      await attempt([user("Hello"), ...history.slice(0, -2)]);
      const before = server.last.body.messages;
      await attempt([user("Hello"), ...history]);
      const { messages } = server.last.body;
      const calls = messages.flatMap((message) => message.tool_calls ?? []);
      expect(messages.slice(0, before.length)).toEqual(before);
      expect(new Set(calls.map(({ id }) => id)).size).toBe(steps.length);
      for (const call of calls) expect(call.function.name).toMatch(/^[\w-]{1,64}$/);
    }),
    { numRuns: 40 },
  );
});

test.each([
  ["anthropic/claude-sonnet", [true, false, false, true]],
  [MODEL, [false, false, false, false]],
])("the model %s gets cache markers at %j", async (model, marks) => {
  const { messages } = await sent([user("Hello"), ...used("a")], { model });
  expect(messages.map(({ content }) => content?.[0]?.cache_control?.type === "ephemeral")).toEqual(marks);
});

test.each([
  ["https://api.z.ai/api/paas/v4", { tool_stream: true }, undefined],
  ["https://mine.openai.azure.com/openai/v1", undefined, "api-key"],
  ["https://quiz.ai.invalid/v1", undefined, undefined],
])("the hints for %s depend on its host", (baseUrl, withTools, keyHeader) => {
  const hints = hintsFor({ baseUrl, model: MODEL });
  expect({ withTools: hints.withTools, keyHeader: hints.keyHeader }).toEqual({ withTools, keyHeader });
});
