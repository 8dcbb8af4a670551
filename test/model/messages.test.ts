import { expect, test } from "vitest";
import { routeFor } from "../../src/model/routes.ts";
import { DONE, KEY, MODEL, refuse, serve } from "../support/endpoint.ts";
import { after, bytes, connect, events, listen, newMemory, result, said, start, user } from "./support.ts";

const MESSAGES = { api: "messages" };
const CACHED = { cache_control: { type: "ephemeral" } };
const BLOCKS = [
  { type: "thinking", thinking: "Look first.", signature: "SIGNED" },
  { type: "text", text: "Checking." },
  { type: "tool_use", id: "toolu_1", name: "ls", input: { path: "a" } },
  { type: "redacted_thinking", data: "xyz" },
  { type: "tool_use", id: "toolu_2", name: "ls", input: {} },
];
const usage = { input_tokens: 10, cache_read_input_tokens: 80, cache_creation_input_tokens: 5, output_tokens: 1 };

function streamOf(block) {
  if (block.type === "text")
    return [
      { ...block, text: "" },
      { type: "text_delta", text: block.text },
    ];
  if (block.type === "tool_use") {
    const json = Object.keys(block.input).length > 0 ? [...JSON.stringify(block.input)] : [""];
    return [{ ...block, input: {} }, ...json.map((partial_json) => ({ type: "input_json_delta", partial_json }))];
  }
  if (block.type !== "thinking") return [block];
  const pieces = [...block.thinking].map((thinking) => ({ type: "thinking_delta", thinking }));
  return [{ type: "thinking", thinking: "" }, ...pieces, { type: "signature_delta", signature: block.signature }];
}

function eventsOf(blocks, reason = "end_turn") {
  return [
    { type: "message_start", message: { type: "message", content: [], usage } },
    { type: "ping" },
    ...blocks.flatMap((block, index) => {
      const [content_block, ...deltas] = streamOf(block);
      return [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    }),
    { type: "message_delta", delta: { stop_reason: reason }, usage: { input_tokens: 0, output_tokens: 20 } },
    { type: "message_stop" },
  ];
}
const WORKING = events(...eventsOf(BLOCKS, "tool_use"));
const HI = events(...eventsOf([{ type: "text", text: "Hi" }]));

test.each([
  ["a stream", WORKING],
  [
    "one body",
    bytes({ type: "message", content: BLOCKS, stop_reason: "tool_use", usage: { ...usage, output_tokens: 20 } }),
  ],
])("a message that arrives as %s is read, and is sent back unchanged with its results", async (_title, answer) => {
  const { attempt, server } = await start([answer, HI], MESSAGES);
  const reply = await attempt();
  expect(reply).toMatchObject({
    text: "Checking.",
    reasoning: "Look first.",
    usage: { input: 95, cached: 80, output: 20 },
  });
  await attempt([
    user("Hello"),
    said(reply),
    result("toolu_1"),
    { ...result("toolu_2", "failed: no"), failed: true },
    user("Next"),
  ]);
  expect(server.last.body.messages).toEqual([
    { role: "user", content: [{ type: "text", text: "Hello", ...CACHED }] },
    { role: "assistant", content: BLOCKS },
    {
      role: "user",
      content: [
        { type: "tool_result", tool_use_id: "toolu_1", content: "fine" },
        { type: "tool_result", tool_use_id: "toolu_2", content: "failed: no", is_error: true },
        { type: "text", text: "Next", ...CACHED },
      ],
    },
  ]);
});

test("a request carries the key, the version, a limit, the tools and images", async () => {
  const { attempt, server } = await start([HI], MESSAGES);
  await attempt([user("Look", { images: ["data:image/png;base64,AAAA"] })]);
  expect(server.last).toMatchObject({
    url: "/v1/messages",
    headers: { "x-api-key": KEY, "anthropic-version": "2023-06-01" },
  });
  expect(server.last.body).toMatchObject({
    model: MODEL,
    max_tokens: 32_000,
    system: [{ type: "text", text: "Be brief.", ...CACHED }],
    messages: [
      {
        content: [
          { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } },
          { text: "Look" },
        ],
      },
    ],
  });
  expect(server.last.body.tools[0]).toEqual({
    name: "read",
    description: "read",
    input_schema: { type: "object", properties: {} },
  });
});

test("an older model's form of thinking and its output limit are learned", async () => {
  const script = [
    refuse(400, "adaptive thinking is not supported on this model"),
    refuse(400, "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens"),
    HI,
  ];
  const { ask, server } = await start(script, { ...MESSAGES, reasoningEffort: "high" });
  await ask();
  expect(server.requests[0].body).toMatchObject({ thinking: { type: "adaptive" }, output_config: { effort: "high" } });
  expect(server.last.body).toMatchObject({ max_tokens: 8192, thinking: { type: "enabled", budget_tokens: 4096 } });
});

const failing = (type, message) => ({ type: "error", error: { type, message } });
const SO_FAR = eventsOf([BLOCKS[1]]).slice(0, -2);
test.each([
  ["busy", events(...SO_FAR, failing("overloaded_error", "Overloaded"))],
  ["server", events(...SO_FAR, failing("api_error", "Internal server error"))],
  ["dropped", events(...SO_FAR)],
  ["dropped", events(...eventsOf([BLOCKS[1]], "pause_turn"))],
  ["moderation", events(...eventsOf([], "refusal"))],
  ["overflow", events(...eventsOf([BLOCKS[1]], "model_context_window_exceeded"))],
  [
    "overflow",
    { status: 400, body: failing("invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum") },
  ],
  ["key", { status: 401, body: failing("authentication_error", "invalid x-api-key") }],
  ["model", { status: 404, body: failing("not_found_error", "model: claude-x") }],
  ["balance", { status: 400, body: failing("invalid_request_error", "Your credit balance is too low") }],
])("a %s failure is read: %#", async (kind, answer) => {
  const { refusal } = await start([answer], MESSAGES);
  expect((await refusal()).failure.kind).toBe(kind);
});

test("a call that was truncated by the output limit never runs", async () => {
  const whole = eventsOf([BLOCKS[2]], "max_tokens");
  const { attempt } = await start([events(...whole.slice(0, 8), ...whole.slice(-2))], MESSAGES);
  expect(await attempt()).toMatchObject({ cut: "length", calls: [{ flaw: expect.stringContaining("cut off") }] });
});

test.each(["one URL", "three URLs"])("a conversation moves through all three APIs at %s", async (where) => {
  const item = { type: "reasoning", id: "rs_1", encrypted_content: "ENCRYPTED" };
  const output = [item, { type: "function_call", call_id: "fc_1", name: "ls", arguments: "{}" }];
  const answers = {
    chat: { reasoning: "PLAIN", calls: [{ name: "ls", args: {} }] },
    messages: WORKING,
    responses: bytes({ object: "response", output }),
  };
  const secrets = { chat: "PLAIN", messages: "SIGNED", responses: "ENCRYPTED" };
  const history = [user("Hello")];
  let api = "chat";
  const shared = await serve(() => answers[api]);
  const servers = {};
  for (api of ["chat", "messages", "responses", "messages", "chat", "responses"]) {
    const beenHere = api in servers;
    servers[api] ??= where === "one URL" ? shared : await serve(() => answers[api]);
    const reply = await connect(servers[api].url, { api }).attempt(history);
    const sent = Object.keys(secrets).filter((name) => servers[api].last.raw.includes(secrets[name]));
    expect(sent).toEqual(beenHere ? [api] : []);
    expect(servers[api].last.raw.match(/"fine"/g) ?? []).toHaveLength(
      history.filter(({ role }) => role === "tool").length,
    );
    history.push(...after(reply).slice(1));
  }
});

test.each([
  ["https://api.anthropic.com/v1", "messages"],
  ["https://api.deepseek.com/anthropic", "messages"],
  ["https://open.bigmodel.cn/api/anthropic/v1", "messages"],
  ["https://api.deepseek.com/v1", "chat"],
])("%s is first tried with the %s API", (baseUrl, api) => {
  expect(routeFor({ baseUrl, model: MODEL }, {}).api).toBe(api);
});

test("a server that has only this API is found, and remembered", async () => {
  const { origin, seen } = await listen(({ url }, response) =>
    response.writeHead(url === "/v1/messages" ? 200 : 404).end(HI.body),
  );
  const memory = newMemory();
  await connect(origin, {}, memory).ask();
  expect((await connect(origin, {}, memory).attempt()).text).toBe("Hi");
  expect(seen.filter(({ method }) => method === "POST")).toHaveLength(5);
});

test("a path that only looks like this API falls back to chat", async () => {
  const answer = (body) => (body.system ? refuse(404, "Not found") : DONE);
  const server = await serve(answer, { prefix: "/anthropic" });
  expect((await connect(server.url).ask()).text).toBe(DONE.text);
});
