import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { reversalLines } from "../../src/views/reversal.ts";
import { call, DONE, shell } from "../support/endpoint.ts";
import { bench, expectOnePrefix, textOf, together, write } from "./bench.ts";

/** The first turn rewrites `a`; the second rewrites it again, and makes `b` with a command. */
async function twoTurns(options = {}) {
  const script = [write("a", "one\n"), DONE, together(write("a", "two\n"), shell("echo made > b")), DONE];
  const it = await bench((_, n) => script[n] ?? DONE, { files: { a: "zero\n" }, mode: "full", ...options });
  await it.say("First.");
  await it.say("Second.");
  const heard = async () => {
    await it.say("Next.");
    return textOf(it.endpoint.last);
  };
  return { ...it, heard, state: () => [it.work.text("a"), it.work.has("b")] };
}

test("undo restores what it previewed, and takes the turn out of the history", async () => {
  const { conversation, state, heard } = await twoTurns();
  const preview = conversation.previewUndo();
  expect(preview).toMatchObject({
    message: "Second.",
    files: [
      { path: "a", byCommand: false },
      { path: "b", byCommand: true },
    ],
  });
  expect(state()).toEqual(["two\n", true]);
  expect(await conversation.undo()).toEqual(preview);
  expect(state()).toEqual(["one\n", false]);
  expect((await heard()).match(/First\.|Second\.|ran undo/g)).toEqual(["First."]);
});

test("redo, also in a later run, brings back the files and the very same history", async () => {
  const { conversation, state, start, endpoint } = await twoTurns();
  await conversation.undo();
  await conversation.undo();
  await expect(conversation.undo()).rejects.toThrow("no turn to undo");
  await conversation.close();
  const later = await start({ mode: "full", open: { newest: true } });
  expect([(await later.conversation.redo()).message, state()]).toEqual(["First.", ["one\n", false]]);
  expect([(await later.conversation.redo()).message, state()]).toEqual(["Second.", ["two\n", true]]);
  await expect(later.conversation.redo()).rejects.toThrow("nothing to redo");
  await later.say();
  expectOnePrefix(endpoint.requests);
});

test("rewind takes back several turns in one step", async () => {
  const { conversation, state } = await twoTurns();
  await conversation.undo(conversation.turns()[0].seq);
  expect([conversation.turns(), state()]).toEqual([[], ["zero\n", false]]);
  await conversation.redo();
  expect([conversation.turns().length, state()]).toEqual([2, ["two\n", true]]);
});

test("a new turn ends the chance to redo", async () => {
  const { conversation, heard } = await twoTurns();
  await conversation.undo();
  await heard();
  await expect(conversation.redo()).rejects.toThrow("nothing to redo");
});

test.each([
  ["undo", false],
  ["redo", true],
])("%s leaves the user's own edit, and the model is told", async (name, hasB) => {
  const { conversation, work, state, heard } = await twoTurns();
  if (name === "redo") await conversation.undo();
  work.write("a", "mine\n");
  expect((await conversation[name]()).kept).toEqual(["a"]);
  expect(state()).toEqual(["mine\n", hasB]);
  expect(await heard()).toMatch(new RegExp(`ran ${name}.*: a\n`));
});

test("undo reaches back past a compaction", async () => {
  const { conversation, heard } = await twoTurns({ config: "[context]\nkeep_recent_messages = 0" });
  await conversation.compact();
  await conversation.undo();
  expect((await heard()).match(/First\.|Second\.|were dropped/g)).toEqual(["First."]);
});

test("undo takes back the plan, and the steering, of its turn", async () => {
  const { conversation, say } = await bench([
    call("update_plan", { steps: [{ title: "Look", status: "todo" }] }),
    DONE,
  ]);
  conversation.waiting.push({ text: "And this." });
  await say("Plan it.");
  expect((await conversation.undo()).message).toBe("Plan it.\nAnd this.");
  expect(conversation.history).toMatchObject({ plan: [], entries: [] });
});

test("a damaged store changes neither the files nor the history", async () => {
  const { conversation, workspace, state } = await twoTurns();
  rmSync(join(workspace.settings.store, "snapshots"), { recursive: true });
  await expect(conversation.undo()).rejects.toThrow("nothing was changed");
  expect([conversation.turns().length, state()]).toEqual([2, ["two\n", true]]);
});

test("the conversation's diff is the net of the turns in effect", async () => {
  const { conversation } = await twoTurns();
  expect(conversation.diff().diff.match(/^[+-]\w+/gm)).toEqual(["-zero", "+two", "+made"]);
  await conversation.undo();
  expect(conversation.diff().diff.match(/^[+-]\w+/gm)).toEqual(["-zero", "+one"]);
});

test("a file that was moved in from an ignored path is the only copy, and stays", async () => {
  const files = { ".gitignore": "notes\ndist/\n", notes: "mine", "dist/a": "built", tracked: "old" };
  const command = "mv notes notes.bak; mv dist out; mv tracked renamed; echo more >> renamed; cp -p out/a copy";
  const { conversation, say, work } = await bench([shell(command), DONE], { files, mode: "full" });
  await sleep(100);
  await say();
  expect((await conversation.undo()).kept.sort()).toEqual(["notes.bak", "out/a"]);
  expect(["notes.bak", "out/a", "tracked"].map(work.text)).toEqual(["mine", "built", "old"]);
  expect(["renamed", "copy"].filter(work.has)).toEqual([]);
});

test("the user's edit between two turns is not the conversation's, and a rewind stops at it", async () => {
  const script = [shell("echo one >> a"), DONE, shell("echo two >> a"), DONE];
  const { conversation, say, work } = await bench(script, { files: { a: "" }, mode: "full" });
  await say();
  work.write("a", "one\nmine\n");
  await say();
  const { files, diff } = conversation.diff();
  expect([files.length, diff.match(/^\+\w+/gm)]).toEqual([1, ["+one", "+two"]]);
  const lines = reversalLines(await conversation.undo(conversation.turns()[0].seq), "en");
  expect([work.text("a"), lines]).toEqual(["one\nmine\n", [expect.stringMatching(/M a .*only back to/)]]);
});
