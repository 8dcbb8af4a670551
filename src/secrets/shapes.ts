import { isCommonText, isStockPassword, looksRandom } from "./looks.ts";
import { findKnownTokens } from "./token-rules.ts";
import { findLogins, type Secret } from "./values.ts";

/**
 * A quick filter for text that may hold a token. The tokens that secretlint knows are long words with a short prefix,
 * or have one of a few other forms.
 */
const MAY_BE_TOKEN =
  /(?<![A-Za-z\d])(?:[A-Za-z]{2,7}[_.-][\w.+/=-]{20,2000}|dapi[\da-f-]{32,34}|(?:AKIA|ASIA|AIza|LTAI|AKID)[\w-]{12,40}|https:\/\/hooks\.slack\.com\/[\w/]+)/g;
const AWS_SECRET = /secret_?access_?key["']?\s{0,9}(?:=>|[:=])\s{0,9}["']?([a-z\d/+]{40})(?![a-z\d/+])/gi;
/** Tokens that Reins's users often have and secretlint does not know. Most gateways' keys begin with `sk-`. */
const MORE_TOKENS =
  /^(?:sk-[\w-]{30,}|[sr]k_live_\w{20,}|AIza[\w-]{35}|(?:AKIA|ASIA)[A-Z\d]{16}$|LTAI\w{12,20}$|AKID\w{32}$|pypi-AgE[\w-]{50,})/;
const MADE_UP = /(.)\1{9}|example|your[_-]|placeholder/i;
const LOGIN = /:\/\/[^\s/"'`<>\\]{1,600}@([\w.-]*)/g;
const EXAMPLE_HOST = /^[^.]*$|(^|\.)(example|test|host|domain|foo|bar|proxy|site|server)(\.\w+)?$|^127\./;
const ARMOR = /-----(BEGIN|END) ?([A-Z\d ]{0,40})-----/g;
/** One line of a PEM or OpenSSH key, after the line number or file name that a tool puts before it. */
const KEY_LINE = /(?<=^|[\t :])[A-Za-z\d+/]{64}(?:[A-Za-z\d+/]{6})?(?=\r?$)/gm;
const MAX_KEY_LENGTH = 20_000;
const PRIVATE_KEY = "PRIVATE_KEY";

/** Finds the secrets that can be recognised by their form alone: private keys, well-known tokens and logins in URLs. */
export function findSecretsByShape(text: string): Secret[] {
  if (text.length < 16) return [];
  return [...findPrivateKeys(text), ...findTokens(text), ...findRealLogins(text)];
}

function findTokens(text: string): Secret[] {
  // In JSON a line ends with `\n`, and that `n` would look like the first letter of the next token.
  const plain = text.includes("\\") ? text.replace(/\\[nrt]/g, "  ") : text;
  const candidates = new Set<string>();
  for (const [word] of plain.matchAll(MAY_BE_TOKEN)) if (isDense(word)) candidates.add(word);
  const tokens = [...plain.matchAll(AWS_SECRET)].map(([, value = ""]) => ({ name: "AWS_SECRET_ACCESS_KEY", value }));
  if (candidates.size > 0) {
    for (const token of findKnownTokens([...candidates].join("\n"))) if (isDense(token.value)) tokens.push(token);
  }
  for (const word of candidates) {
    // The token may follow a short name, as in `key=sk-…`.
    for (const part of word.split(/[=/.]/)) {
      const value = MORE_TOKENS.exec(part)?.[0];
      if (value && (looksRandom(value) || /^A[KS]IA/.test(value))) tokens.push({ name: "API_KEY", value });
    }
  }
  return tokens.filter(({ value }) => !MADE_UP.test(value));
}

/**
 * Whether a word looks like a token: it has a long run with a digit or with frequent changes of case. A name in code is
 * made of words instead.
 */
function isDense(word: string): boolean {
  return (word.match(/[A-Za-z\d]{8,}/g) ?? []).some(
    (run) => /[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}|[a-z]{30}/.test(run) || looksRandom(run),
  );
}

/**
 * Finds real credentials in URLs. Examples such as `user:pass@example.com` are skipped, so that docs and tests stay
 * readable.
 */
function findRealLogins(text: string): Secret[] {
  return [...text.matchAll(LOGIN)].flatMap(([url, host = ""]) =>
    findLogins("URL_PASSWORD", url).filter(({ value }) => {
      if (looksRandom(value)) return !MADE_UP.test(value);
      if (value.length < 6 || isStockPassword(value) || /[{}()[\]|]|\$[a-z_]|%s|pass|secret|\*\*/i.test(value))
        return false;
      return !EXAMPLE_HOST.test(host) || (!isCommonText(value) && /\d/.test(value.replace(/%[\da-f]{2}/gi, "")));
    }),
  );
}

/**
 * Finds private keys. It works line by line, so that a key is also found when a result shows only a part of it, or
 * numbers its lines.
 */
function findPrivateKeys(text: string): Secret[] {
  const markers = text.includes("-----") ? [...text.matchAll(ARMOR)] : [];
  const bodies = markers.length === 0 ? [(text.match(KEY_LINE) ?? []).filter(isMixed).join("\n")] : [];
  for (const [i, marker] of markers.entries()) {
    const [whole, side, kind = ""] = marker;
    if (!kind.includes("PRIVATE KEY")) continue;
    const start = marker.index + whole.length;
    const next = markers[i + 1]?.index ?? text.length;
    if (side === "BEGIN") bodies.push(text.slice(start, Math.min(next, start + MAX_KEY_LENGTH)));
    else if (i === 0) bodies.push(text.slice(Math.max(0, marker.index - MAX_KEY_LENGTH), marker.index));
  }
  return bodies.flatMap(findKeyLines).map((value) => ({ name: PRIVATE_KEY, value }));
}

/**
 * Returns the lines of key data after a BEGIN marker. Code that only mentions the marker, such as a parser, has none.
 */
function findKeyLines(body: string): string[] {
  const runs = body.replace(/\\[nr]/g, "\n").match(/[A-Za-z\d+/]{16,}={0,2}/g) ?? [];
  const isFullLine = (run = ""): boolean => run.length >= 40 && isMixed(run);
  return runs.filter(
    (run, i) =>
      isFullLine(run) || (isFullLine(runs[i - 1]) && (i === runs.length - 1 || looksRandom(run)) && /[A-Z]/.test(run)),
  );
}

const isMixed = (run: string): boolean =>
  /[a-z]/.test(run) && /[A-Z]/.test(run) && looksRandom(run.replaceAll("/", ""));
