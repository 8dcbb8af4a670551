import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { ALL_COMMANDS, withCommonOptions } from "../src/cli/table.ts";
import { COMMANDS } from "../src/features/index.ts";
import { parseConfig } from "../src/settings/config-schema.ts";
import { DEFAULT_KEYS } from "../src/settings/keys.ts";

const ROOT = join(import.meta.dirname, "..");
const MANUAL = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const PAGES = [...MANUAL, "README.md", "README.zh.md", "CHANGELOG.md", "examples/README.md"];

const read = (path) => readFileSync(join(ROOT, path), "utf8");

function findTokens(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** The anchors that GitHub gives to a page's headings. */
function listAnchors(page) {
  const titles = findTokens(page, "heading").map(({ text }) => text.toLowerCase());
  return titles.map((title) => title.replace(/[^\p{L}\p{N}_ -]/gu, "").replaceAll(" ", "-"));
}

function isBroken(page, href) {
  const [path, anchor] = decodeURI(href).split("#");
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(join(ROOT, target))) return true;
  return anchor !== undefined && !listAnchors(target).includes(anchor);
}

test.each(PAGES)("every link in %s leads to a file and a heading", (page) => {
  const links = findTokens(page, "link", "image").map(({ href }) => href);
  const local = links.filter((href) => !/^\w+:/.test(href));
  expect(local.filter((href) => isBroken(page, href))).toEqual([]);
});

test("the manual's index links to every page", () => {
  const linked = findTokens("docs/README.md", "link").map(({ href }) => `docs/${href}`);
  expect(MANUAL.filter((page) => !linked.includes(page))).toEqual(["docs/README.md"]);
});

test("every settings example in the manual is valid", () => {
  const warnings = [];
  for (const page of MANUAL) {
    const examples = findTokens(page, "code").filter(({ lang }) => lang === "toml");
    for (const { text } of examples) parseConfig(text, page, warnings);
  }
  expect(warnings).toEqual([]);
});

const options = ALL_COMMANDS.flatMap((command) => withCommonOptions(command).options);
const schema = read("src/settings/config-schema.ts").split(/const tuning|type Written/)[1];
const eventBody = read("src/core/events.ts").split("export type EventBody")[1];

test.each([
  ["command", ALL_COMMANDS.map(({ name }) => `reins ${name}`.trim())],
  ["option", options.map(({ name }) => `--${name}`)],
  ["slash command", COMMANDS.map(({ name }) => `/${name}`)],
  ["setting", [...schema.match(/\b[a-z_]+(?=: )/g), ...Object.keys(DEFAULT_KEYS)]],
  ["event", eventBody.match(/(?<=\btype: ")\w+/g)],
])("the manual names every %s", (_, names) => {
  const code = MANUAL.flatMap((page) => findTokens(page, "code", "codespan"))
    .map(({ text }) => text)
    .join("\n");
  const missing = names.filter((name) => !new RegExp(`(?<![\\w-])${name}(?![\\w-])`).test(code));
  expect([...new Set(missing)]).toEqual([]);
});
