import fc from "fast-check";
import { expect, test } from "vitest";
import { merge } from "../../src/system/diff/transplant.ts";

/** Each word stands for a line. */
const textOf = (words) => Buffer.from(words.replace(/(\S+) ?/g, "$1\n"));

function mergeWords(base, changed, target) {
  const { bytes, conflicts } = merge(textOf(base), textOf(changed), textOf(target));
  return bytes ? bytes.toString().trim().replaceAll("\n", " ") : conflicts;
}

test.each([
  ["edits of neighbouring lines", "a B c", "a b C", "a B C"],
  ["an edit and a new line after it", "a B c", "a b x c", "a B x c"],
  ["a new line after an edited one", "a x b c", "A b c", "A x b c"],
  ["a removal next to an edit", "a c", "a b C", "a C"],
  ["the same edit on both sides", "a B c x", "a B c", "a B c x"],
  ["the same new line on both sides", "a x b C", "a x b c", "a x b C"],
])("%s merge", (_, changed, target, expected) => {
  expect(mergeWords("a b c", changed, target)).toBe(expected);
});

test.each([
  ["two edits of one line", "a B c", "a β c", [[2, 2]]],
  ["a removal and an edit of one line", "a c", "a β c", [[2, 2]]],
  ["different new lines at one place", "a x b c", "a y z b c", [[2, 3]]],
  ["a new line that the other side has among further lines", "a x b c", "A x b c", [[1, 2]]],
  ["an edit whose line is part of the other side's edit", "a } c", "a { } c", [[2, 3]]],
  ["a new line inside a removed part", "a x b c", "c", [[1, 1]]],
])("%s conflict", (_, changed, target, lines) => {
  expect(mergeWords("a b c", changed, target)).toEqual(lines);
});

test("a merge without a conflict has each side's new lines once, and none that either side removed", () => {
  const side = fc.array(fc.constantFrom("keep", "keep", "keep", "remove", "edit", "add"), {
    minLength: 8,
    maxLength: 8,
  });
  const base = [..."abcdefgh"];
  const linesOf = (actions, mark) =>
    base.flatMap(
      (line, i) => ({ keep: [line], remove: [], edit: [line + mark], add: [line, line + mark] })[actions[i]],
    );
  const property = fc.property(side, side, (one, other) => {
    const ours = linesOf(one, "1");
    const theirs = linesOf(other, "2");
    const merged = mergeWords(base.join(" "), ours.join(" "), theirs.join(" "));
    if (typeof merged !== "string") return;
    const isKept = (line) => !base.includes(line) || (ours.includes(line) && theirs.includes(line));
    expect(merged.split(" ").filter(Boolean).sort()).toEqual([...new Set([...ours, ...theirs])].filter(isKept).sort());
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
