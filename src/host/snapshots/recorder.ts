import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { Changes } from "../../core/events.ts";
import { isInside } from "../../core/paths.ts";
import { messageOf } from "../../core/text.ts";
import { untilAborted } from "../../core/tool.ts";
import { type Phrase, phraseOf } from "../../i18n/phrase.ts";
import { stored } from "../../i18n/stored.ts";
import { attempt } from "../files.ts";
import { toRaw } from "../ignores.ts";
import { realPath } from "../paths.ts";
import { findRepository, headOf } from "../repository.ts";
import { changedFiles, diffOf, touchesFile } from "./describe.ts";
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
type Marks = Pick<Changes, "byCommand" | "headMoved">;

const LONGEST_WAIT_FOR_WARMING_MS = 15_000;
/** No person answers a card this fast, so a scan this young cannot have missed what they saved while one waited. */
const FRESH_SCAN_MS = 100;
const SLICE_MS = 1;
const LOGGED = { files: 200, diffs: 30, characters: 60_000 };

/** Records the workspace before and after each step that can change it. */
export class Recorder {
  readonly #closing = new AbortController();
  #tree?: Tree;
  #warming?: Promise<boolean>;
  #patience?: Promise<boolean>;
  #settling = Promise.resolve();
  /** The scan after a command, while it is under way. It resolves to whether it can serve as the next scan before. */
  #rescan?: { since: number; reusable: Promise<boolean> };
  #sliceEnd = 0;

  constructor(private readonly options: RecorderOptions) {}

  /** Starts the first scan in the background. */
  warm(): Promise<boolean> {
    const { workspace, reinsHome, store } = this.options;
    this.#warming ??= setImmediate().then(async () => {
      const breathe = (): Promise<void> | undefined => this.#breathe();
      const current = await this.#orNarrow(() => {
        if (isInside(realPath(homedir()), workspace)) throw new Error("~");
        this.#tree = new Tree(workspace, realPath(reinsHome), store, breathe);
        return this.#tree.warm();
      });
      // Pruning only saves space, and the next start tries again.
      await store.prune(current ?? [], breathe).catch(() => {});
      return current !== undefined;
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
    if (!isInside(path, workspace)) {
      const stamp = (): string => `${statsAt(path)?.ctimeMs} ${statsAt(path)?.size}`;
      const before = stamp();
      return work().finally(() => this.#reportSoon(stamp() === before ? [] : undefined, {}, report));
    }
    const paths = [path];
    for (let folder = dirname(path); folder !== workspace && isInside(folder, workspace); folder = dirname(folder))
      if (!statsAt(folder)) paths.push(folder);
    const before = attempt(() => paths.map((each) => [each, store.capture(each)] as const));
    return work().finally(() => {
      const changes = attempt(() =>
        before
          ?.map(([each, state]) => ({
            path: toRaw(relative(workspace, each)),
            before: state,
            after: store.capture(each),
          }))
          .filter((change) => change.before !== change.after),
      );
      this.#reportSoon(changes, {}, report);
    });
  }

  /** The scan before runs now, so that what the user saved until now is theirs. The scan after overlaps the next request. */
  async aroundCommand<Value>(signal: AbortSignal, work: () => Promise<Value>, report: Report): Promise<Value> {
    const { workspace } = this.options;
    const covered = await untilAborted(this.#scanBefore(), signal);
    const headNow = (): string | undefined => {
      const repository = findRepository(workspace);
      return repository && headOf(repository);
    };
    const head = headNow();
    return work().finally(() => {
      const marks: Marks = { byCommand: true, ...(headNow() !== head && { headMoved: true }) };
      const changes = covered ? this.#scanAfter() : undefined;
      this.#reportSoon(changes, marks, report);
    });
  }

  async close(): Promise<void> {
    await this.#settling;
    this.#closing.abort();
    await this.#warming;
  }

  /** Resolves to whether the tree is up to date. All commands together wait for the first scan only so long. */
  async #scanBefore(): Promise<boolean> {
    const rescan = this.#rescan;
    if (rescan && performance.now() - rescan.since < FRESH_SCAN_MS && (await rescan.reusable)) {
      await this.#settling;
      return true;
    }
    this.#patience ??= sleep(LONGEST_WAIT_FOR_WARMING_MS, false, { ref: false });
    if (!(await Promise.race([this.warm(), this.#patience]))) return this.#settling.then(() => false);
    // Part of settling, so that a scan which an interrupted command left running never overlaps another.
    const scan = this.#settling.then(() => this.#orNarrow(() => this.#tree?.scan(true)));
    this.#settling = scan.then(() => {});
    return (await scan) !== undefined;
  }

  #scanAfter(): Promise<Change[] | undefined> {
    const scan = setImmediate().then(() => this.#orNarrow(() => this.#tree?.scan(false)));
    const reusable = scan.then((changes) => {
      this.#rescan = undefined;
      return changes?.every(({ path }) => basename(path) !== ".gitignore") ?? false;
    });
    this.#rescan = { since: performance.now(), reusable };
    return scan;
  }

  /** Waits a moment, so that the report follows the call's result. Undefined stands for changes that are not known. */
  #reportSoon(found: Promise<Change[] | undefined> | Change[] | undefined, marks: Marks, report: Report): void {
    this.#settling = Promise.all([found, this.#settling, setImmediate()])
      .then(([changes]) => {
        if (changes?.length === 0 && !marks.headMoved) return;
        const recorded = changes && attempt(() => this.#record(changes, marks));
        report({ ...(recorded ?? { files: [], total: 0, uncovered: true }), ...marks });
      })
      .catch((error) => this.options.warn(phraseOf(error)));
  }

  #record(changes: Change[], { byCommand }: Marks): Changes {
    const { store, workspace, isPrivate } = this.options;
    const files = changedFiles(changes);
    // A file tool's result has its own diff.
    const shown = (byCommand ? changes.filter(touchesFile) : [])
      .slice(0, LOGGED.diffs)
      .filter(({ path }) => !isPrivate(join(workspace, readable(path))));
    return {
      files: files.slice(0, LOGGED.files),
      total: files.length,
      record: store.saveRecord(changes),
      diff: diffOf(shown, store, LOGGED.characters) || undefined,
    };
  }

  /** A workspace that cannot be scanned never breaks a turn: undo narrows to the file tools, and says so once. */
  async #orNarrow<Value>(work: () => Promise<Value> | undefined): Promise<Value | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!this.#closing.signal.aborted) this.options.warn(stored.undoNarrowed(messageOf(error)));
      this.#tree = undefined;
      return undefined;
    }
  }

  /** Lets keys, frames and requests through during long work. */
  #breathe(): Promise<void> | undefined {
    this.#closing.signal.throwIfAborted();
    if (performance.now() < this.#sliceEnd) return undefined;
    return setImmediate().then(() => {
      this.#sliceEnd = performance.now() + SLICE_MS;
    });
  }
}
