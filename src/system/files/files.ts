import { chmodSync, closeSync, mkdirSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import writeFileAtomic from "write-file-atomic";
import { UserError } from "../../util/phrase.ts";
import { isObject, messageOf, tryJson } from "../../util/text.ts";
import { hasCode, MISSING } from "../errors.ts";
import { texts } from "../texts.ts";

const MAX_TEXT_BYTES = 4 * 2 ** 20;
const CHUNK_BYTES = 256 * 1024;
const STATE_VERSION = 1;
const MAX_JSON_DEPTH = 200;
/** Matches a string, a comment or a bracket. Brackets in strings and comments do not count as nesting. */
const JSON_TOKEN = /"(?:[^"\\\n]+|\\.)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|[[\]{}]/g;

/** Decodes UTF-8, or UTF-16 with a byte order mark as Windows saves it. Invalid bytes become U+FFFD. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes, "utf-8");

/**
 * Reads a file that a person wrote for Reins. Returns undefined if it is missing or is a folder, such as a venv named
 * `.env`.
 */
export function readTextFile(path: string): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return undefined;
    if (stats.size > MAX_TEXT_BYTES) throw new Error("> 4 MB");
    return decodeText(readFileSync(path));
  } catch (error) {
    if (hasCode(error, MISSING)) return undefined;
    throw new UserError(texts.unreadable(path, messageOf(error)), 2);
  }
}

/** Like `readTextFile`, but throws on invalid bytes. Use it where a wrongly decoded character would go unnoticed. */
export function readStrictText(path: string): string | undefined {
  const text = readTextFile(path);
  if (text && /[\ufffd\0]/.test(text)) throw new UserError(texts.notUtf8(path), 2);
  return text;
}

export function readStart(path: string, bytes: number): Buffer {
  const start = Buffer.allocUnsafe(bytes);
  const file = openSync(path, "r");
  try {
    return start.subarray(0, readSync(file, start));
  } finally {
    closeSync(file);
  }
}

/** Reads a file in chunks that share one buffer, so each chunk must be used before the next is read. */
export function* chunksOf(path: string): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const file = openSync(path, "r");
  try {
    for (let size = readSync(file, buffer); size > 0; size = readSync(file, buffer)) yield buffer.subarray(0, size);
  } finally {
    closeSync(file);
  }
}

export function holdsExactly(path: string, bytes: Buffer): boolean {
  let done = 0;
  for (const chunk of chunksOf(path)) {
    if (!chunk.equals(bytes.subarray(done, done + chunk.length))) return false;
    done += chunk.length;
  }
  return done === bytes.length;
}

export function readJsonFile(path: string): unknown {
  const text = readStrictText(path);
  checkJsonDepth(text ?? "", path);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (error) {
    throw new UserError(texts.notJson(path, messageOf(error)), 2);
  }
}

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

export function writePrivateFile(path: string, content: string | Buffer): void {
  makePrivateFolder(dirname(path));
  writeFileAtomic.sync(path, content, { mode: 0o600, fsync: false });
  chmodSync(path, 0o600);
}

/** Reads one of Reins's own versioned JSON files. */
export function readState<State>(path: string): Partial<State> {
  let text: string;
  try {
    text = decodeText(readFileSync(path));
  } catch (error) {
    if (hasCode(error, MISSING)) return {};
    throw new UserError(texts.unreadable(path, messageOf(error)));
  }
  const state = tryJson(text);
  if (!isObject(state)) throw new UserError(texts.damaged(path));
  if (Number(state.version) > STATE_VERSION) throw new UserError(texts.newerFormat(path));
  return state as Partial<State>;
}

export const formatState = (state: object): string => `${JSON.stringify({ version: STATE_VERSION, ...state })}\n`;

export function writeState<State extends object>(path: string, state: State): void {
  writePrivateFile(path, formatState(state));
}

/**
 * Rejects JSON that is nested too deeply. Recursive code would otherwise run out of stack, with an error that names no
 * file.
 */
export function checkJsonDepth(text: string, path: string): void {
  let depth = 0;
  for (const [token] of text.matchAll(JSON_TOKEN)) {
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth = Math.max(0, depth - 1);
    if (depth > MAX_JSON_DEPTH) throw new UserError(texts.jsonTooDeep(path, MAX_JSON_DEPTH), 2);
  }
}
