import { expect, test } from "vitest";
import { MultiPicker } from "../../../src/frontends/tui/state/multi-picker.ts";

test.each([
  [["enter"], ["b"]],
  [
    ["down", "down", " ", "up", "up", " ", "enter"],
    ["a", "b", "c"],
  ],
  [["down", " ", "enter"], []],
  [["a", "a", "enter"], []],
  [[" ", "escape"], undefined],
])("the keys %j choose %j", (keys, expected) => {
  const answers = [];
  const choices = [..."abc"].map((value) => ({ label: value, value }));
  const picker = new MultiPicker({ title: "Keep", choices, ticked: ["b"] }, (values) => answers.push(values));
  for (const key of keys) picker.press(key.length === 1 ? { name: "text", text: key } : { name: key, text: "" });
  expect(answers).toEqual([expected]);
});
