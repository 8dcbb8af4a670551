import { describe, expect, test } from "vitest";
import { SHORT_PROMPT } from "../../../src/features/coaching/short-prompt.ts";
import { isSmallModel } from "../../../src/model/size.ts";
import { bench, read, textOf, together, write } from "../../support/bench.ts";
import { call, DONE } from "../../support/endpoint.ts";

const TINY = { meta: { n_params: 352_379_904 } };
const namesIn = (tools) => tools.map((tool) => (tool.function ?? tool).name);

async function firstRequest(options) {
  const it = await bench([DONE], options);
  await it.say();
  return it.endpoint.last.body;
}

test.each([
  ["the server counts few parameters", { facts: TINY }],
  ["the user says so", { config: "[model]\nsmall = true" }],
])("the first request has the short prompt if %s", async (_, options) => {
  const { messages, tools, ...body } = await firstRequest(options);
  expect(body).toMatchObject({ temperature: 0.1, parallel_tool_calls: false });
  expect(messages[0].content).not.toContain("AGENTS.md");
  expect(messages[0].content).toContain(SHORT_PROMPT.role);
  expect(namesIn(tools)).toEqual(namesIn(SHORT_PROMPT.tools));
});

test.each([
  ["the size is unknown", {}],
  ["the server counts many parameters", { facts: { meta: { n_params: 8e9 } } }],
  ["the user says so", { facts: TINY, config: "[model]\nsmall = false" }],
])("the first request has the usual prompt if %s", async (_, options) => {
  const body = await firstRequest(options);
  expect(namesIn(body.tools)).toContain("more_tools");
  expect(body).not.toHaveProperty("temperature");
  expect(body).not.toHaveProperty("parallel_tool_calls");
});

test("only the first call of a small model's reply runs, and the model is not shown the others", async () => {
  const it = await bench([together(write("a.txt", "a"), write("b.txt", "b")), DONE], { facts: TINY, mode: "full" });
  await it.say();
  expect({ a: it.work.has("a.txt"), b: it.work.has("b.txt") }).toEqual({ a: true, b: false });
  expect(it.endpoint.last.raw).not.toContain("b.txt");
});

test("the user's temperature wins", async () => {
  expect((await firstRequest({ facts: TINY, config: "[model]\ntemperature = 0.7" })).temperature).toBe(0.7);
});

test.each([
  ["qwen3:1.7b", true],
  ["granite-4.0-350m-Q8_0.gguf", true],
  ["SmolLM2-1.7B-Instruct", true],
  ["qwen3-30b-a3b", false],
  ["Qwen2.5-7B-Instruct-1M", false],
  ["gpt-oss:120b", false],
])("the name %s means a small model: %s", async (model, isSmall) => {
  expect(await isSmallModel({ baseUrl: "http://localhost/v1", model })).toBe(isSmall);
});

test("a hosted model's size is not looked up", async () => {
  expect(await isSmallModel({ baseUrl: "https://models.invalid/v1", model: "any" })).toBe(false);
});

describe("the single-purpose tools", () => {
  const files = { "a.txt": "one\n", "b.txt": "two\n", "-r $(x).txt": "odd\n" };
  const move = (source, destination) => call("move_file", { source, destination });

  async function run(calls, options = { mode: "full" }) {
    const it = await bench([...calls, DONE, DONE], { files, facts: TINY, ...options });
    await it.say();
    return it;
  }

  test("append, move and delete, whatever a name holds", async () => {
    const append = call("append_file", { path: "a.txt", content: "more" });
    const { work } = await run([append, move("a.txt", "c.txt"), call("delete_file", { path: "-r $(x).txt" })]);
    expect(work.text("c.txt")).toBe("one\nmore\n");
    expect(Object.keys(files).filter((name) => work.has(name))).toEqual(["b.txt"]);
  });

  test("never move a file over another", async () => {
    const { work } = await run([move("a.txt", "b.txt")]);
    expect({ a: work.text("a.txt"), b: work.text("b.txt") }).toEqual({ a: "one\n", b: "two\n" });
  });

  test("need the approval of a command", async () => {
    const it = await run([call("delete_file", { path: "a.txt" })], { mode: "ask" });
    expect(it.all("result")).toMatchObject([{ name: "run_command", status: "denied" }]);
    expect(it.work.has("a.txt")).toBe(true);
  });

  test("name their arguments when one is wrong", async () => {
    const it = await run([call("move_file", { source: "a.txt" })]);
    expect(it.all("result")[0].text).toContain("move_file takes exactly these arguments: source, destination.");
  });
});

describe("an early stop", () => {
  const SORRY = { text: "Sorry, I cannot do that." };
  const CODE = { text: "```js\nlet x;\n```" };

  test.each([
    ["after a failed call", [read("absent.txt"), SORRY], "The last call failed."],
    ["before any call", [SORRY], "Call read_file or search"],
    ["with code that was not saved", [CODE], "No file has changed."],
  ])("%s is replaced by advice, once", async (_, script, advice) => {
    const answer = script.at(-1);
    const it = await bench([...script, answer], { facts: TINY });
    await it.say();
    expect(it.endpoint.requests).toHaveLength(script.length + 1);
    expect(textOf(it.endpoint.last)).toContain(advice);
    expect(textOf(it.endpoint.last)).not.toContain(answer.text);
    expect(it.all("ended")).toMatchObject([{ reason: "done" }]);
  });

  test.each([
    ["from a model that is not small", [SORRY], { facts: {} }],
    ["in plan mode", [CODE], { mode: "plan" }],
    ["after a denial", [call("run_command", { command: "touch x" }), CODE], { mode: "ask" }],
    ["after a write", [write("x.js", "let x;\n"), CODE], { mode: "full" }],
  ])("is accepted %s", async (_, script, options) => {
    const it = await bench(script, { facts: TINY, ...options });
    await it.say();
    expect(it.endpoint.requests).toHaveLength(script.length);
  });
});
