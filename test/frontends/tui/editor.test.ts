import { expect, test } from "vitest";
import { Editor } from "../../../src/frontends/tui/input/editor.ts";
import { drawEditor, moveByRow } from "../../../src/frontends/tui/input/editor-view.ts";
import { keysIn } from "../../../src/frontends/tui/input/keys.ts";

/** `|` is the caret. */
function editorWith(marked) {
  const editor = Object.assign(new Editor(), { text: marked.replace("|", ""), caret: marked.indexOf("|") });
  editor.chips.set("[paste 1]", "the whole paste");
  return editor;
}
const shown = ({ text, caret }) => `${text.slice(0, caret)}|${text.slice(caret)}`;

test.each([
  ["a👩‍👩‍👧|", "backspace", "a|"],
  ["|e\u0301x", "right", "e\u0301|x"],
  ["|🇨🇳🇩🇪", "delete", "|🇩🇪"],
  ["one two|", "alt+b", "one |two"],
  ["|one two", "alt+f alt+f", "one two|"],
  ["我们喜欢|", "alt+backspace", "我们|"],
  ["cat src/a.ts |", "ctrl+w", "cat |"],
  ["one\ntw|o", "ctrl+a", "one\n|two"],
  ["o|ne\ntwo", "ctrl+k ctrl+k", "o|two"],
  ["one |two", "ctrl+u ctrl+e ctrl+y", "twoone |"],
  ["a|", "alt+enter", "a\n|"],
  ["see [paste 1]|", "backspace", "see |"],
  ["|[paste 1]!", "right", "[paste 1]|!"],
  ["|", "backspace left ctrl+w alt+d ctrl+k", "|"],
])("%j after %s is %j", (before, keys, after) => {
  const editor = editorWith(before);
  for (const name of keys.split(" ")) editor.press({ name, text: "" });
  expect(shown(editor)).toBe(after);
});

test("a chip stands for its paste, and other brackets for themselves", () => {
  expect(editorWith("[a] [paste 1]|").value).toBe("[a] the whole paste");
});

test("a wide character moves to the next row whole, and the caret keeps its column between rows", () => {
  const editor = editorWith("abcd中文|");
  expect(drawEditor(editor, 5, 9)).toEqual({ lines: ["abcd", "中文"], cursor: { x: 4, y: 1 } });
  editor.press({ name: "left", text: "" });
  expect([moveByRow(editor, -1), shown(editor), moveByRow(editor, -1)]).toEqual([true, "ab|cd中文", false]);
});

test("a long text shows the rows around the caret, wherever it is", () => {
  const lines = Array.from({ length: 50 }, (_, i) => `line ${i}`);
  const drawAt = (row) => drawEditor(editorWith(lines.with(row, `|${lines[row]}`).join("\n")), 20, 3);
  expect(drawAt(0)).toEqual({ lines: lines.slice(0, 3), cursor: { x: 0, y: 0 } });
  expect(drawAt(30)).toEqual({ lines: lines.slice(28, 31), cursor: { x: 0, y: 2 } });
  expect(drawAt(49)).toEqual({ lines: lines.slice(47), cursor: { x: 0, y: 2 } });
});

test("keys that arrive in one read are split, and several lines at once are a paste", () => {
  expect(keysIn("hi\r", {}).map(({ name }) => name)).toEqual(["text", "enter"]);
  expect(keysIn("a\rb\rc", {})).toMatchObject([{ name: "paste", text: "a\nb\nc" }]);
});
