import { stripVTControlCharacters as bare } from "node:util";
import fc from "fast-check";
import exactWidth from "string-width";
import { expect, test } from "vitest";
import { clean, graphemes, wrap } from "../../../src/frontends/tui/text/lines.ts";
import { drawMarkdown, Markdown } from "../../../src/frontends/tui/text/markdown.ts";
import { bold } from "../../../src/frontends/tui/text/style.ts";
import width from "../../../src/frontends/tui/text/width.ts";

const PIECES = ["a", "word", " ", "中文", "，", "。", "（", "é", "e\u0301", "👩‍👩‍👧", "🇨🇳", "❤️", "✓", "│", "ｱ"];
const textOf = (pieces) => fc.array(fc.constantFrom(...pieces), { size: "medium" }).map((all) => all.join(""));
const drawn = (text, columns = 40) => drawMarkdown(text, columns).map((line) => bare(line).trimEnd());

const DOCUMENT = `# Title

Some **bold** text, \`code\` and a [link](https://example.com).

1. First
   - nested
2. Second

| Name | 数量 |
|---|--:|
| 苹果 | 3 |

\`\`\`js
const a = 1;

const b = 2;
\`\`\`

> Quoted

- [x] done
`;

test("the fast width equals string-width for every character of the basic plane", () => {
  const characters = Array.from({ length: 0x10000 }, (_, code) => `a${String.fromCharCode(code)}`);
  expect(characters.filter((text) => width(text) !== exactWidth(text))).toEqual([]);
});

test("the fast width equals string-width for mixed and styled text", () => {
  const texts = textOf([...PIECES, "\x1b[1m", "\x1b[38;5;1m", "\x1b", "\ufe0f", "\u20e3", "1", "\t"]);
  fc.assert(fc.property(texts, (text) => void expect(width(text)).toBe(exactWidth(text))));
});

test("wrapping fits every line, and loses nothing but spaces at the breaks", () => {
  fc.assert(
    fc.property(textOf(PIECES), fc.integer({ min: 2, max: 30 }), (text, columns) => {
      const lines = wrap(bold(text), columns);
      expect(Math.max(...lines.map((line) => exactWidth(line)))).toBeLessThanOrEqual(columns);
      expect(bare(lines.join("")).replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
    }),
  );
});

test("Chinese breaks between characters, but not before its punctuation", () => {
  expect(wrap("一二三，四五（六）", 6)).toEqual(["一二", "三，四", "五", "（六）"]);
});

test("a style continues across a line break, and is reset at the end of each line", () => {
  expect(wrap(bold("aaa bbb"), 3)).toEqual(["\x1b[1maaa\x1b[0m", "\x1b[1mbbb\x1b[22m"]);
});

test("a long text is cut into the same graphemes as a short one", () => {
  const text = "👩‍👩‍👧e\u0301🇨🇳🇩🇪中".repeat(200);
  expect(graphemes(text)).toEqual(Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment));
});

test("cleaned text holds no control character but the line feed", () => {
  const texts = textOf(["\x1b", "[", "]", "2J", "0;t", "\x07", "\x9b", "\r", "\n", "\t", "\b", "\0", "a"]);
  fc.assert(fc.property(texts, (text) => void expect(clean(text)).not.toMatch(/[\0-\t\v-\x1f\x7f-\x9f]/)));
});

test("Markdown is drawn without its marks", () => {
  expect(drawn(DOCUMENT, 60).join("\n")).toBe(`Title

Some bold text, code and a link (https://example.com).

1. First
   • nested
2. Second

Name │ 数量
─────┼─────
苹果 │    3

  const a = 1;

  const b = 2;

│ Quoted

• ✓ done`);
});

test("streamed Markdown ends up the same as unstreamed, however it is split", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(DOCUMENT.length), { size: "medium" }), (cuts) => {
      const markdown = new Markdown(60);
      for (const end of cuts.sort((a, b) => a - b)) markdown.draw(DOCUMENT.slice(0, end));
      expect(markdown.draw(DOCUMENT).map(bare)).toEqual(drawMarkdown(DOCUMENT, 60).map(bare));
    }),
  );
});

test("no line of Markdown is wider than its pane", () => {
  const texts = textOf([...PIECES, "\n", "\n\n", "- ", "1. ", "> ", "# ", "```", "**", "|", "\n|-|-|\n", "    "]);
  fc.assert(
    fc.property(texts, fc.integer({ min: 30, max: 60 }), (text, columns) => {
      expect(drawn(text, columns).filter((line) => exactWidth(line) > columns)).toEqual([]);
    }),
  );
});

test.each([
  ["**注意：**这里", ["注意：这里"]],
  ["about ~5 or ~6 files", ["about ~5 or ~6 files"]],
  ["Use <div> &amp; a_b_c", ["Use <div> & a_b_c"]],
  ["|a|b|c|d|e|f|\n|-|-|-|-|-|-|\n|1|2|3|4|5|6|", ["a: 1", "b: 2", "c: 3", "d: 4", "e: 5", "f: 6"]],
])("%j reads as it was meant", (text, lines) => {
  expect(drawn(text)).toEqual(lines);
});
