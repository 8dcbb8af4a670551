import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Changes, MissingBackups } from "../core/events/changes.ts";
import { untilAborted } from "../core/tool.ts";
import { toRaw } from "../system/files/ignores.ts";
import { isInside, wayTo } from "../util/paths.ts";
import { type Phrase, phraseOf } from "../util/phrase.ts";
import type { Change } from "./change.ts";
import {
  awaitCopies,
  type CopyNeeds,
  canProtect,
  describeMissingBackups,
  listNeverCopied,
  listWithoutCopy,
} from "./coverage.ts";
import { type Describer, summarize } from "./describe.ts";
import { HeldFiles } from "./held-files.ts";
import { Mirror, type Watch } from "./mirror.ts";
import type { StepId } from "./step-files.ts";
import { statsAt } from "./store.ts";
import { texts } from "./texts.ts";
import { finishWatching, stopWatching, type Watching } from "./watching.ts";

export interface RecorderOptions extends Describer {
  reinsHome: string;
  warn(phrase: Phrase): void;
}

export interface Step extends StepId {
  report(changes: Changes): void;
}

interface Job {
  /** How the job exited. Absent while it is running. */
  exit?: unknown;
}

export interface CommandStep<Value> extends Step {
  signal: AbortSignal;
  /**
   * Which backups the command waits for. By default, it waits for backups of all the user's files that git could not
   * restore.
   */
  needs?: CopyNeeds;
  line?: string;
  /** The paths that the command is known to change or remove. They are copied first, even inside a generated folder. */
  atRisk?: string[];
  /** Called before the command runs, if some files have no backup. */
  onMissingBackups(gaps: MissingBackups): void;
  /** Returns the background job, if the command keeps running after its call has returned. */
  jobOf?(outcome: Value): Job | undefined;
}

/** A scan that finished within this time, while the command was waiting, is reused instead of scanning again. */
const FRESH_SCAN_MS = 100;
const UNKNOWN: Changes = { files: [], total: 0, uncovered: true };

/**
 * Records what each step changes in the workspace. If recording fails, the step still runs and the failure is reported.
 */
export class Recorder {
  #mirror?: Mirror;
  #warming?: Promise<unknown>;
  /** Why recording of commands is turned off. The next turn tries again. */
  #off?: Phrase;
  #settling = Promise.resolve();
  /** When a file tool last wrote a file. No scan follows such a write. */
  #wroteAt = 0;
  #jobs: (Watching & Pick<Step, "report"> & { process: Job })[] = [];

  constructor(private readonly options: RecorderOptions) {}

  /** Starts the first scan, and then the copying, in the background. */
  warm(): Promise<unknown> {
    this.#warming ??= setImmediate().then(() => this.#tryOrSwitchOff(() => this.#mirrorNow().scan(false)));
    return this.#warming;
  }

  /** The listing of the workspace, once a scan has begun. */
  get tree(): Mirror["tree"] | undefined {
    return this.#mirror?.tree;
  }

  /** Resolves once the last step's changes have been reported. */
  get settled(): Promise<void> {
    return this.#settling;
  }

  /** The files that a command could destroy permanently if it ran now. */
  async gaps(): Promise<MissingBackups | undefined> {
    await this.warm();
    return this.#gapsNow();
  }

  /**
   * The absolute paths of the files that undo could not restore if they were overwritten. The list is exact after
   * `aroundCommand` has started a command. Generated files are not included.
   */
  filesWithoutCopy(): string[] {
    return this.#mirror ? listWithoutCopy(this.#mirror) : [];
  }

  /** Like `filesWithoutCopy`, but without the files that are waiting to be copied. Use it before a command starts. */
  filesNeverCopied(): string[] {
    return this.#mirror ? listNeverCopied(this.#mirror) : [];
  }

  /** Whether undo could revert a command, provided that it does not overwrite one of `filesWithoutCopy` in place. */
  async canUndoCommand(sandboxed: boolean, signal: AbortSignal): Promise<boolean> {
    await untilAborted(Promise.all([this.#settling, this.warm()]), signal);
    const mirror = this.#mirror;
    return mirror !== undefined && canProtect(mirror, this.options.store, sandboxed);
  }

  /**
   * Records a file tool's changes: only the given paths, even in generated folders, and the folders created for them.
   */
  async aroundWrite<Value>(step: Step, written: string | string[], work: () => Promise<Value>): Promise<Value> {
    await this.#settling;
    const { workspace, store } = this.options;
    const files = [written].flat();
    const outside = files.filter((path) => !isInside(path, workspace));
    if (outside.length > 0) {
      const stamp = (): string => outside.map((path) => `${statsAt(path)?.ctimeMs} ${statsAt(path)?.size}`).join();
      const before = stamp();
      const inside = files.filter((path) => isInside(path, workspace));
      const working = inside.length > 0 ? this.aroundWrite(step, inside, work) : work();
      return working.finally(() => this.#settle(step, () => stamp() !== before && step.report(UNKNOWN)));
    }
    const withNewFolders = (path: string): string[] => {
      const folder = dirname(path);
      return path === workspace || folder === workspace || statsAt(folder) ? [path] : [...withNewFolders(folder), path];
    };
    const paths = [...new Set(files.flatMap(withNewFolders))];
    const intended = await this.#orWarn(async () => {
      const room = 2 * files.reduce((sum, path) => sum + (statsAt(path)?.size ?? 0), 0);
      if (!store.objects.hasRoom(room)) await this.warm().then(() => this.#mirror?.makeRoom(room));
      const changes = paths.map((each) => ({
        path: toRaw(wayTo(each, workspace)),
        before: store.capture(each),
        inPlace: (statsAt(each)?.nlink ?? 0) > 1 || undefined,
      }));
      store.steps.begin(idOf(step), { kind: "write", changes });
      return changes;
    });
    if (!intended) step.report(UNKNOWN);
    return work().finally(() => {
      this.#wroteAt = Date.now();
      if (!intended) return;
      // Capture the files immediately, before anyone else can write to them.
      const captured = this.#orWarn(async () =>
        intended.map((each, i) => ({ ...each, after: store.capture(paths[i] ?? "") })),
      );
      this.#settle(step, async () =>
        this.#report(
          step,
          (await captured)?.filter(({ before, after }) => before !== after),
        ),
      );
    });
  }

  /**
   * Records a command's changes. The first scan runs now, so that earlier edits by the user are not attributed to the
   * command. The second scan runs in parallel with the next model request.
   */
  async aroundCommand<Value>(step: CommandStep<Value>, work: () => Promise<Value>): Promise<Value> {
    const beginning = this.#tryOrSwitchOff(() => this.#begin(step));
    const watching = await untilAborted(beginning, step.signal).catch((error) => {
      this.#settle(step, () => beginning.then((begun) => begun && stopWatching(begun)));
      throw error;
    });
    const gaps = this.#gapsNow();
    if (gaps) step.onMissingBackups(gaps);
    if (!watching) {
      step.report({ ...UNKNOWN, byCommand: true });
      return work();
    }
    let job: Job | undefined;
    try {
      const outcome = await work();
      job = step.jobOf?.(outcome);
      return outcome;
    } finally {
      this.#settle(step, async () => {
        const changes = await this.#tryOrSwitchOff(() => finishWatching(watching, this.options.store));
        const headMoved = changes?.some(({ movesHead }) => movesHead) || undefined;
        this.#report(step, changes, { byCommand: true, headMoved });
        if (!changes || !job || this.#jobs.some((watched) => watched.process === job)) return;
        const onward = this.#watch(step, watching.mirror, this.options.store.steps.mark());
        this.#jobs.push({ ...onward, report: step.report, process: job });
      });
    }
  }

  watchFolders(): void {
    this.#mirror?.watchFolders();
  }

  /**
   * Brings the listing up to date, unless a scan has begun since `time`. With `maxAgeMs`, a scan that ended at most that
   * long before `time` is enough too, and so is one after which the watched folders have not changed.
   */
  async scanSince(time: number, maxAgeMs = 0): Promise<void> {
    await this.#settling;
    await this.warm();
    const mirror = this.#mirror;
    if (!mirror) return;
    const isRecent = mirror.scannedAt > time || (maxAgeMs > 0 && mirror.scanEndedAt >= time - maxAgeMs);
    const isFresh = isRecent && mirror.scannedAt > this.#wroteAt && mirror.scanEndedAt >= mirror.scannedAt;
    if (isFresh || (maxAgeMs > 0 && (await mirror.isKnownUnchanged()))) return;
    await this.#tryOrSwitchOff(() => mirror.scan(true));
  }

  /**
   * Reports what the turn's background commands may have changed. If recording had failed, it is retried in the next
   * turn.
   */
  async endTurn(conversation: string): Promise<void> {
    await this.#settling;
    const jobs = this.#jobs.filter((job) => job.conversation === conversation);
    this.#jobs = this.#jobs.filter((job) => !jobs.includes(job));
    for (const job of jobs) {
      const background = job.process.exit === undefined || undefined;
      const changes = await this.#tryOrSwitchOff(() => finishWatching(job, this.options.store, "background"));
      this.#report(
        job,
        changes?.filter(({ doubt }) => doubt === "background"),
        { byCommand: true, background },
      );
    }
    this.#mirror?.recentRecords.clear();
    if (!this.#off) return;
    this.#off = undefined;
    this.#warming = undefined;
  }

  async close(): Promise<void> {
    await this.#settling;
    const mirror = this.#mirror;
    this.#off = texts.closed;
    await this.#orWarn(async () => mirror?.close());
  }

  async #begin(step: CommandStep<never>): Promise<Watching | undefined> {
    const { store, warn } = this.options;
    const askedAt = Date.now();
    const mark = store.steps.mark();
    await this.#settling;
    await this.warm();
    const mirror = this.#mirror;
    if (!mirror) return undefined;
    const { atRisk = [], needs = "ownFiles", signal } = step;
    for (const path of atRisk) mirror.tree.pinned.add(path);
    const watching = await mirror.inForeground(async () => {
      const isFresh = mirror.scanEndedAt > askedAt && Date.now() - mirror.scanEndedAt < FRESH_SCAN_MS;
      if (needs === "gitObjects") await mirror.scan(false);
      else if (atRisk.length > 0 || !isFresh) await mirror.scan(true);
      await mirror.copy(atRisk.flatMap((path) => mirror.tree.wanting(path)));
      await awaitCopies(mirror, needs, signal, warn);
      if (mirror.watches.size === 0) await mirror.listing.renew();
      mirror.listing.flush();
      return this.#watch(step, mirror, mark);
    });
    watching.line = step.line;
    if (needs !== "nothing")
      watching.held = new HeldFiles([...mirror.exposedFiles, ...mirror.exposedGitObjects.reverse()]);
    const { name: listing, bytes: listingBytes } = mirror.listing;
    store.steps.begin(idOf(step), { kind: "command", listing, listingBytes }, watching.startedAt);
    return watching;
  }

  #watch(step: StepId, mirror: Mirror, mark: number): Watching {
    const watch: Watch = new Map();
    mirror.watches.add(watch);
    return { ...idOf(step), mirror, watch, mark, startedAt: mirror.scannedAt };
  }

  /** If `changes` is undefined, the step's changes are unknown. */
  #report(step: Step, changes: Change[] | undefined, marks: Partial<Changes> = {}): void {
    const { store, warn } = this.options;
    let summary = changes ? { files: [], total: 0 } : UNKNOWN;
    try {
      if (changes?.length) {
        const record = store.saveRecord(changes);
        this.#mirror?.recentRecords.add(record);
        store.steps.announce({ ...idOf(step), record, exact: !marks.byCommand });
        store.objects.syncUsage();
        summary = { ...summarize(changes, this.options, marks.byCommand), record };
      }
    } catch (error) {
      warn(texts.notRecorded(phraseOf(error)));
      summary = UNKNOWN;
    }
    if (summary.record || summary.uncovered || marks.background) step.report({ ...summary, ...marks });
  }

  /**
   * Runs `work` after the call's result has been logged. The step's crash recovery file is kept until `work` has
   * finished.
   */
  #settle(step: Step, work: () => unknown): void {
    this.#settling = Promise.all([this.#settling, setImmediate()])
      .then(work)
      .catch((error) => this.options.warn(phraseOf(error)))
      .then(() => this.options.store.steps.end(step));
  }

  #gapsNow(): MissingBackups | undefined {
    if (!this.#mirror) return { off: this.#off, skipped: [], skippedCount: 0, waiting: 0 };
    return describeMissingBackups(this.#mirror, this.options.store, this.options.prefix);
  }

  #mirrorNow(): Mirror {
    const { workspace, reinsHome, store } = this.options;
    this.#mirror ??= new Mirror(workspace, reinsHome, store, (error) => this.#switchOff(error));
    return this.#mirror;
  }

  async #tryOrSwitchOff<Value>(work: () => Promise<Value>): Promise<Value | undefined> {
    try {
      return this.#off ? undefined : await work();
    } catch (error) {
      this.#switchOff(error);
      return undefined;
    }
  }

  /** Turns recording off. An interrupted scan leaves the tree partly updated, so the tree is discarded. */
  #switchOff(error: unknown): void {
    this.#off ??= phraseOf(error);
    this.#mirror?.abandon();
    this.#mirror = undefined;
  }

  async #orWarn<Value>(work: () => Promise<Value>): Promise<Value | undefined> {
    try {
      return await work();
    } catch (error) {
      this.options.warn(texts.notRecorded(phraseOf(error)));
      return undefined;
    }
  }
}

const idOf = ({ conversation, seq }: StepId): StepId => ({ conversation, seq });
