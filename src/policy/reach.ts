import type { PlatformPath } from "node:path";
import picomatch from "picomatch";
import type { Judgement } from "../core/approval.ts";
import { findGlob } from "../util/path-globs.ts";
import { folded, pathsOf, wayTo, withSlashes } from "../util/paths.ts";
import type { PolicyContext } from "./context.ts";
import type { Intent, Sweep } from "./intents.ts";
import { denyPath, findPathGuard, isInWorkspace } from "./paths.ts";
import type { WorkingFolders } from "./working-folders.ts";

/** If a glob or a search visits more file names than this, the user is asked. */
const MAX_NAMES = 50_000;
/** Third-party folders, which contain many test keys and would cause false alarms. */
const NOT_SEARCHED = /^(\.git|node_modules|\.?venv|target|vendor)$/;
const MAX_PATH_LENGTH = 4096;
const BASH_GLOB = { nobrace: true, noextglob: true, nonegate: true, noglobstar: true, posix: true, windows: false };

/**
 * Checks whether a command's arguments refer to paths that need approval. Each method returns the objection, if any.
 */
export class Reach {
  #names = 0;
  readonly #paths: PlatformPath;
  readonly #onWindows: boolean;

  constructor(
    private readonly context: PolicyContext,
    private readonly folders: WorkingFolders,
    /** If this is "secrets", only secret and forbidden files that exist are reported. */
    private readonly concern: "all" | "secrets" = "all",
  ) {
    this.#paths = pathsOf(folders.platform);
    this.#onWindows = folders.platform === "win32";
  }

  readonly isFile = (word: string): boolean =>
    this.folders
      .resolve(word)
      .some((path) => this.#entries(this.#paths.dirname(path)).some(({ name }) => name === this.#paths.basename(path)));

  ofIntent({ paths, sweep }: Intent): Judgement | undefined {
    return this.ofPaths(paths) ?? (sweep && this.#ofSweep(sweep));
  }

  ofPaths(words: string[]): Judgement | undefined {
    // Words such as `HEAD:.env` and `a,../b` also contain a path. The colon after a drive letter is not a separator.
    const between = this.#onWindows ? /[,=]|(?<!(?:^|[,=])[a-z]):|:(?![\\/])/i : /[:,=]/;
    for (const word of new Set(words.flatMap((each) => [each, ...each.split(between)]))) {
      for (const path of word === "/dev/null" ? [] : this.folders.resolve(word)) {
        const objection = this.concern === "all" ? this.#objectTo(path, word) : this.#objectToSecret(path, word);
        if (objection) return objection;
      }
    }
    return undefined;
  }

  /**
   * Checks the arguments of an unknown program. A word that starts with a slash counts as a path only if its first
   * folder exists, because it could also be a search pattern.
   */
  ofAnyWords(words: string[]): Judgement | undefined {
    const top = new Set(this.#onWindows ? [] : this.#entries("/").map(({ name }) => folded(name)));
    // Windows programs take flags such as `/c` and `//F`.
    const isPath = (piece: string): boolean =>
      this.#onWindows
        ? !/^\/+[^\\/]*$/.test(piece)
        : !piece.startsWith("/") || top.has(folded(piece.split("/")[1] ?? ""));
    const pieces = words.filter((word) => !/\s|:\/\//.test(word)).flatMap((word) => word.split(/[=@]/));
    return this.ofPaths(pieces.filter(isPath));
  }

  /** Expands a glob as bash would. Returns the matching words, or an objection to one of them. */
  expand(pattern: string, typed: string): string[] | Judgement {
    let found = [/^\/\/?/.exec(pattern)?.[0] ?? ""];
    for (const segment of pattern.split("/").filter(Boolean)) {
      const name = segment.replace(/\\(.)/gs, "$1");
      const isGlob = /[*?[]/.test(segment.replace(/\\./gs, ""));
      if (!isGlob) {
        found = found.map((start) => appendName(start, this.#onWindows ? name.replace(/^[a-z]:$/i, "$&/") : name));
        continue;
      }
      const objection = this.ofPaths(found.map((start) => start || "."));
      if (objection) return { ...objection, word: typed };
      // On macOS, bash matches an accented letter in either Unicode form.
      const isMatch = picomatch([segment, segment.normalize()], BASH_GLOB);
      const matches = (each: string): boolean => isMatch(each) || isMatch(each.normalize());
      found = found.flatMap((start) => {
        const names = this.folders.resolve(start).flatMap((folder) => this.#entries(folder).map((each) => each.name));
        // Before bash 5.2, `.*` also matches the parent folder.
        const parent = /^\\?\.(\*+|\?\**|\[[^!^].*)$/.test(segment) ? [".."] : [];
        return [...new Set(names.filter((each) => matches(each))), ...parent].map((each) => appendName(start, each));
      });
      if (this.#names > MAX_NAMES) return { action: "ask", reason: "tooWide", word: typed };
    }
    const words = found.length > 0 ? found : [typed];
    return this.ofPaths(words) ?? words;
  }

  #objectTo(path: string, word: string): Judgement | undefined {
    const reason = this.#guardOn(path, word);
    return reason && { action: "ask", reason, word };
  }

  #objectToSecret(path: string, word: string): Judgement | undefined {
    const { context } = this;
    if (word.length > MAX_PATH_LENGTH || word.includes("\n")) return undefined;
    const real = context.realPath(path);
    const forbidden = findGlob(context.secret, path, real);
    // No approval is needed for credential files in the home folder, because the sandbox hides them.
    const isHidden = wayTo(real, context.userHome, context.platform).match(/^\.[^.]/) && !isInWorkspace(real, context);
    if (isHidden && !forbidden) return undefined;
    const isSecret = forbidden || [path, real].some((each) => findPathGuard(each, context) === "secret");
    const name = folded(this.#paths.basename(path));
    const exists = isSecret && this.#entries(this.#paths.dirname(path)).some((entry) => folded(entry.name) === name);
    if (!exists) return undefined;
    return forbidden ? denyPath("secret", forbidden) : { action: "ask", reason: "secret", word };
  }

  #guardOn(path: string, word: string): Judgement["reason"] | undefined {
    const { context } = this;
    // The operating system follows a symlink before it applies `..`, but `resolve` does not.
    if (/(^|\/)(?!\.\.?\/)[^/]+\/(.*\/)?\.\.(\/|$)/.test(withSlashes(word, this.folders.platform)) || this.folders.lost)
      return "outside";
    const real = word.length > 255 && !word.includes("/") ? path : context.realPath(path);
    return (
      findPathGuard(real, context) ??
      findPathGuard(path, context) ??
      (isInWorkspace(real, context) ? undefined : "outside")
    );
  }

  #ofSweep({ folders, only, except, hidden, followsLinks }: Sweep): Judgement | undefined {
    const matcher = (globs: string[]): ((name: string) => boolean) =>
      picomatch(
        globs.map((glob) => this.#paths.basename(glob) || "*"),
        { dot: true },
      );
    const isIncluded = only.length > 0 ? matcher(only) : () => true;
    const isExcluded = matcher(except);
    const queue = folders.flatMap((word) => this.folders.resolve(word));
    for (const folder of queue) {
      for (const { name, kind } of this.#entries(folder)) {
        const path = this.#paths.join(folder, name);
        if ((name.startsWith(".") && !hidden) || (kind === "link" && !followsLinks)) continue;
        if (kind === "folder") {
          if (!NOT_SEARCHED.test(name)) queue.push(path);
          continue;
        }
        const isRead = isIncluded(name) && !isExcluded(name);
        const reason = kind === "link" ? this.#guardOn(path, name) : isRead && findPathGuard(path, this.context);
        if (reason && reason !== "protected") return { action: "ask", reason, word: name };
      }
      if (this.#names > MAX_NAMES) return { action: "ask", reason: "tooWide", word: folders.join(" ") };
    }
    return undefined;
  }

  #entries(folder: string): ReturnType<PolicyContext["entriesIn"]> {
    const entries = this.context.entriesIn(folder);
    this.#names += entries.length;
    return entries;
  }
}

/** Joins two paths. Unlike `join`, it does not collapse `..`. */
const appendName = (start: string, name: string): string =>
  start === "" || start.endsWith("/") ? start + name : `${start}/${name}`;
