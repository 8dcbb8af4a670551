import { expect, test } from "vitest";
import { parseConfig } from "../../src/settings/config-schema.ts";
import { normalizeKey } from "../../src/settings/keys.ts";

test.each([
  ["Shift + Ctrl + Up", "ctrl+shift+up"],
  ["Option-K", "alt+k"],
  ["Ｃｔｒｌ＋Ｅ", "ctrl+e"],
  ["alt+-", "alt+-"],
  ["Esc", "escape"],
])("%s is the key %s", (written, name) => {
  expect(normalizeKey(written)).toBe(name);
});

test.each([
  ['trace = "x"', /keys\.trace.*not a key/],
  ['trace = "ctrl+c"', /reserved/],
  ['trace = "alt+t"\nunfold = "Alt+T"', /keys\.unfold.*already bound to trace/],
  ['newline = "enter"', /set keys\.send too/],
])("%s is refused", (lines, message) => {
  expect(() => parseConfig(`[keys]\n${lines}`, "config.toml", [])).toThrow(message);
});
