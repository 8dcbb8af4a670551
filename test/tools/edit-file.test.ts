import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { bench } from "./bench.ts";

function editor() {
  const { write, use, bytes } = bench();
  return async (before, old_text, new_text, more = {}) => {
    write("a", before);
    const result = await use("edit_file", { path: "a", old_text, new_text, ...more });
    return { ...result, bytes: bytes("a"), after: bytes("a").toString() };
  };
}

test.each([
  ["dollar signs are literal", "a b", "b", "$& $1 $$", "a $& $1 $$"],
  ["a mark and mixed line ends stay", "\ufeffa\r\nb\nc", "b", "x", "\ufeffa\r\nx\nc"],
  ["new lines take the line's own end", "a\r\nb\n", "a", "x\ny", "x\r\ny\r\nb\n"],
  ["line ends may differ", "a\r\nb\r\nc\r\n", "a\nb\n", "x\n", "x\r\nc\r\n"],
  ["a carriage return may be spare", "a\nb\n", "a\r\nb", "a\r\nx", "a\nx\n"],
  ["a match may begin with a line end", "a\r\nb\r\n", "\nb", "", "a\r\n"],
  ["half a line end is never lost", "a\r\nb\r\n", "\nb\r\n", "\nx\r\n", "a\r\nx\r\n"],
  ["each line end is its own", "a\r\nb\nc", "\nb\nc", "\nb\nx", "a\r\nb\nx"],
  ["repeated lines keep their blanks", "a  \nb\t\nc\n", "a\nb\nc", "a\nx\nc", "a  \nx\nc\n"],
  ["so does the last", "a\r\nb  \r\n", "a\nb", "a\nb\nc", "a\r\nb  \r\nc\r\n"],
  ["the model's stray blanks are not added", "a\nb\n", "a \nb ", "x\nb ", "x\nb\n"],
  ["a replaced line keeps its end", "a\r\nb\nc\r\n", "a\nb\nc", "a\nx\nc", "a\r\nx\nc\r\n"],
  [
    "tabs stay tabs",
    "\tif a:\n\t\tb\n",
    "    if a:\n        b",
    "    if a:\n        if c:\n            b",
    "\tif a:\n\t\tif c:\n\t\t\tb\n",
  ],
  ["spaces stay spaces", "f\n  a\n", "\ta", "\ta\n\t\tb", "f\n  a\n    b\n"],
  ["a dedented block goes back in place", "    a\n      b\n", "a\n  b", "a\n  c\nd", "    a\n      c\n    d\n"],
  ["a missing final newline stays missing", "a\r\nb", "b\n", "x\ny\n", "a\r\nx\r\ny"],
  ["an exact match beats loose ones", "a \nb\na\nb\n", "a\nb", "x", "a \nb\nx\n"],
])("%s", async (_, before, old, fresh, after) => {
  expect(await editor()(before, old, fresh)).toMatchObject({ status: "ok", after });
});

test.each([
  ["a\nb\na\n", "a", "x", "matches 2 places (lines 1, 3)"],
  ["aaa", "aa", "x", "matches 2 places"],
  ["a\r\nb\r\na\r\nb", "a\nb", "x", "lines 1, 3"],
  ["one\nconst total = 1;\n", "const totals = 1;", "x", "2\tconst total = 1;"],
  ["one\nlet sum;\n", "2\tlet sum;", "x", "without the numbers"],
  ["a  b", "a b", "x", "not in the file"],
  ["a", "zzzzzz\n", "x", "Nothing there is close"],
  ["f\n  a\n  b\n", "f\n  a\n    b", "x", "not in the file"],
  ["a", "", "x", "old_text is empty"],
  ["a", "a", "a", "the same"],
  ["\ta\n", "  a", "  a ", "nothing would change"],
])("in %j, replacing %j fails with advice on how to fix the call", async (before, old, fresh, words) => {
  expect(await editor()(before, old, fresh)).toMatchObject({
    status: "failed",
    after: before,
    text: expect.stringContaining(words),
  });
});

test("the nearest lines that are shown stop at the end of the file", async () => {
  expect((await editor()("let sum;\n", "let sums;", "x")).text).toMatch(/\n1\tlet sum;$/);
});

test("replace_all counts the places that it really changed", async () => {
  expect(await editor()("aaaa", "aa", "b", { replace_all: true })).toMatchObject({
    after: "bb",
    text: "Edited a at 2 places.",
  });
});

test.each([
  ["gbk", "hi\r\n世界"],
  ["shift_jis", "日本\n世界"],
  ["utf-16le", "\ufeff😀\r\n世界"],
  ["utf-16be", "\ufeff😀\n世界"],
])("a %s file is edited only in its own encoding", async (encoding, text) => {
  const edit = editor();
  const before = iconv.encode(text, encoding);
  expect(await edit(before, "世界", "中文")).toMatchObject({
    status: "failed",
    bytes: before,
    text: expect.stringContaining("encoding"),
  });
  expect((await edit(before, "世界", "中文", { encoding })).bytes).toEqual(
    iconv.encode(text.replace("世界", "中文"), encoding),
  );
});

test.each([
  ["gbk", Buffer.from("a"), "😀", 'gbk has no character "😀"'],
  ["utf-16le", Buffer.from("a\0"), "\ud83d", "has no character"],
  ["utf-16le", Buffer.from("a\0b"), "x", "byte for byte"],
])("text that %s cannot encode is refused", async (encoding, bytes, fresh, words) => {
  expect(await editor()(bytes, "a", fresh, { encoding })).toMatchObject({
    bytes,
    text: expect.stringContaining(words),
  });
});

const word = fc.string({ unit: fc.constantFrom(..."ab$&\\'{é好😀"), maxLength: 6 });

test("an exact edit changes the bytes asked for and no other", async () => {
  const edit = editor();
  const around = fc.string({ unit: fc.constantFrom("a", " ", "\t", "\n", "\r\n", "\r", "\ufeff", "好", "😀", "$") });
  const property = fc.asyncProperty(around, around, around, word, async (head, middle, tail, fresh) => {
    const { bytes } = await edit(`${head}<${middle}>${tail}`, `<${middle}>`, fresh);
    expect(bytes).toEqual(Buffer.from(head + fresh + tail));
  });
  await fc.assert(property, { numRuns: 200 });
});

test("an edit with different indentation or line endings changes one line and no other byte", async () => {
  const edit = editor();
  const unit = fc.constantFrom("\t", "  ", "    ");
  const line = fc.record({
    depth: fc.nat(3),
    word,
    blanks: fc.constantFrom("", "", " ", "\t "),
    end: fc.constantFrom("\n", "\r\n"),
  });
  const file = fc.record({
    lines: fc.array(line, { minLength: 3 }),
    mark: fc.constantFrom("", "\ufeff"),
    open: fc.boolean(),
  });
  const property = fc.asyncProperty(file, unit, unit, fc.nat(), async ({ lines, mark, open }, own, models, pick) => {
    const changed = 1 + (pick % (lines.length - 2));
    const body = (i, edited) => `<${i}${edited && i === changed ? "new" : ""}${lines[i].word}>`;
    const onDisk = (edited) =>
      mark +
      lines
        .map(
          ({ depth, blanks, end }, i) =>
            own.repeat(depth) +
            body(i, edited) +
            (edited && i === changed ? "" : blanks) +
            (open && i === lines.length - 1 ? "" : end),
        )
        .join("");
    const asSent = (edited) =>
      [changed - 1, changed, changed + 1].map((i) => models.repeat(lines[i].depth) + body(i, edited)).join("\n");
    expect(await edit(onDisk(false), asSent(false), asSent(true))).toMatchObject({ status: "ok", after: onDisk(true) });
  });
  await fc.assert(property, { numRuns: 300 });
});

test.each([
  ["one\ntwo\n", { after: "on", new_text: "x" }, "one\nx\ntwo\n"],
  ["one\ntwo\n", { after: "one\n", new_text: "\nx\n" }, "one\n\nx\ntwo\n"],
  ["one\ntwo", { after: "two\n", new_text: "x" }, "one\ntwo\nx"],
  ["one\ntwo\n", { before: "wo", new_text: "x\n\n", old_text: "" }, "one\nx\n\ntwo\n"],
  ["one\ntwo\n", { before: "\ntwo", new_text: "x" }, "one\nx\ntwo\n"],
  ["\ufeffone\r\ntwo\r\n", { before: "one\ntwo", new_text: "x\ny" }, "\ufeffx\r\ny\r\none\r\ntwo\r\n"],
  ["one\r\ntwo\r\n", { after: "one\n", new_text: "x" }, "one\r\nx\r\ntwo\r\n"],
])("in %j, %j inserts whole lines", async (a, edit, expected) => {
  for (const args of [edit, { edits: [edit] }]) {
    const { use, text } = bench({ a });
    await use("edit_file", { path: "a", ...args });
    expect(text("a")).toBe(expected);
  }
});

test.each([
  [{ after: "o", new_text: "x" }, "matches 2 places (lines 1, 2)"],
  [{ before: "twoo", new_text: "x" }, "2\ttwo"],
  [{ before: "one", after: "two", new_text: "x" }, "exactly one of"],
  [{ new_text: "x" }, "exactly one of"],
  [{ after: "one", new_text: "x", replace_all: true }, "only with old_text"],
  [{ old_text: "two", new_text: "a\nb\nc\n2\ttwo" }, "line numbers"],
])("the edit %j changes nothing, and says why", async (edit, words) => {
  const { use, text } = bench({ a: "one\ntwo\n" });
  expect((await use("edit_file", { path: "a", edits: [edit] })).text).toContain(words);
  expect(text("a")).toBe("one\ntwo\n");
});
