import { PassThrough } from "node:stream";
import { stripVTControlCharacters as bare } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { drawItem } from "../../../src/frontends/tui/draw/chat-items.ts";
import { deferDiffLine, drawDiffLine } from "../../../src/frontends/tui/draw/diff.ts";
import { drawPlan } from "../../../src/frontends/tui/draw/plan.ts";
import { Pacer } from "../../../src/frontends/tui/state/pacer.ts";
import { drawCode, GrowingCode } from "../../../src/frontends/tui/text/code-block.ts";
import { highlight, highlighter } from "../../../src/frontends/tui/text/highlight.ts";
import { cut } from "../../../src/frontends/tui/text/lines.ts";
import { drawMarkdown } from "../../../src/frontends/tui/text/markdown.ts";
import { cutPath } from "../../../src/frontends/tui/text/paths.ts";
import width, { setAmbiguousWide } from "../../../src/frontends/tui/text/width.ts";
import { readDiff } from "../../../src/views/diff.ts";

const LOOK = { columns: 60, language: "en", unfolded: false };
const shown = (lines) => bare(lines.join("\n"));

test.each([
  "see shop/__init__.py and __main__",
  "call __repr__() in pkg/_util_.py",
  "2*3*4 is 24",
  "match src/**/*.ts and test/**/*.js",
  "*.ts and *.js",
  "&constructor; stays",
])("%j is shown as it was written", (text) => {
  expect(shown(drawMarkdown(text, 60))).toBe(text);
});

test("emphasis is still drawn", () => {
  expect(shown(drawMarkdown("**bold**, *slanted*, _also_ and __two words__.", 60))).toBe(
    "bold, slanted, also and two words.",
  );
});

test.each([
  ["quotes", `${">".repeat(5000)} deep`],
  ["quotes that fit the stack but not the screen", `${"> ".repeat(40)}deep`],
  ["lists", Array.from({ length: 60 }, (_, i) => `${"  ".repeat(i)}- deep`).join("\n")],
  ["emphasis", `${"*a ".repeat(1500)}deep${" a*".repeat(1500)}`],
])("deeply nested %s lose no word", (_, text) => {
  const lines = drawMarkdown(`${text}\n\nEND`, 60);
  expect(shown(lines).replaceAll("\n", "")).toMatch(/deep.*END/);
  expect(Math.max(...lines.map((line) => width(line)))).toBeLessThanOrEqual(60);
});

test("the nesting limit is reached long before the stack overflows", async () => {
  const emphasis = (depth) => shown(drawMarkdown(`${"*a ".repeat(depth)}deep${" a*".repeat(depth)}`, 60));
  expect([emphasis(50).includes("*"), emphasis(150).includes("*")]).toEqual([false, true]);
  highlight("", "js");
  await highlighter.loading;
  const isColoured = (code) => highlight(code, "js") !== code;
  expect([10, 150, 6000].map((depth) => isColoured("`${".repeat(depth)))).toEqual([true, false, false]);
});

test("an item that cannot be drawn is shown as plain text", () => {
  expect(shown(drawItem({ type: "user", text: "still here", attachments: [null] }, LOOK))).toContain("still here");
});

test("a folded output shows its failure as well as its end", () => {
  const noise = (word) => Array.from({ length: 30 }, (_, i) => `${word} ${i}, 0 failed`);
  const text = [
    "failed: exit code 1",
    ...noise("before"),
    "TypeError: total is not a function",
    ...noise("after"),
  ].join("\n");
  const call = {
    type: "call",
    call: { name: "run_command" },
    target: "npm test",
    result: { status: "failed", exitCode: 1, text },
  };
  const lines = drawItem(call, LOOK);
  expect(shown(lines)).toMatch(/29 more lines.*│ TypeError: total.*24 more lines.*after 29/s);
  expect(lines.length).toBeLessThan(14);
});

test("a diff has the colours of its language, and marks the changed words", async () => {
  highlight("", "js");
  await highlighter.loading;
  const diff = readDiff(
    "--- a.py\n+++ a.py\n@@ -1,1 +1,1 @@\n-def total(items): return 1\n+def total(items): return 22\n@@ -5,0 +5,1 @@\n+def more(): pass\n",
  );
  const [added] = drawDiffLine(diff, 2, 60);
  expect(drawDiffLine(diff, 4, 60)[0]).toContain("\x1b[35mdef");
  expect(added.match(/\x1b\[7m(.*?)\x1b\[27m/g).map(bare)).toEqual(["   1 +", "22"]);
});

test("a deferred diff line is the same as one that is drawn at once", async () => {
  highlight("", "js");
  await highlighter.loading;
  const long = `return [${'"one two", '.repeat(12)}]`;
  const diff = readDiff(`--- a.py\n+++ a.py\n@@ -1,2 +1,3 @@\n def a():\n-  return 1\n+  return 2\n+${long}\n`);
  const deferred = diff.flatMap((_, i) => deferDiffLine(diff, i, 40)).map((draw) => draw());
  expect(deferred).toEqual(diff.flatMap((_, i) => drawDiffLine(diff, i, 40)));
});

test("a code block has the same colours while it grows, also inside a long comment or string", async () => {
  highlight("", "js");
  await highlighter.loading;
  const statements = 'const total = sum(items, "price");\n\n'.repeat(12);
  const words = "return these words\n".repeat(25);
  const code = `${statements}/*\n${words}*/\n${statements}const text = \`\n${words}\`;\n${statements}`;
  const growing = new GrowingCode("js", 30);
  for (let end = 0; end < code.length; end += 23)
    expect(growing.draw(code.slice(0, end))).toEqual(drawCode(code.slice(0, end), "js", 30));
});

test("a test's preview ends with its result", () => {
  const text = `${"✓ a.test.ts\n".repeat(9)}\n Test Files  9 passed (9)\n Tests  40 passed (40)\n Start at  10:00:00\n Duration  2s`;
  const call = { type: "call", call: { name: "run_command" }, target: "npm test", result: { status: "ok", text } };
  expect(shown(drawItem(call, LOOK))).toMatch(/40 passed \(40\)$/);
  expect(shown(drawItem(call, { ...LOOK, unfolded: true }))).toContain("Duration");
});

test.each([
  [30, "src/middleware/cors/index.ts"],
  [16, "…/cors/index.ts"],
  [8, "index.ts"],
  [7, "ind….ts"],
])("a path that is cut to %i columns is %s", (columns, wanted) => {
  expect(cutPath("src/middleware/cors/index.ts", columns)).toBe(wanted);
});

test("a finished plan goes away", () => {
  const plan = (status) => drawPlan([{ title: "Test", status }], 40, 5, "en").length;
  expect([plan("doing"), plan("done")]).toEqual([2, 0]);
});

test("where ambiguous characters are wide, a cut line still fits", () => {
  setAmbiguousWide(true);
  onTestFinished(() => setAmbiguousWide(false));
  expect([width("a“→”"), cut("“→”“→”“→”", 9)]).toEqual([7, "“→”…"]);
});

test("while only the reply grows, a full frame comes at each tick and after any other change", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setImmediate", "clearImmediate", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const pacer = new Pacer(() => 100, new PassThrough());
  let fullFrames = 0;
  pacer.subscribe(() => {
    if (pacer.fullFrame === pacer.frame) fullFrames++;
  });
  for (let ms = 0; ms < 3000; ms += 5) {
    pacer.soonForReply();
    await vi.advanceTimersByTimeAsync(5);
  }
  expect({ frames: Math.round(pacer.frame / 10), fullFrames: Math.round(fullFrames / 10) }).toEqual({
    frames: 9,
    fullFrames: 3,
  });
  const before = pacer.frame;
  pacer.soon();
  await vi.advanceTimersByTimeAsync(34);
  expect(pacer.fullFrame).toBe(before + 1);
  // With no more text, the ticks go on.
  await vi.advanceTimersByTimeAsync(1010);
  expect(pacer.fullFrame).toBe(before + 11);
});

test.each(["soon", "now", "tick"])(
  "slow frames leave time for everything else, when asked for by %s",
  async (cause) => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setImmediate", "clearImmediate"] });
    onTestFinished(() => void vi.useRealTimers());
    let clock = 0;
    const now = vi.spyOn(performance, "now").mockImplementation(() => clock);
    onTestFinished(() => now.mockRestore());
    const pacer = new Pacer(() => (cause === "tick" ? 100 : undefined), new PassThrough());
    pacer.subscribe(() => {
      clock += 200;
    });
    pacer.now();
    while (clock < 10_000) {
      pacer[cause]?.();
      clock += 10;
      await vi.advanceTimersByTimeAsync(10);
    }
    expect(pacer.frame).toBeGreaterThan(5);
    expect(pacer.frame * 200).toBeLessThan(clock * (cause === "now" ? 0.55 : 0.25));
  },
);
