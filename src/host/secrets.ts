import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "dotenv";
import { isEnvFile } from "../core/credentials.ts";
import { type Masks, maskText } from "../core/masking.ts";
import { tolerate, UNREACHABLE } from "./errors.ts";
import { decodeText } from "./files.ts";

const SEARCH = { depth: 3, folders: 200 };
const LARGEST_ENV_BYTES = 4 * 2 ** 20;
const SECRET_NAME = /(KEY|SECRET|TOKEN|PASS(WORD|WD|PHRASE)?|PWD)S?(?![a-z])/i;
/** A sentence, a URL, a path or a file's name. */
const NOT_A_PASSWORD = /\s|:\/\/|^[.~]*\/|\.[a-z]{2,4}$/;

/** Replaces known secrets with masks such as `[masked:DB_PASSWORD]`. */
export class Secrets {
  #masks: Masks = new Map();
  /** Each `.env` file, with its text as last read. */
  readonly #files = new Map<string, string>();

  constructor(private readonly workspace: string) {}

  /** Local servers take placeholders such as `ollama` for a key. Masking those would garble ordinary text. */
  addKey(name: string, key: string): void {
    if (key.length >= 16 || (key.length >= 8 && /\d/.test(key))) this.#add(name, key);
  }

  /** Only what is named as a secret counts here, and logins in URLs: an environment is full of hashes and ids. */
  addEnvironment(env: NodeJS.ProcessEnv): void {
    for (const [name, value = ""] of Object.entries(env)) {
      const logins = value.match(/:\/\/[^\s/@]+@/g) ?? [];
      const named = SECRET_NAME.test(name) && !/^(\/|~\/)[\w.-]+\//.test(value) && !/_(FILE|PATH|DIR|ID)$/.test(name);
      const secrets = [...logins, ...(named ? [value] : [])].flatMap((text) => secretsIn(name, text));
      // A token may hold slashes or dots, by which only a part of it would be found.
      const whole = named && secrets.length > 0 && !/\s|:\/\//.test(value) ? [value] : [];
      for (const secret of [...whole, ...secrets]) this.#add(name, secret);
    }
  }

  /** Looks for `.env` files near the top of the workspace. */
  discover(depth = SEARCH.depth): void {
    const queue = [{ folder: this.workspace, level: 1 }];
    for (const { folder, level } of queue) {
      for (const entry of tolerate(UNREACHABLE, () => readdirSync(folder, { withFileTypes: true })) ?? []) {
        if (!entry.isDirectory()) this.consider(join(folder, entry.name));
        else if (level < depth && queue.length < SEARCH.folders && !/^(\.|node_modules$)/.test(entry.name)) {
          queue.push({ folder: join(folder, entry.name), level: level + 1 });
        }
      }
    }
  }

  consider(path: string): void {
    if (isEnvFile(basename(path)) && !this.#files.has(path)) this.#files.set(path, "");
  }

  /** As the `.env` files are now. */
  readonly masks = (): Masks => {
    this.#readChangedFiles();
    return this.#masks;
  };

  mask(text: string): string {
    return maskText(text, this.masks());
  }

  /** In any letter case, as a host's name has only small letters. Its mask counts too. */
  holdsSecret(text: string): boolean {
    const lower = text.toLowerCase();
    return [...this.masks()].flat().some((secret) => lower.includes(secret.toLowerCase()));
  }

  holdsMask(text: string): boolean {
    return [...this.masks().values()].some((mask) => text.includes(mask));
  }

  #readChangedFiles(): void {
    for (const [path, known] of this.#files) {
      const text = tolerate(UNREACHABLE, () => readEnvText(path)) ?? "";
      if (text === known) continue;
      this.#files.set(path, text);
      // Line by line as well: a value that is commented out, or set again further down, is still a secret.
      const parts = [text, ...text.split("\n").map((line) => line.replace(/^[\s#]+/, ""))];
      for (const [name, value] of parts.flatMap((part) => Object.entries(parse(part)))) {
        for (const secret of secretsIn(name, value)) this.#add(name, secret);
      }
    }
  }

  #add(name: string, value: string): void {
    if (this.#masks.has(value)) return;
    // A call's arguments are JSON, where a quote or a backslash is written as an escape.
    const forms = [value, JSON.stringify(value).slice(1, -1)].map((form) => [form, `[masked:${name}]`] as const);
    this.#masks = new Map([...this.#masks, ...forms].sort(([a], [b]) => b.length - a.length));
  }
}

/** A folder or a pipe of that name is no `.env` file, and nor is a dump. */
function readEnvText(path: string): string {
  const stats = statSync(path);
  return stats.isFile() && stats.size <= LARGEST_ENV_BYTES ? decodeText(readFileSync(path)) : "";
}

/** Of a URL only the password and the random-looking parts count; of a key with many lines, each line. */
function secretsIn(name: string, value: string): string[] {
  const [, user, inUrl] = /:\/\/([^:/@]*):([^@/]+)@/.exec(value) ?? [];
  const password = inUrl ?? (SECRET_NAME.test(name) && !NOT_A_PASSWORD.test(value) ? value : "");
  const pieces = value.split(value.includes("://") ? /[\s:/@?&=.]+/ : /\s+/);
  const mixed = /\d/.test(password) ? /[a-z]/i.test(password) : (password.match(/[a-z][A-Z]/g) ?? []).length >= 4;
  const random = pieces.filter(looksRandom);
  if (mixed && password.length >= (inUrl ? 8 : 12)) return [password, ...random];
  // A password that is a word is masked only in its place. One that everybody knows is not at all.
  const isWord = inUrl !== undefined && inUrl !== user && !/^(pass(word)?|secret|\$.*|<.*>)$/i.test(inUrl);
  return isWord ? [`${user}:${inUrl}@`, ...random] : random;
}

/** A long run that keeps switching between digits, small letters and capitals, which words and versions do not. */
function looksRandom(text: string): boolean {
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) return true;
  return (text.match(/[a-z\d+]{14,}/gi) ?? []).some(
    (run) => (run.match(/\d+|[A-Z]?[a-z]+|[A-Z]+/g) ?? []).length >= Math.min(8, run.length / 3),
  );
}
