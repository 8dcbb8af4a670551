import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { decodeText } from "../system/files/files.ts";
import { isHomeOrAbove } from "../system/files/paths.ts";
import { findRepository } from "../system/git/repository.ts";
import { holdsCredentials, isEnvFile, mayHoldPasswords } from "../util/credentials.ts";
import { folded, shortPath, wayTo } from "../util/paths.ts";
import type { Phrase } from "../util/phrase.ts";
import { createYielder } from "../util/yielding.ts";
import { Dictionary } from "./dictionary.ts";
import { FileSearch, type SearchOptions } from "./file-search.ts";
import { KnownSecrets, replaceMatches } from "./known-secrets.ts";
import { findQuotedFiles } from "./quoted-files.ts";
import { texts } from "./texts.ts";
import {
  findPasswordsInSettings,
  findSecretsInEnvironment,
  findSecretsInFile,
  findSecretsInSettings,
  removeLogins,
} from "./values.ts";

export interface SecretsOptions extends Pick<SearchOptions, "listed" | "stampNames"> {
  /** The workspace, then the added folders. */
  roots(): string[];
  reinsHome: string;
  /** Whether `[permissions] secret` forbids reading a path. */
  isForbidden(path: string): boolean;
  warn(phrase: Phrase): void;
}

const MAX_FILE_BYTES = 32 * 2 ** 20;
/** The lines of forbidden files are kept in memory up to this total. */
const MAX_FORBIDDEN_BYTES = 8 * 2 ** 20;
const NEARBY_FOLDERS = 50;
const BACKGROUND_DELAY_MS = 150;
/** A file that changed within this time could change again without getting a new timestamp. */
const CLOCK_TICK_MS = 50;
const TEMPLATES = [".env.example", ".env.sample", ".env.template", ".env.dist"];

/** Finds the secret files of the repository and the added folders, and learns what they hold. */
export class Secrets extends KnownSecrets {
  /** What the sandbox must hide: the forbidden paths, and the secret files that are too large to mask. */
  unreadable: string[] = [];
  readonly #search: FileSearch;
  /** The size and modification time of each file when it was last read. */
  readonly #stamps = new Map<string, string>();
  readonly #settingsStamps = new Map<string, string>();
  readonly #tooLarge = new Set<string>();
  readonly #forbiddenLines = new Dictionary<string>(8);
  #forbiddenBytes = 0;
  #hasSearched = false;
  #knownWorkspace?: string;
  readonly #closing = new AbortController();
  #running: Promise<unknown> = Promise.resolve();
  #queued?: Promise<void>;

  constructor(private readonly options: SecretsOptions) {
    super();
    this.#search = new FileSearch({
      wants: (path, isFolder) => options.isForbidden(path) || (!isFolder && this.#mayHoldSecrets(path)),
      skips: (folder) => folder === options.reinsHome,
      listed: options.listed,
      stampNames: options.stampNames,
    });
  }

  /**
   * Adds an API key to mask. Placeholder keys for local servers, such as `ollama`, are skipped, because masking them
   * would garble ordinary text.
   */
  addKey(name: string, value: string): void {
    if (value.length >= 16 || (value.length >= 8 && /\d/.test(value))) this.add({ name, value });
  }

  addEnvironment(env: NodeJS.ProcessEnv): void {
    for (const secret of findSecretsInEnvironment(env)) this.add(secret);
  }

  /** Resolves once every secret file that exists now has been read. */
  search(): Promise<void> {
    // Queue another search, because the running one may already have passed a folder that has since changed.
    this.#queued ??= this.#running.then(() => {
      this.#queued = undefined;
      return this.#searchAll();
    });
    this.#running = Promise.allSettled([this.#queued]);
    return this.#queued;
  }

  /**
   * Searches for secrets before a message that has only typed text. The first request does not wait for a search of a
   * large repository: the top folders are searched now, and the rest while the model answers.
   */
  async searchBeforeMessage(): Promise<void> {
    if (this.#hasSearched) return this.search();
    for (const path of this.#search.searchNearby(this.#beginSearch(), NEARBY_FOLDERS)) this.#read(path);
    // A failure is ignored here. The search that the first tool result waits for would fail too, and reports it.
    setTimeout(() => this.search().catch(() => {}), BACKGROUND_DELAY_MS).unref();
  }

  /** Checks a path that a tool call names, because it may be outside the folders that are searched. */
  consider(path: string): void {
    if (this.#mayHoldSecrets(path)) this.#read(path);
  }

  /**
   * Learns secrets from git's output, because git's history still holds the secrets that were changed or deleted.
   * `line` is the command that printed `output`.
   */
  learnFromHistory(line: string, output: string): void {
    const isWanted = (path: string): boolean => this.#mayHoldSecrets(this.#resolve(path));
    const files = findQuotedFiles(output, isWanted);
    // `git show REVISION:path` prints the file with no header.
    const shown = [...line.matchAll(/[\w~^}]:([^\s"';&|)]+)/g)].map(([, path = ""]) => path).filter(isWanted);
    if (/\bgit\b/.test(line)) for (const path of shown) files.push({ path, text: output });
    for (const { path, text } of files) this.#learnValues(this.#resolve(path), text);
  }

  /**
   * Reads a program's settings file without the lines that hold credentials. A URL stays, with a mask in place of its
   * password.
   */
  readWithoutLogins(path: string): string {
    return this.mask(removeLogins(this.#readSettings(path)));
  }

  /**
   * Masks lines from forbidden files in a command's output. A command can read them outside the sandbox, or through
   * git's history.
   */
  maskForbiddenLines(text: string): string {
    return replaceMatches(text, this.#forbiddenLines, (whole, _, { end, value }) =>
      value && /^\s*$/.test(whole.charAt(end)) ? { end, mask: value } : undefined,
    );
  }

  close(): void {
    this.#closing.abort();
  }

  async #searchAll(): Promise<void> {
    const yieldToEventLoop = createYielder(this.#closing.signal);
    const found = await this.#search.searchAll(this.#beginSearch(), yieldToEventLoop);
    const forbidden = found.filter((path) => this.options.isForbidden(path));
    for (const path of new Set([...this.#stamps.keys(), ...found])) {
      this.#read(path);
      await yieldToEventLoop();
    }
    this.#hasSearched = true;
    this.unreadable = [...forbidden, ...this.#tooLarge];
  }

  /** Reads the logins in the repositories' settings, and returns the folders to search. */
  #beginSearch(): string[] {
    const roots = this.options.roots();
    const repositories = roots.flatMap((root) => findRepository(root) ?? []);
    for (const { commonFolder } of repositories) {
      const config = join(commonFolder, "config");
      if (this.#hasChanged(config, this.#settingsStamps)) this.#readSettings(config);
    }
    // Some people keep their dotfiles in a repository that is their whole home folder. It must not be searched as a
    // project.
    const tops = repositories.map(({ root }) => root).filter((root) => !isHomeOrAbove(root));
    return [...new Set([...roots, ...tops])];
  }

  #readSettings(path: string): string {
    const text = readIfSmall(path) ?? "";
    for (const secret of findSecretsInSettings(text)) this.add(secret);
    return text;
  }

  /** It is looked up only once, because a search needs it for every file. */
  get #workspace(): string {
    this.#knownWorkspace ??= this.options.roots()[0];
    return this.#knownWorkspace ?? "";
  }

  #resolve(path: string): string {
    return join(this.#workspace, path);
  }

  #mayHoldSecrets(path: string): boolean {
    const components = this.#componentsOf(path);
    return holdsCredentials(components) || isSettingsOfApp(components);
  }

  #isSecretFile(path: string): boolean {
    return holdsCredentials(this.#componentsOf(path));
  }

  /**
   * Splits a path into its names. The folders above the workspace are left out, because their names say nothing about a
   * file inside it.
   */
  #componentsOf(path: string): string[] {
    const workspace = this.#workspace;
    const way = path.startsWith(`${workspace}/`) ? path.slice(workspace.length + 1) : wayTo(path, workspace);
    return folded(way).split("/");
  }

  #hasChanged(path: string, stamps: Map<string, string>): boolean {
    const stats = tolerate(UNREACHABLE, () => statSync(path, { throwIfNoEntry: false }));
    if (!stats?.isFile()) return false;
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    if (stamps.get(path) === stamp) return false;
    stamps.set(path, Date.now() - stats.ctimeMs < CLOCK_TICK_MS ? "" : stamp);
    return true;
  }

  #read(path: string): void {
    if (!this.#hasChanged(path, this.#stamps)) return;
    const isSecret = this.#isSecretFile(path);
    const isForbidden = this.options.isForbidden(path);
    if (!isSecret && isForbidden && this.#forbiddenBytes > MAX_FORBIDDEN_BYTES) return;
    const name = shortPath(path, this.#workspace);
    const text = readIfSmall(path);
    if (text === undefined) {
      if (isSecret && !this.#tooLarge.has(path)) this.options.warn(texts.tooLargeToMask(name));
      if (isSecret) this.#tooLarge.add(path);
      return;
    }
    this.#tooLarge.delete(path);
    if (text.includes("\0")) return;
    if (isSecret || !isForbidden) this.#learnValues(path, text);
    else this.#learnLines(text);
  }

  #learnValues(path: string, text: string): void {
    const components = this.#componentsOf(path);
    const name = components.at(-1) ?? "";
    if (!holdsCredentials(components)) {
      for (const secret of findPasswordsInSettings(text, /\.(py|php)$/.test(name))) this.add(secret);
      return;
    }
    const templates = isEnvFile(name) ? TEMPLATES : [];
    const template = templates.map((name) => readIfSmall(join(dirname(path), name)) ?? "").join("\n");
    for (const secret of findSecretsInFile(components, text, template)) this.add(secret);
  }

  #learnLines(text: string): void {
    this.#forbiddenBytes += text.length;
    for (const line of text.slice(0, MAX_FORBIDDEN_BYTES).split("\n")) {
      const trimmed = line.trim();
      if (trimmed.length >= this.#forbiddenLines.minLength) this.#forbiddenLines.set(trimmed, "[masked:forbidden]");
    }
  }
}

/**
 * Whether a file holds an application's real settings. Those of tests and examples do not count, because their
 * passwords are made up.
 */
function isSettingsOfApp(components: string[]): boolean {
  const isSample = (part: string): boolean => /^(_*tests?_*|testdata|fixtures|spec|examples?|docs?)$/.test(part);
  return mayHoldPasswords(components.at(-1) ?? "") && !components.some(isSample);
}

/** Returns an empty text if the path is not a readable file, and undefined if the file is too large. */
function readIfSmall(path: string): string | undefined {
  const stats = tolerate(UNREACHABLE, () => statSync(path, { throwIfNoEntry: false }));
  if (!stats?.isFile()) return "";
  if (stats.size > MAX_FILE_BYTES) return undefined;
  return tolerate(UNREACHABLE, () => decodeText(readFileSync(path))) ?? "";
}
