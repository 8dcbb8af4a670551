import { appendFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cutToTokens, estimateTokens } from "../../src/util/text.ts";
import { Trace } from "../../src/views/trace.ts";
import { bench, read, textOf, together } from "../support/bench.ts";
import { call, DONE, MODEL, refuse } from "../support/endpoint.ts";

const REQUEST = "Read every chapter, and never touch the index.";
const NOTES = { text: "NOTES-SO-FAR" };
const TOO_LONG = refuse(400, "This model's maximum context length is 8000 tokens. However, you requested 9000 tokens.");
const chapter = (n, lines = 50) => `${`chapter ${n} `.padEnd(59, "word ")}\n`.repeat(lines);
const chapters = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`${n}.txt`, chapter(n)]));
const isSummary = ({ body }) => !body.tools;

/** One long turn: a plan, and then twelve chapters of about 850 tokens each. */
async function longTurn(config, { summary = NOTES, files = {}, refuses = () => false, ...options } = {}) {
  const answers = [
    call("update_plan", { steps: [{ title: "Read the lot", status: "doing" }] }),
    ...Object.keys(chapters).map(read),
  ];
  const script = (body) => {
    if (refuses(body)) return TOO_LONG;
    return isSummary({ body }) ? summary : (answers.shift() ?? DONE);
  };
  return bench(script, { config: `[context]\n${config}`, files: { ...chapters, ...files }, ...options });
}

describe("when the history exceeds the threshold", () => {
  test("the older part is summarised, and the request, instructions, mode and plan stay word for word", async () => {
    const files = { "AGENTS.md": "Indent with tabs." };
    const { conversation, say, all, endpoint } = await longTurn("max_tokens = 8000", { files, mode: "plan" });
    expect((await say(REQUEST)).reason).toBe("done");
    expect(all("compaction").length).toBeGreaterThan(1);
    for (const { before, after } of all("compaction")) expect(after).toBeLessThan(before);
    for (const { tokens } of all("request")) expect(tokens).toBeLessThanOrEqual(6000);
    const sent = textOf(endpoint.last);
    for (const kept of [REQUEST, "Indent with tabs.", "Plan mode is on", "[doing] Read the lot", NOTES.text])
      expect(sent).toContain(kept);
    expect(endpoint.results.at(-1)).toContain("50\tchapter 11");
    expect(sent).not.toContain("50\tchapter 0");
    expect(textOf(endpoint.requests.filter(isSummary)[1])).toContain(NOTES.text);
    expect(conversation.read().filter(({ type }) => type === "result")).toHaveLength(13);
    expect(all("request").filter(({ cacheBreak }) => cacheBreak === "compaction")).toHaveLength(
      all("compaction").length,
    );
  });

  test.each([
    [0.3, true],
    [0.9, false],
  ])("with compact_threshold = %d, whether it compacts is %s", async (threshold, compacts) => {
    const { say, all } = await longTurn(`max_tokens = 20000\ncompact_threshold = ${threshold}`);
    await say();
    expect(all("compaction").length > 0).toBe(compacts);
  });

  test.each([
    [0, 0],
    [1, 1],
    [4, 2],
  ])("keep_recent_messages = %d keeps %d results, each with its call", async (keep, results) => {
    const { say, endpoint } = await longTurn(`max_tokens = 12000\nkeep_recent_messages = ${keep}`);
    expect((await say()).reason).toBe("done");
    const next = endpoint.requests[endpoint.requests.findIndex(isSummary) + 1];
    expect(next.body.messages.filter(({ role }) => role === "tool")).toHaveLength(results);
  });

  test.each([true, false])("truncating asks no model, with preserve_tool_calls = %s", async (preserve) => {
    const { say, all, endpoint } = await longTurn(
      `max_tokens = 12000\n[context.compact]\nstrategy = "truncate"\npreserve_tool_calls = ${preserve}`,
    );
    await say();
    expect({ compactions: all("compaction").length, summaryRequests: endpoint.requests.filter(isSummary) }).toEqual({
      compactions: 1,
      summaryRequests: [],
    });
    expect(textOf(endpoint.last).includes('read_file {"path":"0.txt"} → ok')).toBe(preserve);
  });

  test("summary_model is used for the summary and for nothing else", async () => {
    const { say, endpoint } = await longTurn('max_tokens = 8000\n[context.compact]\nsummary_model = "test-small"');
    await say();
    const models = endpoint.requests.map((each) => `${each.body.model} ${isSummary(each)}`);
    expect(new Set(models)).toEqual(new Set([`${MODEL} false`, "test-small true"]));
  });

  test.each([
    ["is refused", refuse(403, "Not for you")],
    ["does not fit", TOO_LONG],
    ["rambles", { text: "and so on ".repeat(5000) }],
  ])("the task goes on when the summary %s", async (_, summary) => {
    const { say, all, endpoint } = await longTurn("max_tokens = 8000", { summary });
    expect((await say(REQUEST)).reason).toBe("done");
    expect(all("request").at(-1).tokens).toBeLessThan(7000);
    expect(textOf(endpoint.last)).toContain(REQUEST);
  });

  test("an account with no balance ends the turn without dropping any history", async () => {
    const { say, all } = await longTurn("max_tokens = 8000", { summary: refuse(402, "Insufficient Balance") });
    expect(await say()).toMatchObject({ reason: "error", failure: { kind: "balance" } });
    expect(all("compaction")).toEqual([]);
  });

  test("what the user types during the summary goes with the very next request", async () => {
    const { conversation, say, on, endpoint } = await longTurn("max_tokens = 12000");
    on("request", ({ summary }) => summary && conversation.waiting.push({ text: "Skip the epilogue." }));
    await say();
    expect(textOf(endpoint.requests[endpoint.requests.findIndex(isSummary) + 1])).toContain("Skip the epilogue.");
  });

  test("an interrupted summary drops nothing", async () => {
    const { conversation, say, on, all } = await longTurn("max_tokens = 8000", { summary: { stall: true } });
    on("request", ({ summary }) => summary && conversation.interrupt());
    expect((await say()).reason).toBe("interrupted");
    expect(all("compaction")).toEqual([]);
  });

  test("the usage that the endpoint reports takes priority over the estimate", async () => {
    const script = [read("0.txt"), { ...DONE, usage: { prompt_tokens: 7000 } }, NOTES, DONE];
    const config = "[context]\nmax_tokens = 8000\nkeep_recent_messages = 1";
    const { say, all } = await bench(script, { config, files: chapters });
    await say();
    await say();
    expect(all("compaction")[0].before).toBeGreaterThan(7000);
  });

  test("a request that alone fills the window is not compacted again and again", async () => {
    const script = (_, n) => (n < 6 ? read(`absent-${n}`) : DONE);
    const { say, all } = await bench(script, { config: "[context]\nmax_tokens = 8000" });
    expect((await say("word ".repeat(6000))).reason).toBe("done");
    expect(all("compaction")).toEqual([]);
  });

  test("the model is told when even its newest results were dropped", async () => {
    const reads = Object.keys(chapters).map(read);
    const script = [together(...reads, ...reads), NOTES, DONE];
    const { say, endpoint } = await bench(script, { config: "[context]\nmax_tokens = 8000", files: chapters });
    await say();
    expect(textOf(endpoint.last)).toContain("ask for less at a time");
    expect(estimateTokens(textOf(endpoint.requests[1]))).toBeLessThan(8000);
  });
});

describe("when the endpoint refuses a request as too long", () => {
  test("the real context window is learned from the first refusal", async () => {
    const refuses = (body) => estimateTokens(JSON.stringify(body)) > 8000;
    const { conversation, say, all } = await longTurn("", { refuses });
    expect((await say()).reason).toBe("done");
    expect(all("retry")).toMatchObject([{ change: "window" }]);
    expect(conversation.model.window.size).toBe(8000);
  });

  test.each([0, 8])("the turn ends if every request after the first %d is refused", async (good) => {
    let requests = 0;
    const { say } = await longTurn("", { refuses: () => ++requests > good });
    expect(await say()).toMatchObject({ reason: "error", failure: { kind: "overflow" } });
    expect(requests).toBeLessThanOrEqual(good + 5);
  });
});

describe("manual compaction", () => {
  test("the focus reaches the summary, which is not streamed as an answer", async () => {
    const { conversation, say, endpoint } = await longTurn("");
    await say();
    const deltas = [];
    conversation.deltas.listen((delta) => deltas.push(delta));
    expect(await conversation.compact("the plot")).toBe("compacted");
    expect(textOf(endpoint.last)).toContain("Focus on: the plot");
    expect({ summary: conversation.history.summary, deltas }).toEqual({ summary: NOTES.text, deltas: [] });
  });

  test.each([
    ["is refused", refuse(400, "No"), "failed"],
    ["finds the account empty", refuse(402, "Insufficient Balance"), "failed"],
    ["comes back blank", { text: " " }, "failed"],
    ["is only a call", read("0.txt"), "failed"],
    ["is interrupted", { stall: true }, "cancelled"],
  ])("a summary that %s changes nothing, and its trace row is closed", async (_, summary, status) => {
    const { conversation, say, on, all } = await longTurn("[model]\nmax_retries = 0", { summary });
    await say();
    const before = conversation.history.prompt;
    on("request", () => summary.stall && conversation.interrupt());
    await conversation.compact().catch(() => {});
    expect(conversation.history.prompt).toEqual(before);
    expect(all("notice")).toMatchObject([{ about: "notCompacted" }]);
    const trace = Trace.of(conversation.read());
    expect({ open: trace.open, lastStatus: trace.rows.at(-1).status }).toEqual({ open: [], lastStatus: status });
  });

  test("a summary that was interrupted by a kill is closed when the conversation is reopened", async () => {
    const { conversation, say, start, fileOf } = await longTurn("");
    await say();
    await conversation.close();
    appendFileSync(
      fileOf(conversation.id),
      JSON.stringify({ type: "request", seq: 999, at: 1, model: MODEL, summary: true }),
    );
    expect(Trace.of((await start({ open: { newest: true } })).conversation.read()).open).toEqual([]);
  });

  test("an empty conversation is left alone", async () => {
    const { conversation, events } = await bench([]);
    expect({ outcome: await conversation.compact(), events }).toEqual({ outcome: "tooShort", events: [] });
  });
});

test("a text cut to a number of tokens fits, however Chinese and ASCII are mixed", () => {
  const run = fc.tuple(fc.constantFrom("a", "汉", "😀", "line\n"), fc.nat(3000)).map(([piece, n]) => piece.repeat(n));
  fc.assert(
    fc.property(fc.array(run), fc.integer({ min: 20, max: 2000 }), (runs, tokens) => {
      const cut = cutToTokens(runs.join(""), tokens);
      expect(estimateTokens(cut)).toBeLessThanOrEqual(tokens);
      expect(cut.isWellFormed()).toBe(true);
    }),
  );
});

test("a task that was stopped at the step limit stays word for word after a typed 'go on'", async () => {
  const { conversation, say, endpoint } = await bench((_, n) => (n < 2 ? read("a") : DONE), {
    files: { a: "words\n".repeat(500) },
    config: '[context]\nkeep_recent_messages = 1\ncompact.strategy = "truncate"',
    maxSteps: 2,
  });
  await say("Make marmalade.");
  await say("go on");
  expect(await conversation.compact()).toBe("compacted");
  await say();
  expect(textOf(endpoint.last)).toContain("Make marmalade.");
});
