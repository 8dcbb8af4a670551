import { expect, test } from "vitest";
import { SHORT_PROMPT } from "../../../src/features/coaching/short-prompt.ts";
import { isSmallModel } from "../../../src/model/size.ts";
import { bench } from "../../support/bench.ts";
import { DONE } from "../../support/endpoint.ts";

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
  const { messages, tools } = await firstRequest(options);
  expect(messages[0].content).toContain(SHORT_PROMPT.role);
  expect(namesIn(tools)).toEqual(namesIn(SHORT_PROMPT.tools));
});

test.each([
  ["the size is unknown", {}],
  ["the server counts many parameters", { facts: { meta: { n_params: 8e9 } } }],
  ["the user says so", { facts: TINY, config: "[model]\nsmall = false" }],
])("the first request has the usual prompt if %s", async (_, options) => {
  expect(namesIn((await firstRequest(options)).tools)).toContain("update_plan");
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
