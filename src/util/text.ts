import { stripVTControlCharacters } from "node:util";

export type JsonObject = Record<string, unknown>;

/** Estimates about four ASCII characters per token, and one token per Chinese character. */
export function estimateTokens(text: string): number {
  const wide = (Buffer.byteLength(text) - text.length) / 2;
  return Math.ceil((text.length - wide) / 3.8 + wide);
}

/** Returns at most the first `length` code units, and never splits a surrogate pair. */
export const sliceStart = (text: string, length: number): string =>
  text.slice(0, length).replace(/[\ud800-\udbff]$/, "");

const sliceEnd = (text: string, length: number): string =>
  text.slice(text.length - length).replace(/^[\udc00-\udfff]/, "");

export const clip = (text: string, limit: number): string =>
  text.length <= limit ? text : `${sliceStart(text, limit - 1).toWellFormed()}…`;

/** Shortens a text by removing its middle. It cuts at line breaks if that loses little extra text. */
export function cutMiddle(text: string, limit: number, hint = ""): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  const head = sliceStart(text, half);
  const tail = sliceEnd(text, half);
  const headEnd = head.lastIndexOf("\n");
  const tailStart = tail.indexOf("\n");
  const start = headEnd > half / 2 ? head.slice(0, headEnd) : head;
  const end = tailStart < half / 2 ? tail.slice(tailStart + 1) : tail;
  return `${start}\n[${text.length - start.length - end.length} characters left out.${hint}]\n${end}`.toWellFormed();
}

/** Shortens a text to a token limit. It may cut several times, because the ends can have more tokens per character. */
export function cutToTokens(text: string, tokens: number): string {
  let cut = text;
  for (let limit = text.length; limit > 0 && estimateTokens(cut) > tokens; ) {
    limit = Math.floor((limit * tokens) / estimateTokens(cut));
    cut = cutMiddle(text, limit);
  }
  return cut;
}

/** Normalizes characters that look alike, such as curly quotes and special spaces, to the form that people type. */
export const asTyped = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/[^\S\n\t]/g, " ")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[‐-―−]/g, "-");

export const codePointOf = (character: string): string =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;

export function countOf(part: string, text: string, from = 0, to = text.length): number {
  let count = 0;
  for (let at = text.indexOf(part, from); at >= 0 && at < to; at = text.indexOf(part, at + part.length)) count++;
  return count;
}

/** Compares by code unit, so that the order is the same in every locale. */
/** A last line counts whether or not it ends in a newline. */
export const countLines = (text: string): number => countOf("\n", text) + (/(^|\n)$/.test(text.slice(-1)) ? 0 : 1);

export const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Looks up an untrusted key. Inherited properties such as `constructor` are not found. */
export const lookUp = <Value>(table: Record<string, Value>, key: string): Value | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined;

/** Parses JSON. Returns undefined if the text is not valid JSON. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Characters that control a terminal, or that hide or reorder the text around them. */
const HIDDEN = String.raw`(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]`;
const MAY_HIDE = new RegExp(HIDDEN, "u");
let emojiOrHidden: RegExp | undefined;

/** Replaces hidden characters. Joiners and variation selectors inside an emoji are kept, because they hide nothing. */
export function replaceHidden(text: string, replace: (character: string) => string): string {
  if (!MAY_HIDE.test(text)) return text;
  emojiOrHidden ??= new RegExp(String.raw`(\p{RGI_Emoji})|${HIDDEN}`, "gv");
  return text.replace(emojiOrHidden, (found, emoji) => emoji ?? replace(found));
}

export const hasHiddenCharacters = (text: string): boolean => replaceHidden(text, () => "") !== text;

/**
 * Removes escape codes, control characters and text direction marks, so that the text is safe to print in a terminal.
 */
export const printable = (text: string): string =>
  stripVTControlCharacters(text.replace(/\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)/g, "")).replace(
    /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    "",
  );

/** The index of the first character that is not white space, or -1 for a blank line. */
export const indentOf = (line: string): number => line.search(/\S/);
