import { chmodSync, linkSync, lstatSync, rmSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { bench, plainRun } from "./bench.ts";

test("a new file gets its folders and exactly its content", async () => {
  const { use, text } = bench();
  const result = await use("write_file", { path: "a/b/中 文.txt", content: "x\r\ny\n" });
  expect(result).toMatchObject({ text: "Created a/b/中 文.txt (5 bytes).", diff: expect.stringContaining("+y") });
  expect(text("a/b/中 文.txt")).toBe("x\r\ny\n");
});

test.each([
  ["\ufeffa\r\nb\r\n", "x\ny\n", "\ufeffx\r\ny\r\n"],
  ["\ufeffa", "\ufeffx\r\n", "\ufeffx\r\n"],
  ["a\nb\nc\r\n", "x\r\ny", "x\ny"],
  ["long content", "", ""],
])("over %j, %j is written as %j", async (before, content, after) => {
  const { use, text } = bench({ a: before });
  await use("read_file", { path: "a" });
  await use("write_file", { path: "a", content });
  expect(text("a")).toBe(after);
});

test.each([
  ["old", "x", "would change its encoding"],
  ["src", "x", "is a folder"],
  ["new/", "x", "names a folder"],
  ["src/a/b/c", "x", "src/a is a file"],
  ["new", "\ud83d", "half of a surrogate pair"],
])("writing %s fails with a reason", async (path, content, words) => {
  const { use, has, bytes } = bench({ old: Buffer.from([0xc4, 0xe3]), "src/a": "" });
  expect(await use("write_file", { path, content })).toMatchObject({
    status: "failed",
    text: expect.stringContaining(words),
  });
  expect({ hasNew: has("new"), oldBytes: [...bytes("old")] }).toEqual({ hasNew: false, oldBytes: [0xc4, 0xe3] });
});

test("a file that changed since it was read is safe until it is read again, even after an edit", async () => {
  const { use, write, text } = bench({ a: "one" });
  await use("read_file", { path: "a" });
  write("a", "one, and the user's");
  expect((await use("edit_file", { path: "a", old_text: "one", new_text: "two" })).status).toBe("ok");
  expect((await use("write_file", { path: "a", content: "x" })).text).toContain("changed since you read it");
  await use("read_file", { path: "a" });
  for (const content of ["x", "yy"]) await use("write_file", { path: "a", content });
  expect(text("a")).toBe("yy");
});

test("each refusal of a long file shows its next page, until all of it has been seen", async () => {
  const lines = Array.from({ length: 100 }, (_, i) => `line ${i + 1} ${"x".repeat(40)}`);
  const { use } = bench({ a: lines.join("\n") }, { pageSize: 3000 });
  const results = [];
  for (let i = 0; i < 4; i++) results.push(await use("write_file", { path: "a", content: "new" }));
  expect(results.map(({ status }) => status)).toEqual(["failed", "failed", "failed", "ok"]);
  expect(results.flatMap(({ text }) => text.match(/line \d+ x+/g) ?? [])).toEqual(lines);
  expect(Math.max(...results.map(({ text }) => text.length))).toBeLessThan(3000);
});

test("literal discards the unread rest of a long file, but never a file of which nothing was seen", async () => {
  const { use } = bench({ a: "a line\n".repeat(1000) }, { pageSize: 3000 });
  const args = { path: "a", content: "new", literal: true };
  expect((await use("write_file", args)).status).toBe("failed");
  expect((await use("write_file", args)).status).toBe("ok");
});

test("an edit that shortens a partly read file does not make the rest count as read", async () => {
  const { use } = bench({ a: "one\ntwo\nthree\n" });
  await use("read_file", { path: "a", limit: 2 });
  await use("edit_file", { path: "a", old_text: "one\n", new_text: "" });
  expect((await use("write_file", { path: "a", content: "two\n" })).text).toContain("2\tthree");
});

test("an edit that was not previewed is applied again if the file changed in between", async () => {
  const { prepare, write, text } = bench({ a: "old\n" });
  const running = prepare("edit_file", { path: "a", old_text: "old", new_text: "new" }).run(plainRun());
  write("a", "old\ntheirs\n");
  await running;
  expect(text("a")).toBe("new\ntheirs\n");
});

describe.each([
  ["write_file", { content: "new" }],
  ["edit_file", { old_text: "old", new_text: "new" }],
])("%s", (tool, args) => {
  test("keeps the mode, a symlink and a hard link", async () => {
    const { use, path, text } = bench({ a: "old" });
    await use("read_file", { path: "a" });
    chmodSync(path("a"), 0o751);
    symlinkSync("a", path("soft"));
    linkSync(path("a"), path("hard"));
    await use(tool, { path: "soft", ...args });
    expect({
      hardLink: text("hard"),
      mode: statSync(path("a")).mode & 0o777,
      isSymlink: lstatSync(path("soft")).isSymbolicLink(),
    }).toEqual({ hardLink: "new", mode: 0o751, isSymlink: true });
  });

  test("previews without writing, and writes nothing if the file changes during the wait", async () => {
    const { use, prepare, write, text } = bench({ a: "old" });
    await use("read_file", { path: "a" });
    const action = prepare(tool, { path: "a", ...args });
    expect(await action.preview()).toContain("+new");
    expect(text("a")).toBe("old");
    write("a", "old!");
    await expect(action.run(plainRun())).rejects.toThrow("changed while this call waited");
    expect(text("a")).toBe("old!");
  });

  test("writes nothing if a symlink's target changes after approval", async () => {
    const { use, prepare, path, text } = bench({ a: "old", b: "old" });
    await use("read_file", { path: "a" });
    symlinkSync("a", path("link"));
    const action = prepare(tool, { path: "link", ...args });
    rmSync(path("link"));
    symlinkSync("b", path("link"));
    await expect(action.run(plainRun())).rejects.toThrow("changed while this call waited");
    expect([text("a"), text("b")]).toEqual(["old", "old"]);
  });

  test("does not bring back a workspace that was deleted", async () => {
    const { use, root, has } = bench();
    rmSync(root, { recursive: true });
    expect((await use(tool, { path: "a", ...args })).text).toContain("no longer exists");
    expect(has(".")).toBe(false);
  });
});
