import { expect, test } from "vitest";
import { addOwnLines } from "../../../src/features/commit/own-lines.ts";

/** Each letter is a line. A step is "before>after", with a "!" if HEAD moved after it. */
function commit(head, steps, now) {
  const file = (letters) => Buffer.from([...letters].map((letter) => `${letter}\n`).join(""));
  const revisions = steps.split(" ").map((step, i, all) => {
    const [before, after] = step.replace("!", "").split(">").map(file);
    return { before, after, mayBeCommitted: step.endsWith("!") || i === all.length - 1 };
  });
  return addOwnLines(file(head), revisions, file(now))?.toString().replaceAll("\n", "");
}

test.each([
  ["the user's edit on the next line, made before", "abc", "aUc>aUM", "aUM", "abM"],
  ["the user's edit on the next line, made after", "abc", "abc>abM", "aUM", "abM"],
  ["the user's edit between two steps", "abcd", "abcd>Mbcd MUcd>MUcN", "MUcN", "MbcN"],
  ["a line added below the user's new line", "ab", "abU>abUM", "abUM", "abM"],
  ["a change that the user has reverted", "abc", "abc>MbN", "abN", "abN"],
  ["an addition that the user has removed", "abc", "abc>aMbcN", "abcNU", "abcN"],
  ["a line that the user has reworded since", "abc", "abc>aMc", "aUc", "aMc"],
  ["a second commit of the same line", "aMcd", "abcU>aMcU! aMcU>aNcU", "aNcU", "aNcd"],
  ["a committed line that is removed again", "aMb", "ab>aMb! aMb>ab", "ab", "ab"],
  ["the user's work, stashed and brought back", "abc", "aUc>abc abc>aUc aUc>aUcM", "aUcM", "abcM"],
  ["a change to the user's uncommitted line", "abc", "aUc>aMc", "aMc", undefined],
  ["a line inside the user's uncommitted block", "ab", "aUVb>aUMVb", "aUMVb", undefined],
  ["such a change, once the user has committed it", "aMc", "aUc>aMc! aMc>aMN", "aMN", "aMN"],
])("%s", (_, head, steps, now, expected) => {
  expect(commit(head, steps, now)).toBe(expected);
});

test("whoever edits which lines in whatever order, exactly the steps' edits are committed", () => {
  let seed = 7;
  const random = (n) => {
    seed = (seed * 48271) % 2147483647;
    return seed % n;
  };
  const file = (lines) => Buffer.from(lines.map((line) => `${line}\n`).join(""));
  for (let round = 0; round < 300; round++) {
    const head = Array.from({ length: 12 }, (_, i) => `line ${i}`);
    const now = [...head];
    const expected = [...head];
    const revisions = [];
    for (let edit = 0; edit < 8; edit++) {
      const at = random(12);
      const before = file(now);
      const isOwn = (at + round) % 3 > 0;
      now[at] = Array.from({ length: 1 + random(2) }, (_, i) => `edit ${edit}.${i}`).join("\n");
      if (!isOwn) continue;
      expected[at] = now[at];
      revisions.push({ before, after: file(now), mayBeCommitted: false });
    }
    expect(String(addOwnLines(file(head), revisions, file(now))), `round ${round}`).toBe(String(file(expected)));
  }
});
