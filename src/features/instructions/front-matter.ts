import { Lexer, Parser, parseDocument } from "yaml";
import { UserError } from "../../util/phrase.ts";
import { isObject } from "../../util/text.ts";
import { texts } from "./texts.ts";

type Fields = Record<string, unknown>;

const MAX_DEPTH = 100;
const FENCE = /^[ \t]*-{3,}[ \t]*$/;
const KEY = /^["']?([A-Za-z_][\w.-]*)["']?[ \t]*[:：]/;

/**
 * Splits a Markdown file into its front matter and the rest, and throws only if it is nested too deeply. Much front
 * matter is not valid YAML, so an entry that YAML refuses is taken as plain text. Keys come in lower case, with `-` in
 * place of `_`. Import this module lazily, because it loads the YAML parser.
 */
export function readFrontMatter(text: string): { fields: Fields; body: string } {
  const lines = text.trim().split(/\r\n?|\n/);
  const end = FENCE.test(lines[0] ?? "") ? closingLine(lines) : -1;
  const entries = end < 0 ? undefined : entriesIn(lines.slice(1, end));
  if (!entries) return { fields: {}, body: lines.join("\n") };
  const fields = entries.map(([key, value]) => [key.toLowerCase().replaceAll("_", "-"), value]);
  const body = lines.slice(end + 1).join("\n");
  return { fields: Object.fromEntries(fields), body: body.trim() };
}

/** Like `readFrontMatter`, but throws if the front matter is not closed, because it may forbid something. */
export function readClosedFrontMatter(text: string): { fields: Fields; body: string } {
  const { fields, body } = readFrontMatter(text);
  if (/^---\s*\n[\w-]+:/.test(body) && Object.keys(fields).length === 0) throw new UserError(texts.unclosed);
  return { fields, body };
}

/**
 * Converts a field to one line of text. This is needed because YAML reads `[file]` as a list, and a name such as `2024`
 * as a number.
 */
export function textOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return `[${value.map(textOf).join(", ")}]`;
  if (!isObject(value)) return String(value).replace(/\s+/g, " ").trim();
  const pairs = Object.entries(value).map(([key, each]) => (each === null ? key : `${key}: ${textOf(each)}`));
  return pairs.join(", ");
}

/** Reads a boolean in any common spelling, quoted or not. */
export function flagOf(value: unknown): boolean | undefined {
  if (/^(true|yes|on|1)$/i.test(textOf(value))) return true;
  return /^(false|no|off|0)$/i.test(textOf(value)) ? false : undefined;
}

/**
 * Finds the `---` that ends the front matter. An indented `---` may be part of a value, so it is used only if there is
 * no other.
 */
function closingLine(lines: string[]): number {
  const isFence = (line: string, index: number) => index > 0 && FENCE.test(line);
  const first = lines.findIndex(isFence);
  const isInBlock = lines.slice(1, first).some((line) => /:\s*[|>][+-]?\s*$/.test(line));
  const flush = lines.findIndex((line, index) => isFence(line, index) && line.startsWith("-"));
  return isInBlock && flush > 0 ? flush : first;
}

/** Parses the front matter's lines. Returns undefined if the lines are ordinary text between two horizontal rules. */
function entriesIn(header: string[]): [string, unknown][] | undefined {
  const whole = parseYaml(header.join("\n"));
  if (isObject(whole)) return Object.entries(whole);
  const indent = header.find((line) => KEY.test(line.trimStart()))?.search(/\S/) ?? 0;
  const groups: { key: string; lines: string[] }[] = [];
  for (const line of header) {
    const [start, key] = (line.search(/\S/) <= indent && KEY.exec(line.trimStart())) || [];
    if (start && key) groups.push({ key, lines: [line.trimStart().slice(start.length)] });
    else if (!line.startsWith("#")) groups.at(-1)?.lines.push(line.replace(/^\t+/, (tabs) => "  ".repeat(tabs.length)));
  }
  if (groups.length === 0 && header.some((line) => /^\s*[^\s#]/.test(line))) return undefined;
  return groups.map(({ key, lines }) => [key, valueIn(lines)]);
}

function valueIn(lines: string[]): unknown {
  const parsed = parseYaml(`value: ${lines.join("\n")}`);
  if (isObject(parsed) && Object.keys(parsed).length === 1) return parsed.value;
  const text = lines.map((line) => line.trim()).join("\n");
  return text
    .replace(/^[|>][+-]?\n/, "")
    .trim()
    .replace(/^(["'])(.*)\1$/s, "$2");
}

/**
 * Rejects YAML that is nested too deeply, because the parser is recursive and a stack overflow there can abort Node.
 * The first pass, used here, does not recurse.
 */
function checkDepth(source: string): void {
  const mayBeDeep = (source.match(/[-?:[{]/g) ?? []).length > MAX_DEPTH;
  if (!mayBeDeep) return;
  const parser = new Parser();
  for (const token of new Lexer().lex(source)) {
    Array.from(parser.next(token));
    if (parser.stack.length > MAX_DEPTH) throw new UserError(texts.nestedTooDeeply(MAX_DEPTH));
  }
}

function parseYaml(source: string): unknown {
  checkDepth(source);
  // YAML would drop the end of "Fix bug #12" as a comment.
  if (/^[\w-]+:(?:[ \t]+[^\s"'|>[{#][^\n#]*)?[ \t]#[^\s#]/m.test(source)) return undefined;
  try {
    const document = parseDocument(source, { logLevel: "error", uniqueKeys: false });
    if (document.errors.length > 0 || document.warnings.length > 0) return undefined;
    // A YAML alias can create a circular value. `JSON.stringify` throws on that.
    return JSON.parse(JSON.stringify(document.toJS()));
  } catch {
    return undefined;
  }
}
