import fc from "fast-check";
import { expect, test } from "vitest";
import { Output } from "../../src/system/processes/output.ts";

const MB = 2 ** 20;

function outputOf(text, chunkSize) {
  const output = new Output();
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkSize) output.add(bytes.subarray(at, at + chunkSize));
  return output;
}

test.each([
  ["characters split between chunks", "你好\n", "你好\n"],
  ["colours and titles", "\x1b[31mred\x1b[0m\x1b]0;title\x07", "red"],
  ["a progress bar", "10%\r50%\r100%\ndone", "100%\ndone"],
  ["Windows line ends", "a\r\nb\r\n", "a\nb\n"],
  ["bytes that are not text", [0x61, 0, 0xff], expect.stringMatching(/^a\ufffd\n.*not all UTF-8/)],
])("output with %s is plain text", (_, written, text) => {
  expect(outputOf(written, 1).take()).toEqual(text);
});

test("each line keeps its last state, however many lines there are", () => {
  const lastState = (line) => line.split("\r").findLast(Boolean) ?? "";
  const lines = fc.string({ unit: fc.constantFrom("a", "好", "\r", "\n"), minLength: 1 });
  fc.assert(
    fc.property(lines, fc.constantFrom(1, 30_000), (some, times) => {
      const text = some.repeat(times);
      expect(outputOf(text, MB).take() === text.split("\n").map(lastState).join("\n")).toBe(true);
    }),
    { numRuns: 40 },
  );
});

test("each take gives only what is new", () => {
  const output = outputOf("one", 9);
  output.take();
  output.add(Buffer.from("two"));
  expect([output.take(), output.take()]).toEqual(["two", ""]);
});

test.each([4 * MB, 4 * MB + 1, 8 * MB, 8 * MB + 1, 13 * MB + 5])(
  "from %d bytes of output, the first and last 4 MB are kept",
  (size) => {
    const text = "0123456789abc".repeat(size / 13 + 1).slice(0, size);
    const cut = `${text.slice(0, 4 * MB)}\n[${size - 8 * MB} bytes of output were not kept.]\n${text.slice(-4 * MB)}`;
    // Not compared by the matcher, whose report of a difference would be megabytes long.
    expect(outputOf(text, 999_983).take() === (size > 8 * MB ? cut : text)).toBe(true);
  },
);

test("the preview is the last whole lines", () => {
  const { preview } = outputOf(`${"一行文字\n".repeat(1000)}last`, 700);
  expect(preview).toMatch(/^(一行文字\n){100,400}last$/);
});
