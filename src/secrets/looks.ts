// Guesses from its spelling whether a key's name or a value is a secret.

const SECRET_WORD =
  /^((api|access|secret|private|auth|app|master|license)?keys?|(client|app)?secrets?|(api|access|auth)?tokens?|\w*passw(or)?ds?|pass(phrase|code)?|(db)?pwd?|dbpass|credentials?|creds|auth|authorization|salt|pepper|pin|sk)$/;
const CHINESE_SECRET_WORD = /密码|密钥|秘钥|口令|令牌/;
/** A key that ends in one of these words describes a secret and does not hold one, as in `TOKEN_TTL` and `KEY_FILE`. */
const DESCRIBING_WORD =
  /^(file|path|dir|id|ids|url|uri|host|port|name|user|username|login|email|ttl|timeout|expir\w*|lifetime|age|days|hours|minutes|seconds|ms|length|size|limit|count|rounds|header|algorithm|alg|type|kind|mode|method|provider|driver|prefix|enabled|required|domain|region|issuer|audience|scopes?|version|endpoint|alias|env|ref|sock|helper|adapter|database|db|namespace|description|bucket|profile|output|model|hashers?|prompt|label|message|text|backend|class|var|field|param|policy|strategy|storage|store|cookie|format|pattern|regex|route|table|service|server)$/;
const QUALIFIER = /^(base|value|prod|production|live|staging|dev|test|old|new|admin|root|db|b|hash|primary|backup)$/;
const PUBLIC_KIND = /^(public|publishable|primary|foreign|sort|cache|partition|routing|idempotency|max|min|num|use)$/;
/** Words that people use as throwaway passwords. Ordinary code contains them too. */
const STOCK_WORDS =
  /^(?:a|abc|admin|api|app|auth|bar|baz|change|changeit|db|default|demo|dev|development|docker|dummy|example|fake|foo|guest|here|jwt|key|local|me|minio|mongo|my|mysql|pass|passwd|password|placeholder|postgres|pwd|rabbitmq|redis|replace|root|sample|secret|some|super|test|testing|the|this|todo|token|user|value|with|word|x|your)*$/;
const NO_VALUE = /^(true|false|yes|no|on|off|null|nil|none|undefined|[~|>*.-]+)$/i;
const REFERENCE =
  /^(\$\{[^}]*\}?|\$\([^)]*\)?|\$[A-Z_][A-Z\d_]*|\{\{.*|\{\w*\}|#\{.*|<[^>]*>|<%.*|%\w+%|%\(?\w*\)?s|\[masked:.*)$/;

export const splitWords = (name: string): string[] =>
  (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());

/** Whether this key's value counts as a secret, whatever the value looks like. */
export function isSecretName(name: string): boolean {
  const words = splitWords(name);
  if (CHINESE_SECRET_WORD.test(name)) return true;
  return words.some((word) => SECRET_WORD.test(word)) && !isPlainSetting(name);
}

/**
 * Whether a key certainly names a secret, as `DB_PASSWORD` does. `PASSWORD_STYLE` might name one, but is not certain.
 */
export function endsInSecretWord(name: string): boolean {
  const last = splitWords(name).findLast((word) => !QUALIFIER.test(word)) ?? "";
  return SECRET_WORD.test(last) || CHINESE_SECRET_WORD.test(name);
}

export function isPlainSetting(name: string): boolean {
  const words = splitWords(name);
  const isPassword = words.some((word) => /passw/.test(word));
  const last = words.at(-1) ?? "";
  // `PASSWORD_DB` is still a password. So is `PUBLIC_PASSWORD`, where the prefix only says who can see the variable.
  if (isPassword) return DESCRIBING_WORD.test(last) && !/^(db|database|user)$/.test(last);
  return DESCRIBING_WORD.test(last) || PUBLIC_KIND.test(words.at(-2) ?? "");
}

/** Whether a value is empty, a boolean, or a reference to a value that is kept elsewhere. */
export const isPlaceholder = (value: string): boolean => value === "" || NO_VALUE.test(value) || REFERENCE.test(value);

export function isStockPassword(value: string): boolean {
  const letters = value.toLowerCase().replace(/[ _.-]|(1|12|123|1234|12345|123456)$/g, "");
  return letters.length <= 40 && STOCK_WORDS.test(letters);
}

/** Whether ordinary code could hold the same text by chance. Masking it everywhere would then break edits. */
export function isCommonText(value: string): boolean {
  if (value.length < 6 || /^\d{1,9}$/.test(value) || isStockPassword(value) || isPath(value)) return true;
  return /^([A-Z]?[a-z]+|[A-Z]+)$/.test(value) && value.length <= 13 && !/[^aeiouy]{5}|q[^ul]/i.test(value);
}

const isPath = (value: string): boolean =>
  /^[.~]*(\/[a-z_.][a-z\d_.-]*)+\/?$|^[a-z_][a-z\d_/-]*\.(pem|key|json|crt|txt|p12|jks)$/.test(value) &&
  !looksRandom(value);

/**
 * Whether a value has a long run that keeps switching between digits, lower case and upper case. Words and versions do
 * not.
 */
export function looksRandom(text: string): boolean {
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) return true;
  return (text.match(/[a-z\d+]{14,}/gi) ?? []).some(
    (run) => (run.match(/\d+|[A-Z]?[a-z]+|[A-Z]+/g) ?? []).length >= Math.min(8, run.length / 3),
  );
}

/**
 * Whether a text looks like a password: it has letters, digits, and a symbol that no host name, version or address has.
 */
export const looksLikePassword = (text: string): boolean =>
  /^[^\s/]{8,}$/.test(text) && /[a-z]/i.test(text) && /\d/.test(text) && /.[!#$%^&?]/.test(text);
