import { expect, test } from "vitest";
import { bench } from "./bench.ts";

test.each([
  ["one\n", "two", "one\ntwo\n"],
  ["one", "two\n", "one\ntwo\n"],
  ["one", "\ntwo", "one\ntwo"],
  ["one\r\n", "two\nthree\n", "one\r\ntwo\r\nthree\r\n"],
  ["", "two", "two"],
])("appending to %j needs no read", async (old, content, expected) => {
  const { use, text } = bench({ a: old });
  await use("write_file", { path: "a", content, append: true });
  expect(text("a")).toBe(expected);
});

test("appending the whole new file is refused, and an append is no licence to replace", async () => {
  const { use, text } = bench({ a: "one\n" });
  expect((await use("write_file", { path: "a", content: "one\ntwo\n", append: true })).status).toBe("failed");
  await use("write_file", { path: "a", content: "two\n", mode: "a" });
  expect((await use("write_file", { path: "a", content: "three\n" })).status).toBe("failed");
  expect(text("a")).toBe("one\ntwo\n");
});

test.each([
  ["read_file", { path: "a", offset: 0, limit: -1, symbol: "", outline: false, encoding: "auto" }],
  ["read_file", { path: "a", offset: "", limit: "none", encoding: "default" }],
  ["search", { pattern: "one", path: "", glob: "null", context: "N/A" }],
  [
    "edit_file",
    { path: "a", old_text: "one", new_text: "", edits: [{ old_text: "", new_text: "" }], encoding: "None" },
  ],
  ["edit_file", { path: "a", old_text: "one", new_text: "none", edits: [{ old_text: "one", new_text: "none" }] }],
])("%s ignores the fillers in %j", async (tool, args) => {
  const { status, text } = await bench({ a: "one\n" }).use(tool, args);
  expect({ status, text }).toEqual({ status: "ok", text: expect.stringMatching(/one$|^Edited a at line 1/) });
});

test("a folder that does not exist is never taken for a filler", async () => {
  expect((await bench().use("run_command", { command: "true", cwd: "default" })).text).toContain("no folder default");
});

test.each([
  ["edit_file", { path: "a", old_text: "guess", new_text: "x" }],
  ["read_file", { path: "a", offset: 10 }],
])("a failed %s shows a short file, which may then be replaced", async (tool, args) => {
  const { use } = bench({ a: "one\ntwo\n" });
  expect((await use(tool, args)).text).toMatch(/The whole file is:\n1\tone\n2\ttwo$/);
  expect((await use("write_file", { path: "a", content: "new\n" })).status).toBe("ok");
});

test("a failed edit does not show a secret file", async () => {
  const { text } = await bench({ ".env": "A=hidden\n" }).use("edit_file", {
    path: ".env",
    old_text: "zzzzzzzz",
    new_text: "",
  });
  expect(text).not.toContain("hidden");
});

test.each([
  ["write_file", { path: ".", content: "x" }, "The workspace holds:\nsrc/"],
  ["read_file", { path: "cart.ts" }, "Did you mean src/cart.ts?"],
  ["read_file", { path: "/path/to/project/src/cart.ts" }, "Paths start at the workspace. Did you mean src/cart.ts?"],
])("%s with %j is told how to go on", async (tool, args, words) => {
  expect((await bench({ "src/cart.ts": "" }).use(tool, args)).text).toContain(words);
});
