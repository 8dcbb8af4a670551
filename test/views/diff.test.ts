import { expect, test } from "vitest";
import { diffSize, readDiff } from "../../src/views/diff.ts";

const diffOf = (name, ...lines) => `--- ${name}\n+++ ${name}\n${lines.join("\n")}\n`;
const read = (diff) => readDiff(diff).map(({ kind, number, text }) => [kind, number, text].filter(Boolean).join("|"));

test("removed lines have old line numbers, other lines have new ones, and hunks are separated by a gap", () => {
  const diff = diffOf("a", "@@ -4,2 +4,3 @@", " keep", "-old", "+new", "+more", "@@ -20,1 +21,1 @@", "-x", "+y");
  expect(read(diff)).toEqual(["file|a", " |4|keep", "-|5|old", "+|5|new", "+|6|more", "gap", "-|20|x", "+|21|y"]);
  expect(diffSize(diff)).toBe("+3 −2");
});

test("content that looks like a header stays content, and a real header starts the next file", () => {
  const diff = diffOf("a", "@@ -1,1 +1,1 @@", "--- x", "+++ y") + diffOf("b", "@@ -0,0 +1,1 @@", "+z");
  expect(read(diff)).toEqual(["file|a", "-|1|-- x", "+|1|++ y", "file|b", "+|1|z"]);
});

test("carriage returns and the remark on a missing line end are left out", () => {
  const diff = diffOf("a", "@@ -1,1 +1,1 @@", "-x", "\\ No newline at end of file", "+x\r");
  expect(read(diff)).toEqual(["file|a", "-|1|x", "+|1|x"]);
});

test("the cut in a shortened diff is shown as a gap", () => {
  expect(read(diffOf("a", "@@ -0,0 +1,90 @@", "+x", "[89 lines cut]"))).toEqual(["file|a", "+|1|x", "gap"]);
});
