import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { takeBack } from "../../src/features/undo/actions.ts";
import { bench, expectOnePrefix, read, textOf, write } from "../support/bench.ts";
import { DONE } from "../support/endpoint.ts";

const breaksIn = (all) => all("request").map(({ cacheBreak }) => cacheBreak);

test("each request begins with the one before, across turns, modes, new instructions, a resume and a fork", async () => {
  const script = (_, n) => (n % 2 ? DONE : { ...read("AGENTS.md"), reasoning: "Let me look." });
  const { conversation, say, all, start, work, endpoint } = await bench(script, {
    files: { "AGENTS.md": "Use tabs." },
  });
  await say();
  conversation.setMode("plan");
  await say();
  work.write("AGENTS.md", "Use spaces.");
  await say();
  await conversation.close();
  for (const fork of [false, true]) {
    const later = await start({ mode: "ask", open: { newest: true, fork } });
    await later.say();
    expect(breaksIn(later.all)).toEqual([undefined, undefined]);
  }
  expectOnePrefix(endpoint.requests);
  expect(breaksIn(all).filter(Boolean)).toEqual([]);
  // The last note tells of the edit to a file that the model has read.
  expect(all("note").map(({ topic }) => topic)).toEqual(["mode", "instructions", undefined]);
  expect(textOf(endpoint.last)).toMatch(/Use tabs.*Plan mode is on.*are now these.*Use spaces.*mode has ended/s);
});

test("the built-in prompt and tools take at most 6,000 bytes", async () => {
  const { say, endpoint } = await bench([DONE]);
  await say();
  const { messages, tools } = endpoint.last.body;
  expect(Buffer.byteLength(messages[0].content + JSON.stringify(tools))).toBeLessThanOrEqual(6000);
});

test.each([
  [
    "model",
    ({ conversation }) => {
      const { connection } = conversation.model;
      conversation.connect({ ...connection, endpoint: { ...connection.endpoint, model: "test-small" } });
    },
  ],
  ["tools", ({ addTool }) => addTool("extra", () => "")],
  ["undo", ({ conversation }) => takeBack(conversation)],
])("a request names %s as what broke the prefix, once", async (cause, change) => {
  const it = await bench(() => DONE);
  await it.say();
  await change(it);
  await it.say();
  await it.say();
  expect(breaksIn(it.all)).toEqual([undefined, cause, undefined]);
});

test("reloading a plugin's tools after a resume does not change the prompt prefix", async () => {
  const { conversation, say, addTool, start, endpoint } = await bench(() => DONE);
  addTool("extra", () => "");
  await say();
  await conversation.close();
  const later = await start({ open: { newest: true } });
  later.on("user", () => later.addTool("extra", () => ""));
  await later.say();
  expectOnePrefix(endpoint.requests);
  expect(breaksIn(later.all)).toEqual([undefined]);
});

test("a mode change within a turn applies to the next call, and the model is told", async () => {
  const { conversation, say, on, statuses, endpoint } = await bench([write("a", "a"), write("b", "b"), DONE]);
  on("result", () => {
    conversation.setMode("plan");
  });
  await say();
  expect(statuses()).toEqual(["ok", "denied"]);
  expect(endpoint.requests[1].body.messages.at(-1).content).toContain("Plan mode is on");
  expectOnePrefix(endpoint.requests);
});

test("the model is told about the sandbox only if there is one", async () => {
  const { say, warnings, endpoint } = await bench([DONE], { mode: "auto" });
  await say();
  expect(textOf(endpoint.last).includes("run unasked in a sandbox")).toBe(warnings.length === 0);
});

test("the model is told when the first of two instruction files is removed", async () => {
  const { say, all, home } = await bench(() => DONE, {
    files: { "AGENTS.md": "Use tabs." },
    homeFiles: { ".reins/AGENTS.md": "Speak French." },
  });
  await say();
  rmSync(home.path(".reins/AGENTS.md"));
  await say();
  await say();
  expect(all("note")).toMatchObject([{ topic: "instructions", text: expect.not.stringContaining("French") }]);
});
