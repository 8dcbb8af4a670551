import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { Changes } from "../../core/events.ts";
import { isInside } from "../../core/paths.ts";
import { messageOf } from "../../core/text.ts";
import { untilAborted } from "../../core/tool.ts";
import type { Phrase } from "../../words/phrase.ts";
import { stored } from "../../words/stored.ts";
import { attempt } from "../files.ts";
import { toRaw } from "../ignores.ts";
import { foldersFromRoot } from "../paths.ts";
import { changedFiles, diffOf } from "./describe.ts";
import { type Change, readable, type SnapshotStore, statsAt } from "./store.ts";
import { Tree } from "./tree.ts";

export interface RecorderOptions {
  workspace: string;
  reinsHome: string;
  store: SnapshotStore;
  /** Files whose content must stay out of the log. */
  isPrivate(path: string): boolean;
  warn(phrase: Phrase): void;
}

type Report = (changes: Changes) => void;

const LONGEST_WAIT_FOR_WARMING_MS = 15_000;
const LOGGED = { files: 200, diffs: 30, characters: 60_000 };
const UNCOVERED: Changes = { files: [], total: 0, byCommand: true, uncovered: true };

/** Records the workspace before and after each step that can change it. */
export class Recorder {
  readonly #closing = new AbortController();
  #tree?: Tree;
  #warming?: Promise<boolean>;
  #settling = Promise.resolve();

  constructor(private readonly options: RecorderOptions) {}

  /** Starts the first scan in the background. */
  warm(): Promise<boolean> {
    const { workspace, reinsHome, store } = this.options;
    this.#warming ??= this.#orNarrow(async () => {
      if (isInside(homedir(), workspace)) throw new Error("~");
      await setImmediate();
      this.#tree = new Tree(workspace, reinsHome, store, this.#closing.signal);
      await this.#tree.warm();
    });
    return this.#warming;
  }

  /** Resolves once the last command's changes have been reported. */
  get settled(): Promise<void> {
    return this.#settling;
  }

  /** For a file tool: that one path, ignored or not, and the folders made for it. */
  async aroundWrite<Value>(path: string, work: () => Promise<Value>, report: Report): Promise<Value> {
    await this.#settling;
    const { workspace, store } = this.options;
    const paths = isInside(path, workspace) ? [path] : [];
    for (
      let folder = dirname(path);
      paths.length > 0 && folder !== workspace && !statsAt(folder);
      folder = dirname(folder)
    )
      paths.push(folder);
    const before = attempt(() => paths.map((each) => store.capture(each)));
    const value = await work();
    const changes = attempt(() =>
      paths.map((each, i) => ({
        path: toRaw(relative(workspace, each)),
        before: before?.[i] ?? "",
        after: store.capture(each),
      })),
    );
    this.#settling = setImmediate().then(() =>
      this.#report(before && changes?.filter((change) => change.before !== change.after), {}, report),
    );
    return value;
  }

  /** The scan before runs now, so that what the user saved until now is theirs. The scan after overlaps the next request. */
  async aroundCommand<Value>(signal: AbortSignal, work: () => Promise<Value>, report: Report): Promise<Value> {
    const patience = new AbortController();
    const late = sleep(LONGEST_WAIT_FOR_WARMING_MS, false, { signal: patience.signal }).catch(() => false);
    const warm = await untilAborted(Promise.race([this.warm(), late]), signal).finally(() => patience.abort());
    await this.#settling;
    const covered = warm && (await this.#orNarrow(() => this.#tree?.scan(true)));
    const head = this.#head();
    const value = await work();
    this.#settling = setImmediate().then(async () => {
      let changes: Change[] | undefined;
      await this.#orNarrow(async () => {
        changes = covered ? await this.#tree?.scan(false) : undefined;
      });
      this.#report(changes, { byCommand: true, ...(this.#head() !== head && { headMoved: true }) }, report);
    });
    return value;
  }

  async close(): Promise<void> {
    await this.#settling;
    this.#closing.abort();
    await this.#warming;
  }

  #report(changes: Change[] | undefined, marks: Pick<Changes, "byCommand" | "headMoved">, report: Report): void {
    const { store, workspace, isPrivate } = this.options;
    if (changes?.length === 0 && !marks.headMoved) return;
    const record = changes && attempt(() => store.saveRecord(changes));
    if (!changes || !record) {
      report(UNCOVERED);
      return;
    }
    const files = changedFiles(changes);
    const shown = marks.byCommand
      ? changes.slice(0, LOGGED.diffs).filter(({ path }) => !isPrivate(join(workspace, readable(path))))
      : [];
    report({
      files: files.slice(0, LOGGED.files),
      total: files.length,
      record,
      diff: diffOf(shown, store, LOGGED.characters) || undefined,
      ...marks,
    });
  }

  /** A workspace that cannot be scanned never breaks a turn: undo narrows to the file tools, and says so once. */
  async #orNarrow(work: () => Promise<unknown> | undefined): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      if (!this.#closing.signal.aborted) this.options.warn(stored.undoNarrowed(messageOf(error)));
      this.#tree = undefined;
      this.#warming = Promise.resolve(false);
      return false;
    }
  }

  /** Changes whenever git's `HEAD` moves. Read from files, so that no git configuration gets to run anything. */
  #head(): string | undefined {
    const root = foldersFromRoot(this.options.workspace)[0] ?? "";
    const dotGit = join(root, ".git");
    return attempt(() => {
      const git = statsAt(dotGit)?.isFile()
        ? resolve(root, readFileSync(dotGit, "utf8").replace("gitdir:", "").trim())
        : dotGit;
      return `${readFileSync(join(git, "HEAD"), "utf8")} ${statsAt(join(git, "logs/HEAD"))?.size}`;
    });
  }
}
