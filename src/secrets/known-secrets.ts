import type { Masker } from "../core/masking.ts";
import { Dictionary, type Lookup } from "./dictionary.ts";
import { looksRandom, splitWords } from "./looks.ts";
import { findSecretsByShape } from "./shapes.ts";
import type { Secret } from "./values.ts";

/** The part of a text that a mask replaces. */
type Match = { end: number; mask: string } | undefined;

const MASK = /\[masked:[^\]\s]+\]/g;
/** The marker that a tool puts at the end of a line which it has shortened. */
const CUT = /^(\r?\n|$|…|\.\.\.| ?\[)/;
const MIN_CUT_LENGTH = 10;
/** Matches the dots with which a test runner shortens a long value, as in `'start...end'`. */
const ELLIPSIS = /^(…|\.\.\.)/;
const AFTER_ELLIPSIS = /(?<=…|\.\.\.)(?!\.)[^'"`\n]{6,200}(?=['"`]|$)/gm;
const MIN_SHORTENED_LENGTH = 6;
const MAX_CONTEXT = 160;
const AFTER_KEY = /([\p{L}\d_.-]+)(?::\d+)?\\?["'\]]{0,2}(?:[ \t]*(?:=>|[:=>：])[ \t]*|[ \t]+|\\?" value=)\\?["'`]?$/u;
const AFTER_USER = /:\/\/[^\s:/@]*:$/;
const MAX_STREAM_LOOKBACK = 300;
const MAX_RECENT_TEXTS = 64;
const MAX_RECENT_LENGTH = 50_000;

/** The secrets that are known so far, and the masking of a text against them. */
export class KnownSecrets implements Masker {
  /** A counter that grows whenever a secret is added, so that callers know when to mask again. */
  version = 0;
  /** Maps each secret to its mask. */
  readonly #anywhere = new Dictionary<string>(6);
  /** Maps each secret that is a common word to the keys under which it was found, each with its mask. */
  readonly #besideKey = new Dictionary<Map<string, string>>(2);
  readonly #values = new Set<string>();
  /** The secrets by their last characters, for output that leaves out a value's middle. */
  readonly #byEnding = new Map<string, string[]>();
  readonly #masks = new Set<string>();
  readonly #writtenByModel = new Set<string>();
  /**
   * The masked forms of recent texts, which hold until a secret is added. Several stages mask the same result, and the
   * instructions are masked before every request.
   */
  readonly #recent = new Map<string, string>();

  add({ name, value, isCommon }: Secret): void {
    const mask = `[masked:${name.replace(/[\]\s]/g, "_")}]`;
    if (isCommon || value.length < this.#anywhere.minLength) this.#addCommon(name, value, mask);
    else if (!this.#values.has(value)) {
      this.#values.add(value);
      // Programs print a secret inside JSON or a URL, where some characters are escaped.
      const inJson = JSON.stringify(value).slice(1, -1);
      const forms = [value, inJson, escapeNonAscii(inJson), encodeURIComponent(value.toWellFormed())];
      const ending = value.slice(-MIN_SHORTENED_LENGTH);
      if (!this.#byEnding.get(ending)?.push(value)) this.#byEnding.set(ending, [value]);
      for (const form of new Set(forms)) this.#anywhere.set(form, mask);
      this.#noteMask(mask);
    }
  }

  mask(text: string): string {
    const masked = this.#recent.get(text) ?? this.#learnAndMask(text);
    if (text.length > MAX_RECENT_LENGTH) return masked;
    // A map keeps its keys in the order of insertion, so the text that was used longest ago comes first.
    this.#recent.delete(text);
    if (this.#recent.size === MAX_RECENT_TEXTS) this.#recent.delete(this.#recent.keys().next().value as string);
    this.#recent.set(text, masked);
    return masked;
  }

  /** Masks a command's output if the whole output is one secret. This applies even if the secret is a common word. */
  maskIfAlone(text: string): string {
    const [mask] = this.#besideKey.get(text.trim())?.values() ?? [];
    return mask ?? text;
  }

  noteModelText(text: string): void {
    for (const { value } of findSecretsByShape(text)) this.#writtenByModel.add(value);
  }

  findUnfinishedSecret(text: string): number {
    if (this.#values.size === 0) return text.length;
    for (let at = Math.max(0, text.length - MAX_STREAM_LOOKBACK); at < text.length; at++) {
      const { end, partialEnd, partialValue } = this.#anywhere.lookUp(text, at);
      if (partialEnd === text.length && partialValue) return at;
      at = Math.max(at, end - 1);
    }
    return text.length;
  }

  /**
   * Whether a text holds a secret or a mask. Letter case is ignored, because URL parsing lowers the case of a host
   * name.
   */
  holdsSecret(text: string): boolean {
    const lower = text.toLowerCase();
    return [...this.#values, ...this.#masks].some((secret) => lower.includes(secret.toLowerCase()));
  }

  holdsMask(text: string): boolean {
    return (text.match(MASK) ?? []).some((mask) => this.#masks.has(mask));
  }

  #addCommon(name: string, value: string, mask: string): void {
    const keys = this.#besideKey.get(value) ?? new Map<string, string>();
    const key = normalizeKey(name);
    // Skip a value that is very short or equals its key, because text such as `password: password` is common in code.
    if (value.length < this.#besideKey.minLength || keys.has(key) || key === normalizeKey(value)) return;
    this.#besideKey.set(value, keys.set(key, mask));
    this.#noteMask(mask);
  }

  #noteMask(mask: string): void {
    this.#masks.add(mask);
    this.#recent.clear();
    this.version++;
  }

  #learnAndMask(text: string): string {
    const masked = this.#maskKnown(text);
    const { version } = this;
    for (const secret of findSecretsByShape(masked)) if (!this.#writtenByModel.has(secret.value)) this.add(secret);
    return version === this.version ? masked : this.#maskKnown(text);
  }

  #maskKnown(text: string): string {
    const masked = replaceMatches(replaceMatches(text, this.#anywhere, matchAnywhere), this.#besideKey, matchBesideKey);
    return this.#values.size === 0 ? masked : masked.replace(AFTER_ELLIPSIS, (rest) => this.#maskEnding(rest));
  }

  #maskEnding(rest: string): string {
    const secret = this.#byEnding.get(rest.slice(-MIN_SHORTENED_LENGTH))?.find((value) => value.endsWith(rest));
    return (secret && this.#anywhere.get(secret)) ?? rest;
  }
}

export function replaceMatches<Value>(
  text: string,
  dictionary: Dictionary<Value>,
  match: (text: string, start: number, found: Lookup<Value>) => Match,
): string {
  let masked = "";
  let copied = 0;
  for (let at = dictionary.findCandidate(text, 0); at >= 0; at = dictionary.findCandidate(text, at)) {
    const found = match(text, at, dictionary.lookUp(text, at));
    if (found) {
      masked += text.slice(copied, at) + found.mask;
      copied = found.end;
    }
    at = found?.end ?? at + 1;
  }
  return masked + text.slice(copied);
}

/**
 * Matches a secret at a position in the text. Also finds the start of a secret in a shortened line, if that start is
 * more than a word or a token's prefix.
 */
function matchAnywhere(text: string, start: number, { end, value, partialEnd, partialValue }: Lookup<string>): Match {
  const length = partialValue ? partialEnd - start : 0;
  const next = length >= MIN_SHORTENED_LENGTH ? text.slice(partialEnd, partialEnd + 3) : "x";
  if (partialValue && ELLIPSIS.test(next) && /['"`=]/.test(text.charAt(start - 1)))
    return { end: partialEnd, mask: partialValue };
  if (partialValue && length >= MIN_CUT_LENGTH && CUT.test(next)) {
    const part = text.slice(start, partialEnd);
    if (/[a-z]\d+[a-z]\w*$/i.test(part) || looksRandom(part)) return { end: partialEnd, mask: partialValue };
  }
  return value ? { end, mask: value } : undefined;
}

function matchBesideKey(text: string, start: number, { end, value: keys }: Lookup<Map<string, string>>): Match {
  const isWholeValue = keys && !/\w/.test(text.charAt(start - 1)) && !/^([\w(]|[.-]\w)/.test(text.slice(end, end + 2));
  if (!isWholeValue) return undefined;
  const before = text.slice(Math.max(0, start - MAX_CONTEXT), start);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const [anyMask = ""] = keys.values();
  if (text[end] === "@" && AFTER_USER.test(line)) return { end, mask: anyMask };
  const written = normalizeKey(AFTER_KEY.exec(line)?.[1] ?? "");
  for (const [key, mask] of keys) if (written.endsWith(key)) return { end, mask };
  return undefined;
}

/** Escapes the characters outside ASCII, as Python's and PHP's JSON does. */
const escapeNonAscii = (text: string): string =>
  text.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Normalizes a key's name, so that `DB_PASSWORD`, `db.password` and `dbPassword` are equal. */
const normalizeKey = (name: string): string => splitWords(name).join("") || name;
