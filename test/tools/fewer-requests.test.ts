import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { bench } from "./bench.ts";

const rows = (count, row) => Array.from({ length: count }, (_, i) => `${row(i + 1)}\n`).join("");
const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, i) => entry(i)));
const edits = (...pairs) => ({ path: "a", edits: pairs.map(([old_text, new_text]) => ({ old_text, new_text })) });

describe("edit_file", () => {
  test("makes several edits in order", async () => {
    const { use, text } = bench({ a: "one\r\ntwo\r\n" });
    const result = await use("edit_file", edits(["two", "2\n3"], ["one", "1"], ["3", "4"]));
    expect({ report: result.text, content: text("a") }).toEqual({
      report: "Edited a at lines 1, 2, 3.",
      content: "1\r\n2\r\n4\r\n",
    });
  });

  test("makes none if any fails, and names each that did", async () => {
    const { use, text } = bench({ a: "one\ntwo\n" });
    const result = await use("edit_file", edits(["zzz", "0"], ["one", "1"], ["yyy", "2"]));
    expect({ failedEdits: result.text.match(/Edit \d/g), content: text("a") }).toEqual({
      failedEdits: ["Edit 1", "Edit 3"],
      content: "one\ntwo\n",
    });
  });

  test.each([
    ["total: 20\u00a0EUR", "total: 20 EUR", "a no-break space (U+00A0)"],
    ["user\u200bname = 1", "username = 1", "an invisible character (U+200B)"],
    ["if (a)\u3000b()", "if (a) b()", "a full-width space (U+3000)"],
    ["\u00a0\u00a0return 1;", "  return 1;", "U+00A0"],
    ["cafe\u0301 = 1", "caf\u00e9 = 1", "a combining accent (U+0301)"],
    ["it\u2019s here", "it's here", "U+2019"],
    ["a = b", "a =\u00a0b", "old_text has a no-break space"],
  ])("names the character by which %j differs from %j", async (line, old_text, named) => {
    const { use } = bench({ a: `first\n${line}\n` });
    expect((await use("edit_file", { path: "a", old_text, new_text: "x" })).text).toContain(named);
  });
});

describe("read_file", () => {
  test.each([
    [{ limit: 1 }, "1\tr1\n[Lines 1-1 of 5. Continue with offset 2.]"],
    [{ offset: -2 }, "4\tr4\nr5\n[Lines 4-5 of 5.]"],
    [{ offset: -2, limit: 1 }, "4\tr4\n[Lines 4-4 of 5. Continue with offset 5.]"],
    [{ offset: -99 }, "1\tr1\nr2\nr3\nr4\nr5"],
  ])("with %j", async (args, expected) => {
    const text = rows(5, (n) => `r${n}`);
    const { use } = bench({ a: text, open: text.trim(), wide: Buffer.from(text, "utf16le") });
    for (const file of [{ path: "a" }, { path: "open" }, { path: "wide", encoding: "utf-16le" }])
      expect((await use("read_file", { ...file, ...args })).text).toBe(expected);
  });

  test("finds a file whose name is in decomposed Unicode, and does not create a duplicate", async () => {
    const { use, text } = bench({ "e\u0301te\u0301/cafe\u0301.txt": "old" });
    expect((await use("read_file", { path: "été/café.txt" })).text).toBe("1\told");
    await use("write_file", { path: "été/café.txt", content: "new" });
    expect(text("e\u0301te\u0301/cafe\u0301.txt")).toBe("new");
    expect((await use("list_files", { glob: "café.*" })).count.n).toBe(1);
  });

  test("cuts a line between characters", async () => {
    expect((await bench({ a: `x${"𠮷".repeat(2000)}` }).use("read_file", { path: "a" })).text.isWellFormed()).toBe(
      true,
    );
  });
});

describe("search", () => {
  test("gives context under each file's name", async () => {
    const { use } = bench({ a: rows(9, (n) => (n % 6 === 2 ? "HIT" : `r${n}`)) });
    const result = await use("search", { pattern: "hit", context: 1, ignore_case: true });
    expect({ text: result.text, count: result.count.n }).toEqual({
      text: "==> a\n1-r1\n2:HIT\nr3\n--\n7-r7\n8:HIT\nr9",
      count: 2,
    });
  });

  test("gives only names and counts, if asked", async () => {
    const { use } = bench({ a: "x\nx\n", b: "x\n", c: "y\n" });
    expect((await use("search", { pattern: "x", files_only: true })).text).toBe("a (2)\nb (1)");
  });

  test("names every file when there are too many hits", async () => {
    const { use } = bench(many(120, (i) => [`src/m${i}.js`, "use();\n".repeat(60)]));
    const { text } = await use("search", { pattern: "use" });
    expect({ filesNamed: text.match(/m\d+\.js \(60\)/g).length, isShort: text.length < 3000 }).toEqual({
      filesNamed: 120,
      isShort: true,
    });
  });
});

describe("list_files", () => {
  test.each(["app/(shop)/**", "app/*/[id]/*", "**/[...all]/*", "app/(shop)/[id]/[...all]/p.ts"])(
    "takes the brackets in %s as they are",
    async (glob) => {
      const { use } = bench({ "app/(shop)/[id]/[...all]/p.ts": "", "app/(shop)/[id]/q.ts": "", other: "" });
      expect((await use("list_files", { glob })).text).toMatch(/^app\/\(shop\)\/\[id\]\//);
    },
  );

  test("shows links, but not ignored ones", async () => {
    const { use, path } = bench({ ".gitignore": "hidden\n", "lib/a": "", "site/.gitignore": "" });
    for (const name of ["site/ui", "site/hidden"]) symlinkSync("../lib", path(name));
    expect((await use("list_files", { path: "site" })).text).toBe("site/.gitignore\nsite/ui/ -> ../lib");
  });

  test("summarizes a large tree by folder", async () => {
    const { use } = bench({ ...many(200, (i) => [`a/b/c/p${i}.md`, ""]), "src/x.ts": "", "src/y.ts": "", top: "" });
    expect((await use("list_files")).text.split("\n").slice(1)).toEqual([
      "./: top",
      "a/b/c/: 200 files (.md) such as p0.md, p1.md, p10.md",
      "src/: x.ts, y.ts",
    ]);
  });
});

describe("a command's output", () => {
  test("in a legacy encoding is named as such", async () => {
    const { use } = bench({ out: Buffer.from("d5d2b2bbb5bd0a", "hex") });
    expect((await use("run_command", { command: "cat out" })).text).toContain("not all UTF-8");
  });

  test("can be waited for, and a character that is split between chunks stays intact", async () => {
    const { use, write } = bench();
    const command = String.raw`printf '\xe4\xb8'; until [ -e go ]; do sleep 0.02; done; printf '\xad'`;
    expect((await use("run_command", { command, background: true })).text).not.toContain("\ufffd");
    write("go", "");
    expect((await use("job", { id: 1, wait_s: 30 })).text).toBe("Job 1 has ended (exit code 0).\n中");
  });
});
