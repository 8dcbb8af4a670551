import { expect, test } from "vitest";
import { bench, cast, delegate, read, together, write, YES } from "../support/bench.ts";
import { call, DONE, shell } from "../support/endpoint.ts";

const files = { "a.txt": "one\ntwo\n" };
const replace = write("a.txt", "new\n");
const edit = call("edit_file", { path: "a.txt", old_text: "one", new_text: "1" });

test.each(["ask", "review"])("in %s mode, the refusal shows the file, and the next call succeeds", async (mode) => {
  const { say, statuses, endpoint, work } = await bench([replace, replace, DONE], { files, mode, approve: YES });
  await say();
  expect(statuses()).toEqual(["failed", "ok"]);
  expect(endpoint.results[0]).toMatch(/have not seen.*\n1\tone\n2\ttwo$/);
  expect(work.text("a.txt")).toBe("new\n");
});

test.each([
  ["a read", [read("a.txt")], "ok"],
  ["cat", [shell("cat a.txt")], "ok"],
  ["a read and an edit", [read("a.txt"), edit], "ok"],
  ["reads of every line", [1, 2].map((offset) => call("read_file", { path: "a.txt", offset, limit: 1 })), "ok"],
  ["a read of one line", [call("read_file", { path: "a.txt", limit: 1 })], "failed"],
  ["head", [shell("head -1 a.txt")], "failed"],
  ["an edit alone", [edit], "failed"],
  ["cat and a command that changes the file", [shell("cat a.txt"), shell("echo one > a.txt")], "failed"],
])("write_file after %s", async (_, before, status) => {
  const { say, statuses } = await bench([...before, replace, DONE], { files, approve: YES });
  await say();
  expect(statuses().at(-1)).toBe(status);
});

test.each([
  ["a read", read("a.txt")],
  ["cat", shell("cat a.txt")],
  ["a refusal", replace],
])("%s in the same reply does not count, since the model wrote both calls before any result", async (_, first) => {
  const { say, work } = await bench([together(first, replace), DONE], { files, approve: YES });
  await say();
  expect(work.text("a.txt")).toBe(files["a.txt"]);
});

test("the model may replace a file that it created in the same reply", async () => {
  const { say, statuses } = await bench([together(write("a.txt", "first"), replace), DONE]);
  await say();
  expect(statuses()).toEqual(["ok", "ok"]);
});

test.each([
  ["@a.txt", undefined, "ok"],
  ["@a.txt:1", undefined, "failed"],
  ["@a.txt", "one\n", "failed"],
])("write_file after attaching %s, and the user saving %j", async (text, saved, status) => {
  const { workspace, conversation, statuses, work } = await bench([replace, DONE], { files });
  const attachments = await workspace.attach(text);
  if (saved) work.write("a.txt", saved);
  await conversation.send({ text, attachments });
  expect(statuses()).toEqual([status]);
});

test.each([
  ["a secret file", ".env", {}],
  ["a file outside the workspace", "~/notes.txt", {}],
  [
    "a file whose reading a hook guards",
    "a.txt",
    { config: '[[hooks]]\non = "before_tool"\ntools = ["read_file"]\ncommand = "exit 2"' },
  ],
])("the refusal does not show %s", async (_, path, more) => {
  const content = "PRIVATE WORDS\n";
  const { say, endpoint } = await bench([write(path, "x"), DONE], {
    files: { ".env": content, "a.txt": content },
    homeFiles: { "notes.txt": content },
    approve: YES,
    ...more,
  });
  await say();
  expect(endpoint.results[0]).toMatch(/^failed.*Read it with read_file first\.$/);
});

test("what the model has read still counts after a resume", async () => {
  const { say, conversation, start } = await bench([read("a.txt"), DONE, replace, DONE], { files });
  await say();
  conversation.close();
  const resumed = await start({ open: { id: conversation.id } });
  await resumed.say();
  expect(resumed.statuses()).toEqual(["ok"]);
});

test("a read that compaction has dropped no longer counts", async () => {
  const filler = Array.from({ length: 12 }, (_, i) => ({ text: `Answer ${i}. ${"words ".repeat(200)}` }));
  const script = [read("a.txt"), ...filler, { text: "A summary." }, replace, DONE];
  const { say, conversation, statuses } = await bench(script, { files });
  for (const _ of filler) await say();
  await conversation.compact();
  await say();
  expect(statuses()).toEqual(["ok", "failed"]);
});

test("what a subagent has read does not count for its parent", async () => {
  const script = cast({ Go: [delegate("LOOK"), replace, DONE], LOOK: [read("a.txt"), { text: "Read it." }] });
  const { say, statuses } = await bench(script, { files });
  await say();
  expect(statuses()).toEqual(["ok", "failed"]);
});
