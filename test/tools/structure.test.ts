import { expect, test } from "vitest";
import { bench } from "./bench.ts";

const SOURCES = {
  "cart.ts": `import { tax } from "./tax";
export const RATE = 3;
export interface Item { price: number }
/** A cart. */
export class Cart {
  empty = () => {
    const local = 1;
  };
  // Adds up.
  total(
    items: Item[],
  ): number {
    return NEEDLE;
  }
}
export const half = (n: number) => n / 2;
`,
  "cart.js": `const fs = require("fs");
Cart.prototype.total = function (items) {
  return NEEDLE;
};
describe("a cart", () => {
  it("is empty", () => {});
});
export default function () {}
`,
  "cart.py": `RATE = 3
class Cart:
    size = 0
    @cached
    def total(self, items) -> int:
        return NEEDLE

def half(n): return n / 2
`,
  "cart.go": `package shop
const (
	Rate = 3
	Max = 4
)
type Cart struct{}
func (c *Cart) total(items []int) int {
	return NEEDLE
}
`,
  "cart.rs": `struct Cart<T>(T);
impl<T> Sum for Cart<T> {
    #[inline]
    fn total(&self) -> u32 {
        NEEDLE
    }
}
`,
  "Cart.java": `class Cart {
  Cart() {}
  @Override
  public int total(int[] items) {
    return NEEDLE;
  }
}
`,
  "Cart.cs": "class Cart {\n  int total() {\n    return NEEDLE;\n  }\n}\n",
  "cart.cpp": "typedef struct { int a; } Item;\nstruct Item *first;\nint *Cart::total(int n) {\n  return NEEDLE;\n}\n",
};
const PADDING = `// ${"padding ".repeat(300)}\n`;

test.each([
  [
    "cart.ts",
    "2 RATE|3 interface Item|5-15 class Cart|  6-8 empty = ()|  10-14 total(items: Item[]): number|16 half = (n: number)",
  ],
  [
    "cart.js",
    '2-4 Cart.prototype.total = function (items)|5-7 describe("a cart"|  6 it("is empty"|8 export default function ()',
  ],
  ["cart.py", "1 RATE|2-6 class Cart|  4-6 def total(self, items) -> int|8 def half(n)"],
  ["cart.go", "3 Rate|4 Max|6 Cart struct|7-9 func (c *Cart) total(items []int) int"],
  ["cart.rs", "1 struct Cart<T>|2-7 impl<T> Sum for Cart<T>|  4-6 fn total(&self) -> u32"],
  ["Cart.java", "1-7 class Cart|  2 Cart()|  3-6 public int total(int[] items)"],
  ["cart.cpp", "1 struct Item|3-5 int *Cart::total(int n)"],
])("the outline of %s", async (path, expected) => {
  const { text, seen } = await bench(SOURCES).use("read_file", { path, outline: true });
  expect(text.replaceAll("\t", " ").split("\n").slice(0, -1).join("|")).toBe(expected);
  expect(seen).toBeUndefined();
});

test.each(Object.keys(SOURCES))("in %s, a method is read by name, and a hit in it names it", async (path) => {
  const { use } = bench({ [path]: `\ufeff${SOURCES[path].replaceAll("\n", "\r\n")}` });
  const { text } = await use("read_file", { path, symbol: "Cart.total" });
  expect(text).toMatch(/NEEDLE.*\[Lines \d+-\d+ of \d+: Cart\.total\.\]$/s);
  expect((await use("read_file", { path, symbol: "total()" })).text).toBe(text);
  expect((await use("search", { pattern: "NEEDLE" })).text).toMatch(/NEEDLE;?\n\[in Cart\.total \d+-\d+\]$/);
});

test("a definition comes with its comment, and counts as only a part of the file", async () => {
  const { use } = bench(SOURCES);
  const { text } = await use("read_file", { path: "cart.ts", symbol: "total" });
  expect(text).toMatch(/^9\t {2}\/\/ Adds up\.\n.*\n {2}\}\n\[Lines 9-14 of 16/s);
  expect((await use("write_file", { path: "cart.ts", content: "" })).text).toContain("only a part");
});

test("every definition of a name is shown, and a long one is paged", async () => {
  const twice = "class A:\n  def run(): pass\nclass B:\n  def run(): pass\n";
  const { use } = bench({ "a.py": twice, "b.py": `def run():\n${"  step()\n".repeat(900)}` }, { pageSize: 2000 });
  expect((await use("read_file", { path: "a.py", symbol: "run" })).text).toMatch(/A\.run.*B\.run/s);
  expect((await use("read_file", { path: "b.py", symbol: "run" })).text).toMatch(/ends at line 901\. Continue with/);
});

test("an unknown symbol gets the names that exist, or a short file whole", async () => {
  const { use } = bench({ "short.ts": SOURCES["cart.ts"], "long.ts": SOURCES["cart.ts"] + PADDING });
  expect((await use("read_file", { path: "long.ts", symbol: "tot" })).text).toContain("It has Cart.total (10-14).");
  expect((await use("read_file", { path: "short.ts", symbol: "nope" })).text).toContain("16\texport const half");
});

test("a file in another language is read by lines", async () => {
  const result = await bench({ "a.txt": "one\n" }).use("read_file", { path: "a.txt", outline: true, symbol: "x" });
  expect(result).toMatchObject({ status: "ok", text: expect.stringMatching(/^1\tone\n\[No definitions/) });
});

test("hits are grouped by file and by definition", async () => {
  const { use } = bench({ "a.py": "import x\ndef f():\n  x\n  x\ndef g():\n  x\n", "b.txt": "x\n" });
  expect((await use("search", { pattern: "x" })).text).toBe(
    "==> a.py\n1:import x\n3:  x\n4:  x\n[in f 2-4]\n6:  x\n[in g 5-6]\n==> b.txt\n1:x",
  );
});

test.each([
  ["cart.ts", "return NEEDLE;", "return (NEEDLE;", "line 13"],
  ["cart.js", "return NEEDLE;", "return NEEDLE +;", "line 3"],
  ["cart.py", "(self, items)", "(self, items", "line"],
  ["cart.py", "        return NEEDLE", "    return NEEDLE", "an indented block must follow"],
  ["cart.py", "return NEEDLE", "a = 1\n          return a", "line 7 (wrong indentation)"],
  ["cart.go", "return NEEDLE", "return NEEDLE)", "line 8"],
  ["cart.rs", "NEEDLE", "let = ;", "line 5"],
  ["Cart.java", "NEEDLE;", "NEEDLE", "line 5 (missing ;)"],
  ["a.json", "1", "1,", "line 1 (column 9, property name expected)"],
])("an edit of %s from %j to %j reports a syntax error, and its repair does not", async (path, from, to, words) => {
  const { use } = bench({ ...SOURCES, "a.json": '{"a": 1}' });
  const broken = await use("edit_file", { path, old_text: from, new_text: to });
  expect(broken).toMatchObject({ status: "ok", text: expect.stringContaining("syntax error") });
  expect(broken.text.split(". ").slice(1).join()).toContain(words);
  expect((await use("edit_file", { path, old_text: to, new_text: from })).text).not.toContain("syntax");
});

test("an old error is not blamed on an edit, even of its own line, and a further one is", async () => {
  const { use } = bench({
    "a.ts": `let a = 1;\nfunction f() {\n  g(1;\n}\n${"\n".repeat(5)}function h() {\n  k(2);\n}\n`,
  });
  const edit = async (old_text, new_text) => (await use("edit_file", { path: "a.ts", old_text, new_text })).text;
  expect(await edit("let a = 1;", "let a = 1;\nlet b = 2;")).not.toContain("syntax");
  expect(await edit("g(1;", "g(7;")).not.toContain("syntax");
  expect(await edit("k(2);", "k(2;")).toMatch(/syntax error at line 12[^\n]*$/);
});

test("a new file and a patch are checked too, and C's macros are no error", async () => {
  const { use } = bench({ "b.go": "package b\n" });
  const input = "*** Begin Patch\n*** Update File: b.go\n@@\n package b\n+func (\n*** End Patch";
  expect((await use("write_file", { path: "a.py", content: "def f(:\n" })).text).toContain("syntax error");
  expect((await use("apply_patch", { input })).text).toContain("syntax error");
  expect((await use("write_file", { path: "a.c", content: "BEGIN int a END\n" })).text).not.toContain("syntax");
});

const method = (name, lines) => `  def ${name}(self):\n${`    ${name}_body()\n`.repeat(lines)}`;

test("several names are read in one call, and a missing one is named", async () => {
  const { use } = bench({ "a.py": `class A:\n${["a", "b", "c"].map((name) => method(name, 1)).join("")}` });
  const { text } = await use("read_file", { path: "a.py", symbol: "c, A.a, nope" });
  expect(text.match(/\w_body|Not defined.*/g)).toEqual(["a_body", "c_body", "Not defined here: nope]"]);
});

test("a very long class is folded, except for its constructor, its short methods and those asked for", async () => {
  const methods = [method("__init__", 20), method("short", 2), ...[..."abcde"].map((name) => method(name, 50))];
  const { use } = bench({ "a.py": `class A:\n${methods.join("")}` });
  const { text, seen } = await use("read_file", { path: "a.py", symbol: "A, d" });
  expect([...new Set(text.match(/\w+_body/g))]).toEqual(["__init___body", "short_body", "d_body"]);
  expect(text).toContain("def a(self):\n[Lines 27-76 of A.a are folded.]\n77\t  def b");
  expect(text).toMatch(/\[Lines 1-280 of 280: A\.\]$/);
  expect(seen.parts[0]).toEqual([1, 26]);
});

test("context stays near the definition of a hit, and a label says only what the lines do not", async () => {
  const filler = "other = 1\n".repeat(10);
  const { use } = bench({ "a.py": `${filler}def f(\n  size,\n):\n  pass\n${filler}`, "a.md": "one\nsize\nthree\n" });
  const find = async (pattern, context) => (await use("search", { pattern, context })).text;
  expect((await find("def f", 30)).match(/other(?= =)|\[\w+/gm)).toEqual([...Array(6).fill("other"), "[Context"]);
  expect(await find("size", 1)).toBe("==> a.md\n1-one\n2:size\nthree\n==> a.py\n11-def f(\n12:  size,\n):");
  expect(await find("def f", 0)).toBe("==> a.py\n11:def f(\n[to line 14]");
});

test("context keeps a definition's whole comment, and has no gap that is shorter than its marker", async () => {
  const comment = "/**\n * One\n * Two\n * Three\n */\n\n";
  const { use } = bench({ "a.js": `${comment}function f() {\n  hit();\n  a();\n  b();\n  c();\n  hit();\n}\n` });
  expect((await use("search", { pattern: "function f", context: 9 })).text).toContain("1-/**\n * One");
  expect((await use("search", { pattern: "hit", context: 1 })).text).toContain("  a();\n  b();\n  c();\n12:");
});

test("a comment between members is not labelled with its class", async () => {
  const { use } = bench({ "a.js": "class A {\n  // needle\n  f() {}\n}\n" });
  expect((await use("search", { pattern: "needle" })).text).toBe("==> a.js\n2:  // needle");
});

test("a named function expression is a definition, and a missing name gets the lines that hold it", async () => {
  const source = `/** Host. */\ngetter(req, 'host', function host() {\n  return one + two;\n});\nexports.f = function f() {};\n`;
  const { use } = bench({ "a.js": source + PADDING });
  const read = async (symbol) => (await use("read_file", { path: "a.js", symbol })).text;
  for (const symbol of ["host", "req.host"]) expect(await read(symbol)).toContain("[Lines 1-4 of 6: req.host.]");
  expect(await read("one, absent")).toMatch(
    /named one or absent\. These lines hold the name:\n3: {2}return one \+ two;$/,
  );
  expect(await read("f, two")).toMatch(/exports\.f\.\]\n\[Not defined here: two\]\n3: {2}return/);
});

test("a hit in a test is not labelled with its title", async () => {
  const { use } = bench({ "a.js": 'it("adds two items", () => {\n  hit();\n});\n' });
  expect((await use("search", { pattern: "hit" })).text).toBe("==> a.js\n2:  hit();");
});
