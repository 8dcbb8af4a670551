import { describe, expect, test } from "vitest";
import { bench as conversation } from "../support/bench.ts";
import { call, DONE } from "../support/endpoint.ts";
import { bench } from "./bench.ts";

const PYTHON = "def g():\n  pass\n";
const SCRIPT = "function g() {\n}\n";

/** `§` marks where the new text belongs. */
test.each([
  ["a.py", "x = 1\n§# Why.\n@skip\n@each(\n  1,\n)\ndef f():\n  pass\n", { before: "def f" }, PYTHON],
  ["a.py", "§@skip\n@slow\ndef f():\n  pass\n", { before: "@slow" }, PYTHON],
  ["a.py", "@skip\n§def f():\n  pass\n", { before: "def f" }, "@slow\n"],
  ["a.py", "@skip\n§def f():\n  pass\n", { before: "def f" }, `${PYTHON}@skip\n`],
  ["a.py", "#!/bin/python\n§def f():\n  pass\n", { before: "def f" }, PYTHON],
  ["a.py", "def f():\n  # Why.\n§  x = 1\n", { before: "x = 1" }, "  y = 2\n"],
  ["a.js", "a();\n§/**\n  Why.\n */\n\nexport function f() {}\n", { before: "function f" }, SCRIPT],
  ["a.js", "a(); /* Why. */\n§function f() {}\n", { before: "function f" }, SCRIPT],
  ["a.ts", "class A {\n  @In() a;\n§  @On({\n    b: 1,\n  })\n  f() {}\n}\n", { before: "f()" }, "  g() {}\n"],
  ["a.rs", "//! Crate.\n§/// Why.\n#[test]\nfn f() {}\n", { before: "fn f" }, "fn g() {}\n"],
  ["A.java", "class A {\n§  /** Why. */\n  @Test\n  void f() {}\n}\n", { before: "void f" }, "  void g() {}\n"],
  ["A.cs", "class A {\n§  [Fact]\n  void F() {}\n}\n", { before: "void F" }, "  void G() {}\n"],
  ["a.c", "#if A\n#endif\n§int f() {}\n", { before: "int f" }, "int g() {}\n"],
  ["a.py", "def f():\n  pass\n§x = 1\n", { after: "def f" }, `\n${PYTHON}`],
  ["a.py", "def f():\n§  pass\n", { after: "def f" }, "  def g():\n    pass\n"],
  ["a.js", 'it("a", () => {\n  a();\n});\n§', { after: 'it("a"' }, 'it("b", () => {\n});\n'],
  ["a.js", "function f() {\n§  a();\n}\n", { after: "function f" }, "const b = 1;\n"],
])("an insertion into %s %j keeps definitions whole", async (path, marked, anchor, new_text) => {
  for (const lineEnd of ["\n", "\r\n"]) {
    const { use, text } = bench({ [path]: marked.replace("§", "").replaceAll("\n", lineEnd) });
    await use("edit_file", { path, ...anchor, new_text });
    expect(text(path)).toBe(marked.replace("§", new_text).replaceAll("\n", lineEnd));
  }
});

test("an empty insertion does not fail the other edits, and the report has the final line numbers", async () => {
  const { use, text } = bench({ a: "one\ntwo\n" });
  const empty = { after: "one", new_text: "" };
  const edits = [{ old_text: "two", new_text: "2" }, { before: "one", new_text: "x\ny" }, empty];
  expect((await use("edit_file", { path: "a", edits })).text).toMatch(/^Edited a at lines 1, 4\. Edit 3: Nothing was/);
  expect(text("a")).toBe("x\ny\none\n2\n");
  expect((await use("edit_file", { path: "a", edits: [empty] })).status).toBe("failed");
});

describe("a text that matches twice", () => {
  const define = (name) => `def ${name}():\n  print("This is the start of ${name}, which is rather long.")\n  done()\n`;
  const files = { "a.py": `${define("first_step")}\n${define("last_step")}` };
  const readLast = call("read_file", { path: "a.py", symbol: "last_step" });
  const copy = call("edit_file", { path: "a.py", after: "def first_step", new_text: "  done()" });

  test.each([
    ["was attached once", "Change last_step", [], true],
    ["was read once", "Go", [readLast], true],
    ["was never seen", "Go", [], false],
    ["was seen twice", "Change last_step", [call("read_file", { path: "a.py" })], false],
    ["was also found by a search", "Go", [readLast, call("search", { pattern: "done" })], false],
    ["was also written by the model", "Go", [readLast, copy], false],
  ])("and %s", async (_, message, earlier, isUsed) => {
    const edit = call("edit_file", { path: "a.py", after: "done()", new_text: "  added()" });
    const it = await conversation([...earlier, edit, DONE], { files, mode: "full" });
    await it.say(message);
    expect(it.all("result").at(-1).text).toMatch(isUsed ? /line 8\. .*you had seen/ : /matches \d places \(lines/);
  });
});
