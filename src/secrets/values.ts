import { parse } from "dotenv";
import { isEnvFile, isInSecretStore } from "../util/credentials.ts";
import { tryJson } from "../util/text.ts";
import {
  endsInSecretWord,
  isCommonText,
  isPlaceholder,
  isPlainSetting,
  isSecretName,
  looksLikePassword,
  looksRandom,
} from "./looks.ts";

export interface Secret {
  /** The key under which the secret was found. The mask shows this name. */
  name: string;
  value: string;
  /** Ordinary code may hold the same text, so this secret is masked only beside its key or in a URL. */
  isCommon?: boolean;
}

type NamedValue = [name: string, value: string];

const LINE_END = /\r\n?|\n/;
const KEY = String.raw`(?<![\p{L}\d_.-])([\p{L}_][\p{L}\d_.-]{0,99})`;
const QUOTED_VALUE = new RegExp(
  String.raw`${KEY}["']?[ \t]*(?:=>|[:=：])[ \t]*(?:"((?:[^"\\]|\\.){0,9999})"|'([^']*)')`,
  "gu",
);
const BARE_VALUE = new RegExp(String.raw`${KEY}["']?[ \t]*[:=：][ \t]*(?!["'\s{[]|//)(.*)`, "u");
const XML_VALUE = /<([\w.:-]+)>([^<>]+)<\/\1>|\b(?:key|name)="([^"]+)"\s+value="([^"]*)"/g;
const NETRC_PASSWORD = /\b(password)\s+(\S+)/g;
const PUBLIC_BLOCK = /-----BEGIN ([A-Z ]*(?:CERTIFICATE|PUBLIC KEY)[A-Z ]*)-----[\w\s+/=\\]*-----END \1-----/g;
const STRUCTURED =
  /\.(json|ya?ml|toml|ini|conf|cfg|cnf|properties|xml|tfvars|tfstate|vars|pem|ovpn|ppk)\b|rc$|_history$|config$|^\.?credentials$/;
const OPENS_BLOCK = /^["']?([\p{L}\d_.-]+)["']?\s*[:=]\s*(?:[|>][-+]?$|\[|$)/u;
const PHP_CONSTANT = /^define\(\s*'(\w+)'\s*,/;
const STORE_NAME = /secret|credentials|password/;
const URL_LOGIN = /:\/\/([^\s:/@]*):([^\s/]+)@/g;

/** Finds the secrets in a secret file. `components` are the parts of its path, in lower case. */
export function findSecretsInFile(components: string[], content: string, template = ""): Secret[] {
  const name = components.at(-1) ?? "";
  const text = content.replace(PUBLIC_BLOCK, "");
  const isEnv = isEnvFile(name) || name.startsWith(".dev.vars");
  // In a file that holds nothing but secrets, every value counts as a secret, whatever its key is called.
  const isStore = isInSecretStore(components) || STORE_NAME.test(name);
  const isBare = !isEnv && !STRUCTURED.test(name);
  const inEnv = isEnv ? parse(text) : {};
  const entries: NamedValue[] = Object.entries(inEnv);
  const secrets: Secret[] = [];
  const withoutKey: Secret[] = [];
  /** The key that the current list or block of text belongs to. */
  let parent = "";
  for (const raw of text.split(LINE_END)) {
    // A value that is commented out, or set again further down, is still a secret.
    const line = raw.replace(/^[\s#;]*(- )?/, "").trim();
    const found = readEntries(line, name, isEnv);
    for (const [key, value] of found) if (inEnv[key] !== value) entries.push([key, value]);
    if (line.startsWith("-----")) continue;
    const opened = OPENS_BLOCK.exec(line)?.[1];
    if (opened) parent = opened;
    if (parent && !isEnv && !raw.trimStart().startsWith("#") && (opened || found.length === 0))
      for (const item of readItems(line, opened)) entries.push([parent, item]);
    if (isBare && !raw.startsWith("# ")) withoutKey.push(...asSecret(name, line));
    else if (found.length === 0 || /^[\w+/]+=+$/.test(line)) withoutKey.push(...findByLooks(name, line));
  }
  // The value of `DB_USER`, or one that the committed template also holds, is not masked in ordinary code.
  const plain = new Set(entries.flatMap(([key, value]) => (isPlainSetting(key) ? value : [])));
  for (const [key, value] of entries) {
    const isKept = isSecretName(key) || (isStore && !isPlainSetting(key) && isOpaque(value));
    for (const secret of isKept ? findInSecretValue(key, value) : findByLooks(key, value)) {
      const isPublic = (plain.has(secret.value) && !looksRandom(secret.value)) || template.includes(secret.value);
      secrets.push(isPublic ? { ...secret, isCommon: true } : secret);
    }
  }
  return [...secrets, ...withoutKey];
}

/**
 * Finds the secrets in a framework's settings, which must otherwise stay editable. In code, only a quoted value can be
 * a secret.
 */
export function findPasswordsInSettings(text: string, isCode: boolean): Secret[] {
  const entries = text.split(LINE_END).flatMap((line) => {
    const found = readEntries(line.replace(/^\s*(- )?|\s+$/g, "").replace(PHP_CONSTANT, "$1="), "", false);
    return found.filter(([, value]) => !isCode || line.includes(`"${value}"`) || line.includes(`'${value}'`));
  });
  const named = entries.filter(([key]) => isSecretName(key) && endsInSecretWord(key) && !/^keys?$/i.test(key));
  return named.flatMap(([key, value]) => findInSecretValue(key, value)).filter(({ isCommon }) => !isCommon);
}

/**
 * Finds secrets in environment variables. Only secret-like names and logins in URLs count, because an environment is
 * full of hashes and ids.
 */
export function findSecretsInEnvironment(env: NodeJS.ProcessEnv): Secret[] {
  return Object.entries(env).flatMap(([name, value = ""]) =>
    isSecretName(name) && !/^(OLD)?PWD$/.test(name) ? findInSecretValue(name, value) : findLogins(name, value),
  );
}

/**
 * Finds secrets in a program's settings, such as git's. Random-looking ids and branch names there are not treated as
 * secrets.
 */
export function findSecretsInSettings(text: string): Secret[] {
  const entries = text.split(LINE_END).flatMap((line) => readEntries(line.trim(), "", false));
  const named = entries.filter(isLogin);
  return [...findLogins("URL_PASSWORD", text), ...named.flatMap(([key, value]) => findInSecretValue(key, value))];
}

/**
 * Removes the lines that hold credentials. They are not masked, because a wrong login makes a registry refuse even its
 * public packages.
 */
export function removeLogins(settings: string): string {
  const lines = settings.replace(/<servers>[\s\S]*?<\/servers>/g, "").split("\n");
  const isKept = (line: string): boolean => line.includes("</") || !readEntries(line.trim(), "", false).some(isLogin);
  return lines.filter(isKept).join("\n");
}

function isLogin([key, value]: NamedValue): boolean {
  return (isSecretName(key) || /^extraheader$/i.test(key)) && !isPlaceholder(value);
}

/** The passwords of the URLs in a text, and the tokens that stand in place of a user's name. */
export function findLogins(name: string, text: string): Secret[] {
  const passwords = [...text.matchAll(URL_LOGIN)].flatMap(([, , password = ""]) => [password, decodeUrl(password)]);
  const users = [...text.matchAll(/:\/\/([^\s:/@]+)(?::[^\s/]*)?@/g)].map(([, user = ""]) => user);
  return [...passwords, ...users.filter(looksRandom)].flatMap((value) => asSecret(name, value));
}

function readEntries(line: string, fileName: string, isEnv: boolean): NamedValue[] {
  if (/netrc$/.test(fileName))
    return [...line.matchAll(NETRC_PASSWORD)].map(([, key = "", value = ""]) => [key, value]);
  if (/pgpass$|htpasswd$/.test(fileName)) return [["password", line.replace(/^((?:[^:]*:){4}|[^:]*:)/, "")]];
  // npm puts the registry before the key: `//host/:_authToken=…`.
  if (line.startsWith("//") && line.includes(":_")) return readEntries(line.replace(/^.*?:(?=_)/, ""), fileName, isEnv);
  const entries: NamedValue[] = isEnv ? Object.entries(parse(line)) : [];
  for (const [, key = "", double, single = ""] of line.matchAll(QUOTED_VALUE)) {
    entries.push([key, double ?? single]);
    if (double?.includes("\\")) entries.push([key, String(tryJson(`"${double}"`) ?? double)]);
  }
  for (const [, tag, body, key, value] of line.matchAll(XML_VALUE))
    entries.push([tag ?? key ?? "", body ?? value ?? ""]);
  // dotenv ends a value at any `#`, but a shell or Docker treats the `#` as part of the value.
  const [, key, rest = ""] =
    (entries.length === 0 || (isEnv && !/["'`]/.test(line)) ? BARE_VALUE.exec(line) : null) ?? [];
  if (key) entries.push([key, rest.replace(/\s+#.*|,$/, "").trim()]);
  return entries;
}

/** Reads the items of a list. They are on their own line, or on the same line as the key `opened`. */
function readItems(line: string, opened: string | undefined): string[] {
  const rest = opened ? (/\[(.*)/.exec(line)?.[1] ?? "") : line;
  const items = opened || /^["']/.test(rest) ? rest.split(",") : [rest.replace(/\s+#.*/, "")];
  return items.map((item) => item.replace(/^[\s"'[{]+|[\s"'\]}]+$/g, "")).filter(Boolean);
}

/** In a URL, only the login and the random parts are secret. In a value with several lines, each line is a secret. */
function findInSecretValue(name: string, value: string): Secret[] {
  if (/^\w[\w+.:-]*:\/\//.test(value)) return findByLooks(name, value);
  const lines = value.split("\n").filter((line) => !line.startsWith("-----"));
  const whole = lines.flatMap((line) => asSecret(name, line.trim()));
  // If the key's name only might mean a secret, a value that looks like a name or a sentence is masked only next to
  // that key.
  const isDoubtful = isSecretName(name) && !endsInSecretWord(name) && /^[a-z_. ]+$/i.test(value) && !looksRandom(value);
  return [...whole.map((secret) => (isDoubtful ? { ...secret, isCommon: true } : secret)), ...findByLooks(name, value)];
}

function findByLooks(name: string, value: string): Secret[] {
  const isUrl = value.includes("://");
  const pieces = value.split(isUrl ? /[\s:/@?&=.]+/ : /[\s"',;]+|\\n/);
  const opaque = pieces.filter((piece) => looksRandom(piece) || (!isUrl && looksLikePassword(piece)));
  // A connection string holds its own keys: `Server=db;Password=…`.
  const inner = [...value.matchAll(/(?:^|[?&; ])([\w.-]+)=([^&;\s]+)/g)].filter(([, key = ""]) => isSecretName(key));
  return [
    ...findLogins(name, value),
    ...opaque.flatMap((piece) => asSecret(name, piece)),
    ...inner.flatMap(([, key = "", secret = ""]) => asSecret(key, secret)),
  ];
}

/** Whether a value is something other than a word, a host name, an address or a path. */
const isOpaque = (value: string): boolean => !isCommonText(value) && !/^[\w@:-]*([./][\w@:-]+)+\/?$/.test(value);

function asSecret(name: string, value: string): Secret[] {
  return isPlaceholder(value) ? [] : [{ name, value, isCommon: isCommonText(value) }];
}

function decodeUrl(text: string): string {
  return new URLSearchParams(`text=${text.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("text") ?? text;
}
