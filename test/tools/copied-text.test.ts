import { describe, expect, test } from "vitest";
import { bench } from "./bench.ts";

const rows = (count, row) => Array.from({ length: count }, (_, i) => `${row(i + 1)}\n`).join("");
const CODE = rows(30, (n) => `const value${n} = ${n};`);
const LONG = `title = old\nterms = ${rows(900, (n) => `w${n}`).replaceAll("\n", " ")}END\n`;

describe.each([
  ["line numbers", CODE, rows(30, (n) => `${n}\tconst value${n} = ${n};`)],
  ["padded line numbers", CODE, rows(30, (n) => `    ${n}→const value${n} = ${n};`)],
  ["numbers before a table's own", "1\ta\n2\tb\n", "1\t1\ta\n2\t2\tc\n"],
  ...[
    "// ... rest of the file unchanged ...",
    "# ... existing code ...",
    "/* remaining functions stay the same */",
    "<!-- rest of the page -->",
    "// ...",
    "// 其余代码保持不变",
    "[... previous content ...]",
  ].map((line) => [line, CODE, `const first = 0;\n${line}\n`]),
  ["a cut line with its mark", LONG, `title = new\n${LONG.slice(12, 2012)} [line cut: it has 4400 characters]\n`],
  ["a cut line without its mark", LONG, `title = new\n${LONG.slice(12, 2012)}\n`],
])("%s", (_, old, content) => {
  test("copied text is not written over a file, unless the call sets literal", async () => {
    const { use, text } = bench({ a: old });
    await use("read_file", { path: "a" });
    expect(await use("write_file", { path: "a", content })).toMatchObject({ status: "failed" });
    expect(text("a")).toBe(old);
    await use("write_file", { path: "a", content, literal: true });
    expect(text("a")).toBe(content);
  });
});

test.each([
  ["a table with ids", "1\ta\n2\tb\n", "1\ta\n2\tc\n3\td\n"],
  ["a table in place of prose", "To do.\n", "1\ta\n2\tb\n3\tc\n"],
  ["a guide that gains an elision", CODE, `${CODE}// ... rest of your code ...\n`],
  ["a guide that had one", `// ... existing code ...\n${CODE}`, "// ... existing code ...\nnew();\n"],
  ["a stub and a spread", CODE, "def a():\n    ...\nf(\n  ...rest,\n  ...other\n)\n"],
  ["a long line that changes", LONG, LONG.replace("END", "FIN").replace("w5 ", "")],
])("%s is written", async (_, old, content) => {
  const { use, text } = bench({ a: old });
  await use("read_file", { path: "a" });
  await use("write_file", { path: "a", content });
  expect(text("a")).toBe(content);
});

test("an edit that contains its own line number is refused", async () => {
  const { use, text } = bench({ a: CODE });
  await use("edit_file", { path: "a", old_text: "const value5 = 5;", new_text: "5\tconst value5 = 6;" });
  expect(text("a")).toBe(CODE);
});

test("one page of a file does not replace the whole file until the rest has been read", async () => {
  const { use, text } = bench({ a: CODE });
  const page = { path: "a", content: rows(10, (n) => `const value${n} = ${n};`) };
  await use("read_file", { path: "a", limit: 10 });
  await use("edit_file", { path: "a", old_text: "= 1;", new_text: "= 0;" });
  expect((await use("write_file", page)).text).toContain("read only a part");
  await use("read_file", { path: "a", offset: 11 });
  await use("write_file", page);
  expect(text("a")).toBe(page.content);
});
