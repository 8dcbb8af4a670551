import { type Phrase, UserError } from "../util/phrase.ts";
import { FAMILIES, type Family, type Source } from "./env-source.ts";
import { texts } from "./texts.ts";

export interface Setting {
  value: string;
  origin: Phrase;
  source?: Source;
}

/** The endpoint settings as the user wrote them, before validation. */
export interface Address {
  family: Family;
  baseUrl?: Setting;
  apiKey?: Setting;
  model?: Setting;
}

export const DEFAULT_URLS = { TAOTOKEN: "https://taotoken.net/api/v1", OPENAI: "https://api.openai.com/v1" };
const DEFAULTS: Record<string, string> = {
  TAOTOKEN_BASE_URL: DEFAULT_URLS.TAOTOKEN,
  TAOTOKEN_MODEL: "gpt-4o",
  OPENAI_BASE_URL: DEFAULT_URLS.OPENAI,
};

export function findSetting(name: string, sources: Source[]): Setting | undefined {
  // Names from a `.env` file are stored in upper case.
  const valueIn = ({ values }: Source): string | undefined => values[name] ?? values[name.toUpperCase()];
  const source = sources.find(valueIn);
  const value = source ? valueIn(source) : DEFAULTS[name];
  return value ? { value, origin: source?.describe(name) ?? texts.byDefault, source } : undefined;
}

/**
 * Picks the first variable family (such as `REINS_*` or `OPENAI_*`) that has a key or a base URL. Each of its values
 * comes from the highest-priority source.
 */
export function findAddress(sources: Source[]): Address | undefined {
  const family = FAMILIES.find((name) =>
    sources.some(({ values }) => values[`${name}_API_KEY`] || values[`${name}_BASE_URL`]),
  );
  if (!family) return undefined;
  return {
    family,
    baseUrl: findSetting(`${family}_BASE_URL`, sources),
    apiKey: findSetting(`${family}_API_KEY`, sources),
    model: findSetting("REINS_MODEL", sources) ?? findSetting(`${family}_MODEL`, sources),
  };
}

/** Normalizes a pasted URL, which may lack a scheme, or end in a slash or in `/chat/completions`. */
export function tidyUrl(typed: string): string | undefined {
  const local = /^(localhost|[\d.]+|\[::1\])(:|\/|$)/i.test(typed);
  const whole = typed.includes("://") ? typed : `${local ? "http" : "https"}://${typed}`;
  const url = URL.canParse(whole) && !/\s|^https?:?\/(?!\/)|^https?\/\//i.test(typed) ? new URL(whole) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return undefined;
  return url.origin + url.pathname.replace(/\/+(chat\/completions|responses|messages)\/*$|\/+$/, "") + url.search;
}

export function checkedUrl({ value, origin }: Setting): string {
  const url = tidyUrl(value);
  if (!url) throw new UserError(texts.badUrl(origin), 2);
  return url;
}

export function checkedKey({ value, origin }: Setting): string {
  const key = withoutBearer(value);
  if (/^\$(\{\w+\}|[A-Z_]+)$/.test(key)) throw new UserError(texts.notExpanded(origin), 2);
  if (/[^\x21-\x7e]/.test(key)) throw new UserError(texts.badKey(origin), 2);
  return key;
}

/** People often paste the whole value of the `Authorization` header. */
export const withoutBearer = (key: string): string => key.replace(/^Bearer\s+/i, "");
