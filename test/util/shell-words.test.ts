import { expect, test } from "vitest";
import { withoutQuotes } from "../../src/util/shell-words.ts";

test.each([
  ['"my notes.md"', "my notes.md"],
  ["'npm test'", "npm test"],
  ["“我的 笔记.md”", "我的 笔记.md"],
  ['"./check" --name "a b"', '"./check" --name "a b"'],
  ["it's", "it's"],
])("without its enclosing quotes, %s is %s", (typed, wanted) => {
  expect(withoutQuotes(typed)).toBe(wanted);
});
