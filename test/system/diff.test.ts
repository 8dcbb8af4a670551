import { applyPatch } from "diff";
import { expect, test } from "vitest";
import { unifiedDiff } from "../../src/system/diff/diff.ts";

test.each([
  ["a\nb\n", "a\nc\n", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"],
  ["", "a\n", "@@ -0,0 +1,1 @@\n+a\n"],
  ["a\n", "", "@@ -1,1 +0,0 @@\n-a\n"],
])("the diff from %j to %j has the right hunk, and the file name on one line", (before, after, hunks) => {
  expect(unifiedDiff("x\ny", before, after)).toBe(`--- x?y\n+++ x?y\n${hunks}`);
});

test("equal texts have no diff", () => {
  expect(unifiedDiff("x", "a", "a")).toBe("");
});

test("on a timeout, the diff removes all old lines and adds all new lines", () => {
  const shuffled = (step) => `same\n${Array.from({ length: 5002 }, (_, i) => (i * step) % 5003).join("\n")}`;
  expect(unifiedDiff("x", shuffled(1), shuffled(1777), 1).match(/^.same$/gm)).toEqual(["-same", "+same"]);
});

test("the diff of a large text applies, and holds only what changed", () => {
  const lines = Array.from({ length: 60_000 }, (_, i) => `a line of a large file, number ${i}\n`);
  const before = lines.join("");
  const after = lines.toSpliced(59_000, 2).toSpliced(30_000, 1, "new\n", "lines\n").with(0, "first\n").join("");
  const diff = unifiedDiff("a", before, after, 30_000);
  expect({ applies: applyPatch(before, diff) === after, isShort: diff.length < 1500 }).toEqual({
    applies: true,
    isShort: true,
  });
});
