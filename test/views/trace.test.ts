import { expect, test } from "vitest";
import { rowLine } from "../../src/views/row-summary.ts";
import { Trace } from "../../src/views/trace.ts";
import {
  approvedTurn,
  asked,
  BUSY,
  command,
  compaction,
  decision,
  ended,
  log,
  reply,
  request,
  result,
  user,
} from "./events.ts";

const rowsOf = (...bodies) => Trace.of(log(...bodies)).rows;
const outline = (rows) => rows.map(({ kind, status, ms }) => `${kind} ${status} ${ms}`);

test("a turn's time is split between the model, the user and the tools", () => {
  const { rows, open } = Trace.of(approvedTurn());
  expect(outline(rows)).toEqual([
    "turn ok 0",
    "model ok 1000",
    "call ok 500",
    "approval ok 2000",
    "model ok 500",
    "end ok 4000",
  ]);
  expect(rows.at(-1).totals).toMatchObject({
    steps: 2,
    input: 3000,
    cached: 500,
    output: 25,
    ms: { model: 1500, approval: 2000, call: 500, retry: 0 },
  });
  expect(open).toEqual([]);
});

test("a row reads as one line", () => {
  const lines = Trace.of(approvedTurn()).rows.map((row) => rowLine(row, "en"));
  expect(lines[1]).toMatch(/^✓ {2}1 model {2}1\.0k → 20 · .*250ms · 1\.0s$/);
  expect(lines[2]).toBe("✓    run_command  npm test · 500ms");
});

test("each row is returned once when it finishes, even after old rows are freed", () => {
  const trace = new Trace();
  const finished = approvedTurn().flatMap((event) => {
    trace.forget();
    return trace.apply(event).map(({ kind }) => `${event.type}: ${kind}`);
  });
  expect(finished).toEqual([
    "user: turn",
    "reply: model",
    "decision: approval",
    "result: call",
    "reply: model",
    "ended: end",
  ]);
});

test("a retry repeats its step, with all that the failed request sent", () => {
  const rows = rowsOf(
    user("hi"),
    request(),
    { type: "retry", failure: BUSY, waitMs: 700, at: 1100 },
    request({ at: 1800 }),
    reply({ at: 2000 }),
    request(),
  );
  expect(outline(rows).slice(1, 4)).toEqual(["model failed 100", "retry failed 700", "model ok 200"]);
  const requests = rows.filter(({ kind }) => kind === "model");
  expect(requests.map(({ step }) => step)).toEqual([1, 1, 2]);
  expect(requests.map(({ sent }) => sent.length)).toEqual([1, 1, 0]);
});

test("an interruption cancels what is open, and a queued call took no time", () => {
  const calls = [command("a", "one"), command("b", "two")];
  const rows = rowsOf(user("hi"), reply({ calls }), decision("a"), ended({ reason: "interrupted", at: 1300 }));
  expect(outline(rows).slice(1)).toEqual(["call cancelled 300", "call cancelled 0", "end cancelled 300"]);
});

test("an approval is listed under its call, which shows the command as the user edited it", () => {
  const calls = [command("a", "rm -r ."), command("b", "ls")];
  const rows = rowsOf(reply({ calls }), asked("a"), decision("a", { command: "rm x" }));
  expect(rows.map(({ kind, target }) => `${kind} ${target}`)).toEqual(["call rm x", "approval rm -r .", "call ls"]);
});

test("late changes attach to the right call when its id was reused, and unlisted files are counted", () => {
  const step = [reply({ calls: [command("a", "make")] }), decision("a"), result("a")];
  const changes = { type: "changes", of: 3, files: [{ path: "x", change: "added" }], total: 4 };
  const rows = rowsOf(user("hi"), ...step, ...step, changes, ended());
  expect(rows.filter(({ kind }) => kind === "call").map((row) => row.changes?.total)).toEqual([4, undefined]);
  expect(rows.at(-1).totals.files.size).toBe(4);
});

test("a steering message starts no turn, and a summary counts for tokens but not as a step", () => {
  const summary = compaction({ summary: "s", usage: { input: 70 } });
  const rows = rowsOf(
    user("a"),
    request({ summary: true }),
    summary,
    user("b", { steering: true }),
    ended(),
    user("c"),
  );
  expect(rows.filter(({ kind }) => kind === "turn").map(({ number }) => number)).toEqual([1, 1, 2]);
  expect(rows.at(-2).totals).toMatchObject({ steps: 0, input: 70 });
});

test("redo restores only the turn that was undone last", () => {
  const undo = (from) => ({ type: "undo", from, kept: [] });
  const rows = rowsOf(user("a"), user("b"), undo(2), undo(1), { type: "redo", kept: ["x"] });
  expect(rows.slice(0, 2).map(({ undoneBy }) => undoneBy?.seq)).toEqual([undefined, 3]);
  expect(rows.slice(2).map(({ message, status }) => `${message} ${status}`)).toEqual(["b ok", "a ok", "a failed"]);
});

test.each([
  ["half was reused", 4000, 2000, {}, undefined],
  ["less was reused", 4000, 1999, {}, "endpoint"],
  ["over five minutes passed", 4000, 0, { at: 301_001 }, "expired"],
  ["the prompt was too small to cache", 2047, 0, {}, undefined],
  ["the endpoint gives no figure", 4000, undefined, {}, undefined],
  ["the model changed", 4000, 0, { cacheBreak: "model" }, "model"],
])("the cache miss when %s", (_, input, cached, second, miss) => {
  const rows = rowsOf(request(), reply({ usage: { input } }), request(second), reply({ usage: { input, cached } }));
  expect(rows[1].cacheMiss).toBe(miss);
});
