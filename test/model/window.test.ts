import { describe, expect, test } from "vitest";
import { bench, read, textOf } from "../support/bench.ts";
import { DONE, MODEL, refuse, serve } from "../support/endpoint.ts";
import { connect, HELLO, listen, newMemory, user } from "./support.ts";

describe("the window that an endpoint states", () => {
  test.each([
    [{ max_model_len: 12_000 }, 12_000],
    [{ meta: { n_ctx: 4096, n_ctx_train: 131_072 } }, 4096],
    [{ context_length: 1_000_000, top_provider: { context_length: 400_000 } }, 400_000],
    [{ max_input_tokens: 200_000, max_tokens: 64_000 }, 200_000],
    [{ meta: { n_ctx_train: 131_072 }, context_length: null }, undefined],
  ])("is read from %j", async (facts, window) => {
    const { model } = connect((await serve([], { facts })).url);
    await model.lookUpFacts();
    expect(model.window).toBe(window);
  });

  test("is asked for after the first request, and of a local server's own page if the list lacks it", async () => {
    const pages = {
      "/v1/models": { data: [{ id: `${MODEL}:latest` }] },
      "/api/ps": { models: [{ name: "same-weights:latest", context_length: 4096 }] },
    };
    const { origin, seen } = await listen(({ url }, response) => response.end(JSON.stringify(pages[url]) ?? HELLO));
    const { ask, model } = connect(`${origin}/v1`);
    await ask();
    await model.lookUpFacts();
    expect([model.window, ...seen.map(({ url }) => url)]).toEqual([
      4096,
      "/v1/chat/completions",
      ...Object.keys(pages),
    ]);
  });

  test("is overridden by a refusal, until the server's configuration changes", async () => {
    const facts = { max_model_len: 16_000 };
    const server = await serve([refuse(400, "The maximum context length is 8000 tokens"), DONE], { facts });
    const memory = newMemory();
    const first = connect(server.url, {}, memory);
    await first.refusal();
    await first.model.lookUpFacts();
    await first.ask();
    const windowNextTime = async () => {
      const { model } = connect(server.url, {}, memory);
      await model.lookUpFacts();
      return model.window;
    };
    expect({ windowNow: first.model.window, windowNextRun: await windowNextTime() }).toEqual({
      windowNow: 8000,
      windowNextRun: 8000,
    });
    facts.max_model_len = 32_000;
    expect(await windowNextTime()).toBe(32_000);
  });
});

const REQUEST = "Read every chapter, and never touch the index.";
const chapters = (line) =>
  Object.fromEntries(Array.from({ length: 14 }, (_, n) => [`${n}.txt`, `${n} ${line}\n`.repeat(60)]));
const PROSE = chapters("and then the next thing happened to them all");

/** Reads fourteen chapters at a server that reports `count(bytes, n)` tokens. */
async function readAll(count, { files = PROSE, config } = {}) {
  const answers = Object.keys(files).map(read);
  const script = (body, n) => ({
    ...(body.tools ? (answers.shift() ?? DONE) : { text: "Notes." }),
    usage: { prompt_tokens: Math.round(count(Buffer.byteLength(JSON.stringify(body)), n)) },
  });
  const run = await bench(script, { files, config });
  expect((await run.say(REQUEST)).reason).toBe("done");
  return run;
}

describe("a server that silently truncates the prompt", () => {
  test.each([
    ["stays at its window", (bytes) => Math.min(bytes / 4, 6000)],
    ["hovers under it", (bytes, n) => Math.min(bytes / 4, 5900 - ((n * 137) % 400))],
    ["falls to half", (bytes) => (bytes / 4 > 6000 ? 3000 : bytes / 4)],
  ])("is noticed from a count that %s, and the reply to the cut prompt is not used", async (_, count) => {
    const { all, conversation, endpoint } = await readAll(count);
    expect(all("notice")).toMatchObject([{ about: "truncated", compacting: true }]);
    expect(all("retry")).toMatchObject([{ failure: { kind: "truncated" } }]);
    expect(conversation.model.window.size).toBeLessThanOrEqual(6000);
    expect(endpoint.requests.filter(({ raw }) => raw.length > 24_000).length).toBeLessThanOrEqual(2);
    expect(textOf(endpoint.last)).toContain(REQUEST);
  });

  test("is only reported where the user has set the window", async () => {
    const { all } = await readAll((bytes) => Math.min(bytes / 4, 6000), { config: "[context]\nmax_tokens = 99000" });
    expect({ notices: all("notice"), retries: all("retry") }).toMatchObject({
      notices: [{ about: "truncated", compacting: false }],
      retries: [],
    });
  });

  test("fails a first message that is too long for it", async () => {
    const { say, endpoint } = await bench(() => ({ ...DONE, usage: { prompt_tokens: 4096 } }), { mode: "plan" });
    expect(await say("word ".repeat(3000))).toMatchObject({ reason: "error", failure: { kind: "truncated" } });
    expect(endpoint.requests).toHaveLength(1);
  });

  test.each([
    ["a frugal tokenizer", (bytes) => bytes / 9, PROSE],
    ["a frugal tokenizer on Chinese", (bytes) => bytes / 8, chapters("然后他们又遇到了下一件事情，大家都很高兴")],
    ["text that packs tightly", (_, n) => 1200 + n * 130, chapters("=".repeat(90))],
    ["a count that never moves", () => 2000, PROSE],
    ["a gateway that adds a little now and then", (bytes, n) => bytes / 4 + (n % 2) * 400, PROSE],
  ])("is not wrongly detected in %s", async (_, count, files) => {
    expect((await readAll(count, { files })).all("notice")).toEqual([]);
  });

  test("is not wrongly detected if the server only drops the last turn's reasoning", async () => {
    const counted = (answer, input, output) => ({
      ...answer,
      usage: { prompt_tokens: input, completion_tokens: output },
    });
    const script = [
      counted({ ...read("0.txt"), reasoning: "Hm" }, 1200, 3000),
      counted(DONE, 5000, 5),
      counted(DONE, 3000, 5),
    ];
    const { say, all } = await bench(script, { files: PROSE });
    await say();
    await say("word ".repeat(1000));
    expect(all("notice")).toEqual([]);
  });
});

describe("a model that never sees the tools", () => {
  test("is noticed from the usage, once", async () => {
    const { say, all } = await bench(({ messages }) => ({
      ...DONE,
      usage: { prompt_tokens: Math.round(JSON.stringify(messages).length / 4) },
    }));
    await say();
    await say();
    expect(all("notice")).toMatchObject([{ about: "toolsIgnored" }]);
  });

  test("is noticed from what a local server says of its template", async () => {
    const pages = {
      "/v1/models": { data: [{ id: "model.gguf", meta: {} }] },
      "/props": { chat_template_caps: { supports_tools: false, supports_tool_calls: false } },
    };
    const { origin } = await listen(({ url }, response) =>
      response.end(JSON.stringify(pages[url.split("?")[0]]) ?? HELLO),
    );
    const { ask, model, notices } = connect(`${origin}/v1`);
    await model.lookUpFacts();
    await ask([user("Fix it")]);
    expect(notices).toMatchObject([{ about: "toolsIgnored" }]);
  });

  test("can still chat, with tools = false", async () => {
    const script = ({ tools }) => (tools ? refuse(400, "smol does not support tools") : DONE);
    expect(await (await bench(script)).say()).toMatchObject({ failure: { kind: "noTools" } });
    const { say, endpoint } = await bench(script, { config: "[model]\ntools = false" });
    expect((await say()).reason).toBe("done");
    expect(textOf(endpoint.last)).toContain("You have no tools");
  });
});
