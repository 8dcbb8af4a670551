import { existsSync } from "node:fs";
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { checkJsonDepth, readStrictText, writePrivateFile } from "../system/files/files.ts";
import { UserError } from "../util/phrase.ts";
import type { JsonObject } from "../util/text.ts";
import { countOf, isObject } from "../util/text.ts";
import { texts } from "./texts.ts";

/**
 * The keys under which other tools list MCP servers: Claude Code, Cursor, VS Code, and VS Code's older `settings.json`.
 */
const TABLES = [["mcpServers"], ["servers"], ["mcp_servers"], ["mcp", "servers"]];
const URL_FIELDS = ["url", "serverUrl", "httpUrl"];

export interface WrittenEntry {
  name: string;
  /** The value as written in the file. It has not been validated. */
  entry: unknown;
  /** The path of keys to the entry within the file. */
  at: string[];
}

/** Reads JSON that may have comments and trailing commas. Returns undefined if the file is missing or empty. */
export function readLooseJson(path: string): unknown {
  // Text that was pasted from a web page is often indented with no-break spaces.
  const text = (readStrictText(path) ?? "").replace(/^[ \t\u00a0\u3000]+/gm, " ");
  checkJsonDepth(text, path);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value;
  const line = countOf("\n", text, 0, first.offset) + 1;
  throw new UserError(texts.notJson(path, line, printParseErrorCode(first.error)), 2);
}

export const urlIn = (entry: JsonObject): unknown => URL_FIELDS.map((field) => entry[field]).find(Boolean);

const isEntry = (value: unknown): boolean =>
  isObject(value) && [value.command, urlIn(value)].some((field) => typeof field === "string" || Array.isArray(field));

/** The entries in the tables of a file that holds other settings too. */
export function entriesInTables(file: unknown): WrittenEntry[] {
  return TABLES.flatMap((keys) => {
    const table = keys.reduce((node, key) => (isObject(node) ? node[key] : undefined), file);
    // A server at the top level may itself be called "servers".
    if (!isObject(table) || isEntry(table)) return [];
    return Object.entries(table).map(([name, entry]) => ({ name, entry, at: [...keys, name] }));
  });
}

/** Reads a file that lists only MCP servers. Such a file may also list them at its top level. */
export function readEntries(path: string): WrittenEntry[] {
  const file = readLooseJson(path) ?? {};
  if (!isObject(file) || isEntry(file)) throw new UserError(texts.badFile(path));
  const atTop = Object.entries(file).flatMap(([name, entry]) => (isEntry(entry) ? { name, entry, at: [name] } : []));
  const entries = [...atTop, ...entriesInTables(file)];
  const isEmpty = ([key, value]: [string, unknown]): boolean =>
    key === "inputs" || key.startsWith("$") || (isObject(value) && Object.keys(value).length === 0);
  if (entries.length === 0 && !Object.entries(file).every(isEmpty)) throw new UserError(texts.badFile(path));
  return entries;
}

/** The entry's command line or URL, with variables left unexpanded. */
export function targetOf(entry: unknown): string {
  if (!isObject(entry) || !(entry.command || urlIn(entry))) return "";
  return String(urlIn(entry) ?? [entry.command, entry.args].flat().join(" ")).trim();
}

/** Lists the servers that a project's file would start, for the trust prompt. */
export function summaryOf(path: string): string {
  try {
    const targets = readEntries(path).map(({ entry }) => targetOf(entry));
    return targets.length > 0 ? ` (${targets.join("; ")})` : "";
  } catch (error) {
    // An invalid file starts no server, and its error is reported when the file is loaded.
    if (error instanceof UserError) return "";
    throw error;
  }
}

/** Adds or replaces an entry, or removes it if `entry` is undefined. Comments and formatting are preserved. */
export function writeEntry(path: string, name: string, entry: JsonObject | undefined): void {
  const entries = readEntries(path);
  const table = entries.at(-1)?.at.slice(0, -1) ?? ["mcpServers"];
  const at = entries.findLast((each) => each.name === name)?.at ?? [...table, name];
  const before = readStrictText(path)?.trim() ? String(readStrictText(path)) : "{}\n";
  const formattingOptions = { insertSpaces: !/^\t/m.test(before), tabSize: 2 };
  const after = applyEdits(before, modify(before, at, entry, { formattingOptions }));
  // An entry may contain a token, so only the owner can read a new file. An existing file keeps its mode.
  if (existsSync(path)) writeFileAtomic.sync(path, after, { fsync: false });
  else writePrivateFile(path, after);
}
