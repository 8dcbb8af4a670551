import { stripVTControlCharacters } from "node:util";

export type JsonObject = Record<string, unknown>;

/** About four ASCII characters make a token; a Chinese character makes one alone. */
export function estimateTokens(text: string): number {
  const wide = (Buffer.byteLength(text) - text.length) / 2;
  return Math.ceil((text.length - wide) / 3.8 + wide);
}

/** At most `length` code units, and never half a character. */
export const sliceStart = (text: string, length: number): string =>
  text.slice(0, length).replace(/[\ud800-\udbff]$/, "");

const endOf = (text: string, length: number): string =>
  text.slice(text.length - length).replace(/^[\udc00-\udfff]/, "");

export const clip = (text: string, limit: number): string =>
  text.length <= limit ? text : `${sliceStart(text, limit - 1).toWellFormed()}…`;

/** Keeps the start and the end, in whole lines where that loses little. */
export function cutMiddle(text: string, limit: number, hint = ""): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  const head = sliceStart(text, half);
  const tail = endOf(text, half);
  const headEnd = head.lastIndexOf("\n");
  const tailStart = tail.indexOf("\n");
  const start = headEnd > half / 2 ? head.slice(0, headEnd) : head;
  const end = tailStart < half / 2 ? tail.slice(tailStart + 1) : tail;
  return `${start}\n[${text.length - start.length - end.length} characters left out.${hint}]\n${end}`.toWellFormed();
}

/** Cuts again while it must, since the ends of a text can be denser than its middle. */
export function cutToTokens(text: string, tokens: number): string {
  let cut = text;
  for (let limit = text.length; limit > 0 && estimateTokens(cut) > tokens; ) {
    limit = Math.floor((limit * tokens) / estimateTokens(cut));
    cut = cutMiddle(text, limit);
  }
  return cut;
}

/** The same for texts that a reader could not tell apart, or would type alike. */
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

/** By code unit, so that an order is the same in every locale. */
export const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** For a key that comes from outside, and could be `constructor`. */
export const lookUp = <Value>(table: Record<string, Value>, key: string): Value | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined;

/** Undefined for text that is not JSON. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Characters that a terminal would obey, or that hide or reorder the text around them. */
const HIDDEN = String.raw`(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]`;
const MAY_HIDE = new RegExp(HIDDEN, "u");
let emojiOrHidden: RegExp | undefined;

/** The joiners and selectors of an emoji hide nothing, so they stay. */
export function replaceHidden(text: string, replace: (character: string) => string): string {
  if (!MAY_HIDE.test(text)) return text;
  emojiOrHidden ??= new RegExp(String.raw`(\p{RGI_Emoji})|${HIDDEN}`, "gv");
  return text.replace(emojiOrHidden, (found, emoji) => emoji ?? replace(found));
}

export const hasHiddenCharacters = (text: string): boolean => replaceHidden(text, () => "") !== text;

/** Text that a terminal can only print: no escape codes, no control characters, no change of direction. */
export const printable = (text: string): string =>
  stripVTControlCharacters(text.replace(/\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)/g, "")).replace(
    /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    "",
  );
