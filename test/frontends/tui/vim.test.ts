import { expect, test } from "vitest";
import { Editor } from "../../../src/frontends/tui/input/editor.ts";
import { Vim } from "../../../src/frontends/tui/input/vim.ts";

const ESCAPE = { name: "escape", text: "" };

/** `|` marks the caret, and `⎋` stands for Esc. */
function edit(marked, keys, chips = []) {
  const editor = new Editor();
  const vim = new Vim(editor, () => {});
  vim.press(ESCAPE);
  editor.set(marked.replace("|", ""));
  editor.caret = marked.indexOf("|");
  for (const label of chips) editor.chips.set(label, "long");
  for (const text of keys) {
    const key = text === "⎋" ? ESCAPE : { name: "text", text };
    if (!vim.press(key)) editor.press(key);
  }
  return `${editor.text.slice(0, editor.caret)}|${editor.text.slice(editor.caret)}`;
}

test.each([
  ["|one two three", "2w", "one two |three"],
  ["|one two", "$", "one tw|o"],
  ["one two|s", "b", "one |twos"],
  ["|one two", "ee", "one tw|o"],
  ["|one two three", "d2w", "|three"],
  ["|one two", "cwsix⎋", "si|x two"],
  ["one |two\nthree", "dw", "one| \nthree"],
  ["a\n|b\nc", "dd", "a\n|c"],
  ["a\n|b", "dd", "|a"],
  ["|a\nb\nc", "2dd", "|c"],
  ["|a\nb", "yyp", "a\n|a\nb"],
  ["|a\nb", "ddp", "b\n|a"],
  ["|ab", "xp", "b|a"],
  ["|👨‍👩‍👧好a", "2x", "|a"],
  ["f(|a, (b))", "ci(x", "f(x|)"],
  ['|say "hi" now', 'di"', 'say "|" now'],
  ["one t|wo three", "daw", "one |three"],
  ["|a,b,c", "dt,", "|,b,c"],
  ["|a,b,c", "2f,D", "a,|b"],
  ["|a", "ob⎋Oc", "a\nc|\nb"],
  ["|one two", "dwAs⎋uu", "|one two"],
  ["|cat", "rb", "|bat"],
  ["|cat", "d⎋zl", "c|at"],
])("%j with %s gives %j", (before, keys, after) => {
  expect(edit(before, keys)).toBe(after);
});

test.each(["x", "dw", "de", "diw"])("%s deletes a folded paste whole", (keys) => {
  expect(edit("|[paste 1: 9 lines]", keys, ["[paste 1: 9 lines]"])).toBe("|");
});
