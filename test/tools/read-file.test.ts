import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { bench } from "./bench.ts";

const read = (content, args = {}) => bench({ a: content }).use("read_file", { path: "a", ...args });
const GBK = iconv.encode("你好\n", "gbk");

test.each([
  ["a\nb\n", {}, "1\ta\nb"],
  ["\ufeffa\r\n\r\nb", {}, "1\ta\n\nb"],
  ["a\n".repeat(11), { offset: 8 }, "8\ta\na\n10\ta\na\n[Lines 8-11 of 11.]"],
  ["id\n7\tb\n", {}, "1\tid\n2\t7\tb"],
  ["a\nb\nc\n", { offset: 2, limit: 1 }, "2\tb\n[Lines 2-2 of 3. Continue with offset 3.]"],
  ["a\nb\n", { offset: "2", limit: 1 }, "2\tb\n[Lines 2-2 of 2.]"],
  ["a\n", { offset: 0, limit: 0, encoding: null }, "1\ta"],
  ["", {}, "a is empty."],
  [GBK, { encoding: "GBK" }, "1\t你好"],
  [iconv.encode("\ufeff好", "utf-16be"), { encoding: "UTF-16" }, "1\t好"],
  [iconv.encode("\ufeff好", "utf-16be"), { encoding: "utf-16le" }, "1\t好"],
])("reads case %#", async (content, args, text) => {
  expect(await read(content, args)).toMatchObject({ status: "ok", text });
});

test.each([
  ["only 2 lines", "a\nb\n", { offset: 3 }],
  ["cannot be negative", "a", { limit: -5 }],
  ["binary file", Buffer.from([1, 0, 2]), {}],
  ["not valid UTF-8", GBK, {}],
  ["not valid UTF-8", Buffer.from("好").subarray(0, 2), {}],
  ['encoding "utf-16le"', iconv.encode("\ufeffa", "utf-16le"), {}],
  ["not valid gbk", Buffer.from([0x81, 0x20]), { encoding: "gbk" }],
  ["Use a name such as", "a", { encoding: "klingon" }],
])("says %j", async (words, content, args) => {
  expect(await read(content, args)).toMatchObject({ status: "failed", text: expect.stringContaining(words) });
});

test("a very long line is cut and marked, and one that just fits is not", async () => {
  const { text } = await read(`${"x".repeat(600_000)}\n${"y".repeat(2000)}\r\n`);
  expect(text).toBe(`1\t${"x".repeat(2000)} [line cut: it has 600000 characters]\n${"y".repeat(2000)}`);
});

test("characters that are split between chunks are read correctly, far into a file", async () => {
  const { text } = await read("好😀\n".repeat(100_000).replace("好", "a"), { offset: 32_700, limit: 200 });
  expect(text.match(/^(\d+\t)?好😀$/gm)).toHaveLength(200);
});

test("following the pages gives every line once, and no page is too long", async () => {
  const { write, use } = bench({}, { pageSize: 400, isSmall: true });
  const lines = fc.array(fc.string({ maxLength: 60, size: "max" }), { minLength: 1, maxLength: 30, size: "max" });
  const property = fc.asyncProperty(lines, fc.nat(9), async (wanted, limit) => {
    write("a", `${wanted.join("\n")}\n`);
    const got = [];
    for (let offset = "1"; offset; ) {
      const { text } = await use("read_file", { path: "a", offset, limit });
      expect(text.length).toBeLessThanOrEqual(400);
      got.push(...text.match(/^\d+\t.*/gm));
      offset = /offset (\d+)\.\]$/.exec(text)?.[1];
    }
    expect(got).toEqual(wanted.map((line, i) => `${i + 1}\t${line}`));
  });
  await fc.assert(property, { numRuns: 40 });
});

test.each([
  ["src", "src is a folder. Call again with the path of a file. src holds:\nsrc/cart.ts"],
  ["pipe", "pipe is a pipe, socket or device"],
  ["src/cart.js", "Did you mean src/cart.ts?"],
  ["scr/other.ts", "Did you mean src?"],
  ["unheard-of.md", "The workspace holds:\npipe\nsrc/"],
  ["src/cart.ts/a", "does not exist"],
])("%s gets a plain answer", async (path, words) => {
  const box = bench({ "src/cart.ts": "" });
  execFileSync("mkfifo", [box.path("pipe")]);
  expect((await box.use("read_file", { path })).text).toContain(words);
});

test("the effect contains both a symlink's path and its target", () => {
  const { path, prepare } = bench({ ".env": "" });
  symlinkSync(".env", path("notes"));
  expect(prepare("read_file", { path: "notes" }).effect).toEqual({
    kind: "read",
    named: path("notes"),
    path: path(".env"),
  });
});

test("a file that is plainly in GBK is read, edited and appended to without naming its encoding", async () => {
  const { use, path } = bench({ a: iconv.encode("// 读取温度传感器\n", "gbk") });
  expect((await use("read_file", { path: "a" })).text).toMatch(/^1\t\/\/ 读取温度传感器\n.*GBK/);
  await use("edit_file", { path: "a", old_text: "温度", new_text: "湿度" });
  await use("write_file", { path: "a", content: "// 完\n", append: true });
  expect(iconv.decode(readFileSync(path("a")), "gbk")).toBe("// 读取湿度传感器\n// 完\n");
  expect((await use("write_file", { path: "a", content: "x" })).text).toContain("would change its encoding");
});

test.each([
  ["euc-kr", "온도 센서의 값을 읽고 화면에 표시합니다"],
  ["euc-jp", "温度センサーの値を読み取って画面に表示します"],
  ["shift_jis", "温度センサーの値を読み取ります"],
  ["big5", "讀取溫度感測器的數值並顯示在畫面上"],
  ["win1251", "Чтение датчика температуры"],
  ["latin1", "Größenänderung für créées"],
])("a file in %s is not taken for GBK", async (encoding, text) => {
  expect((await read(iconv.encode(`${text}\n`, encoding))).text).toContain("Call again with its encoding");
});
