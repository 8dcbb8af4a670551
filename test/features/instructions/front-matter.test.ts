import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { flagOf, readFrontMatter, textOf } from "../../../src/features/instructions/front-matter.ts";

test.each([
  ["description: Use when: it rains", { description: "Use when: it rains" }],
  ["description: Fix bug #12 # soon", { description: "Fix bug #12 # soon" }],
  ["model: fast # cheaper", { model: "fast" }],
  ['description: "Quoted" and more', { description: '"Quoted" and more' }],
  ['description: "Say "hi" first"', { description: 'Say "hi" first' }],
  ["description: **Bold** start", { description: "**Bold** start" }],
  ["description: !important", { description: "!important" }],
  ["description: One\nand two\nname: x", { description: "One\nand two", name: "x" }],
  ["description: |\n  One\n  ---\n  Two", { description: "One\n---\nTwo" }],
  ["description:Tight\nname： wide", { description: "Tight", name: "wide" }],
  ["  name: a\n  description: b: c", { name: "a", description: "b: c" }],
  ["argument-hint: [a] [b]\ntools:\n\t- Read\n\t- Grep", { "argument-hint": "[a] [b]", tools: ["Read", "Grep"] }],
  ["hint: a: b\ntools:\n- Read\n# why\n- Grep", { hint: "a: b", tools: ["Read", "Grep"] }],
  ["Name: a\nname: b\nUser_Invocable: false", { name: "b", "user-invocable": false }],
  ["a: &x [*x]", { a: "&x [*x]" }],
  ["# only a comment", {}],
  ["", {}],
])("the front matter %j is read", (header, fields) => {
  const { fields: read, body } = readFrontMatter(`---\n${header}\n---\nBody\n\n---\nMore\n`);
  const trimmed = Object.entries(read).map(([key, value]) => [key, typeof value === "string" ? value.trim() : value]);
  expect([Object.fromEntries(trimmed), body]).toEqual([fields, "Body\n\n---\nMore"]);
});

test.each(["# Title\n---\na: b\n---", "---\nname: never closed", "---\nJust prose.\n---\nMore"])(
  "%j has no front matter, and loses no text",
  (text) => expect(readFrontMatter(text)).toEqual({ fields: {}, body: text }),
);

test("values are read as text and as flags", () => {
  expect([["file"], 2024, null, { a: null }, " a\n b "].map(textOf)).toEqual(["[file]", "2024", "", "a", "a b"]);
  expect([true, "True", "yes", "no", 0, "maybe"].map(flagOf)).toEqual([true, true, true, false, false, undefined]);
});

test("valid YAML keeps its meaning, however the file was saved", () => {
  const value = fc.oneof(fc.string(), fc.boolean(), fc.integer(), fc.array(fc.string()));
  const fields = fc.dictionary(fc.stringMatching(/^[a-z][a-z-]{0,8}$/), value, { minKeys: 1, noNullPrototype: true });
  const lead = fc.constantFrom("", "\uFEFF", "\n\n", "\uFEFF ");
  fc.assert(
    fc.property(
      fields,
      lead,
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.constantFrom("", " \t"),
      (all, start, eol, pad) => {
        const text = `${start}---${pad}\n${stringify(all)}---${pad}\nBody\n`.replaceAll("\n", eol);
        expect(readFrontMatter(text)).toEqual({ fields: all, body: "Body" });
      },
    ),
    { numRuns: 500 },
  );
});

test("a broken entry does not affect the other entries or the body", () => {
  const piece = fc.constantFrom(...":#\"'[]{}&*!|>%@`,? \t\\a中", "\n  ", ": ", "__proto__");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const { fields, body } = readFrontMatter(`---\nname: first\nodd: ${pieces.join("")}\nlast: 1\n---\nBody`);
      expect([fields.name, fields.last, body]).toEqual(["first", 1, "Body"]);
      expect(textOf(fields.odd)).toBeTypeOf("string");
    }),
    { numRuns: 1000 },
  );
});
