import { setImmediate } from "node:timers/promises";
import type { Changes, MissingBackups } from "../core/events/changes.ts";
import { untilAborted } from "../core/tool.ts";
import { isTopOfDisk } from "../util/paths.ts";
import { type Phrase, phraseOf } from "../util/phrase.ts";
import type { Change } from "./change.ts";
import {
  awaitCopies,
  type CopyNeeds,
  canProtect,
  describeMissingBackups,
  listNeverCopied,
  listWithoutCopy,
  mustListObjects,
} from "./coverage.ts";
import { type Describer, summarize } from "./describe.ts";
import { Mirror, type MirrorOptions } from "./mirror.ts";
import type { Step } from "./step-files.ts";
import { texts } from "./texts.ts";
import { WatchedStep } from "./watched-step.ts";
import { beginWrite, estimateRoom, pruneUnscanned } from "./write-step.ts";

export interface RecorderOptions extends Describer, MirrorOptions {
  warn(phrase: Phrase): void;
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

const UNKNOWN: Changes = { files: [], total: 0, uncovered: true };

/**
 * Records what each step changes in the workspace. If recording fails, the step still runs and the failure is reported.
 */
export class Recorder {
  #mirror?: Mirror;
  #warming?: Promise<unknown>;
  /** Why recording of commands is turned off. The next turn tries again. */
  #off?: Phrase;
  #failures = 0;
  #settling = Promise.resolve();
  /** When a file tool last wrote a file. No scan follows such a write. */
  #wroteAt = 0;
  #jobs: { watched: WatchedStep; process: Job }[] = [];
  /** The ended commands for which a scan may still find changes that caused no event. */
  #unverified: WatchedStep[] = [];

  constructor(private readonly options: RecorderOptions) {}

  /** Starts the first scan, and then the copying, in the background. */
  warm(): Promise<unknown> {
    this.#warming ??= setImmediate().then(() => this.#tryOrSwitchOff(() => this.#mirrorNow().scan()));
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

  /** Like `settled`, but also finds and reports the changes for which the operating system sent no event. */
  async verify(): Promise<void> {
    await this.#settling;
    if (this.#unverified.length > 0) await this.#enqueue(() => this.#scanWhole());
    // The caller may be about to replace a file, which Windows refuses while the file is open.
    this.#mirror?.releaseHeldFiles();
  }

  /** See `FolderWatch.stampNames`. The stamp includes the watcher, since counting starts again with a new one. */
  async stampNames(): Promise<string | undefined> {
    const count = await this.#mirror?.stampNames();
    return count === undefined ? undefined : `${this.#failures} ${count}`;
  }

  /** Between turns the user works on the files, so a turn does not rely on the events from before it. */
  beginTurn(): void {
    this.#mirror?.scheduleWholeScan();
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
    await this.verify();
    const { workspace, store } = this.options;
    const files = [written].flat();
    const listChanges = await this.#orWarn(async () => {
      const room = estimateRoom(files);
      if (isTopOfDisk(workspace)) await pruneUnscanned(store, room);
      else if (!store.objects.hasRoom(room)) await this.warm().then(() => this.#mirror?.makeRoom(room));
      return beginWrite(step, files, workspace, store);
    });
    if (!listChanges) step.report(UNKNOWN);
    return work().finally(() => {
      this.#wroteAt = Date.now();
      if (!listChanges) return;
      // Capture the files immediately, before anyone else can write to them.
      const changes = this.#orWarn(async () => listChanges());
      this.#settle(step, async () => this.#report(step, await changes));
    });
  }

  /**
   * Records a command's changes. The first scan runs now, so that earlier edits by the user are not attributed to the
   * command. The second scan runs in parallel with the next model request.
   */
  async aroundCommand<Value>(step: CommandStep<Value>, work: () => Promise<Value>): Promise<Value> {
    const beginning = this.#tryOrSwitchOff(() => this.#begin(step));
    const watched = await untilAborted(beginning, step.signal).catch((error) => {
      this.#settle(step, () => beginning.then((begun) => begun?.stop()));
      throw error;
    });
    const gaps = this.#gapsNow();
    if (gaps) step.onMissingBackups(gaps);
    if (!watched) {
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
        const changes = await this.#tryOrSwitchOff(() => watched.finish());
        await this.#reportLateChanges();
        const headMoved = changes?.some(({ movesHead }) => movesHead) || undefined;
        this.#report(step, changes, { byCommand: true, headMoved });
        if (watched.mayHaveMore) this.#unverified.push(watched);
        if (!changes || !job || this.#jobs.some(({ process }) => process === job)) return;
        const { store } = this.options;
        const onward = new WatchedStep({ ...step, line: undefined }, watched.mirror, store, store.steps.mark());
        this.#jobs.push({ watched: onward, process: job });
      });
    }
  }

  /**
   * Brings the listing up to date, unless a scan has begun since `time`. With `maxAgeMs`, a scan that ended at most that
   * long before `time` is enough too, and so is one that relies on events.
   */
  async scanSince(time: number, maxAgeMs = 0): Promise<void> {
    await this.#settling;
    await this.warm();
    const mirror = this.#mirror;
    if (!mirror) return;
    const isRecent = mirror.scannedAt > time || (maxAgeMs > 0 && mirror.scanEndedAt >= time - maxAgeMs);
    const isFresh = isRecent && mirror.scannedAt > this.#wroteAt && mirror.scanEndedAt >= mirror.scannedAt;
    if (isFresh) return;
    await this.#tryOrSwitchOff(() => mirror.scan({ quick: true, byEvents: maxAgeMs > 0 }));
    await this.#reportLateChanges();
  }

  /**
   * Reports what the turn's background commands may have changed. If recording had failed, it is retried in the next
   * turn.
   */
  async endTurn(conversation: string): Promise<void> {
    await this.verify();
    const jobs = this.#jobs.filter(({ watched }) => watched.step.conversation === conversation);
    this.#jobs = this.#jobs.filter((job) => !jobs.includes(job));
    for (const { watched, process } of jobs) {
      const background = process.exit === undefined || undefined;
      const changes = await this.#tryOrSwitchOff(() => watched.finish("background"));
      this.#report(
        watched.step,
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
    await this.verify();
    const mirror = this.#mirror;
    this.#off = texts.closed;
    await this.#orWarn(async () => mirror?.close());
  }

  async #begin(step: CommandStep<never>): Promise<WatchedStep | undefined> {
    const { store, warn } = this.options;
    const mark = store.steps.mark();
    await this.#settling;
    await this.warm();
    const mirror = this.#mirror;
    if (!mirror) return undefined;
    const { atRisk = [], needs = "ownFiles", signal } = step;
    for (const path of atRisk) mirror.tree.pinned.add(path);
    const watched = await mirror.inForeground(async () => {
      // Never reuse a scan. It may have missed the user's save, which would then count as the command's change.
      if (mustListObjects(mirror, needs)) await mirror.scan();
      else await mirror.scan({ quick: true, byEvents: atRisk.length === 0 });
      await mirror.copy(atRisk.flatMap((path) => mirror.tree.wanting(path)));
      await awaitCopies(mirror, needs, signal, warn);
      await this.#reportLateChanges();
      if (mirror.watches.running.size === 0) await mirror.listing.renew();
      mirror.listing.flush();
      if (needs !== "nothing") mirror.holdExposedFiles();
      return new WatchedStep(step, mirror, store, mark);
    });
    const { name: listing, bytes: listingBytes } = mirror.listing;
    store.steps.begin(step, { kind: "command", listing, listingBytes }, watched.startedAt);
    return watched;
  }

  async #scanWhole(): Promise<void> {
    const mirror = this.#mirror;
    const isNeeded = mirror && (mirror.isWholeScanDue || mirror.watches.unverified.size > 0);
    if (isNeeded) await this.#tryOrSwitchOff(() => mirror.scan({ quick: true }));
    await this.#reportLateChanges();
  }

  /** Reports the changes that scans have found for commands that had already ended. */
  async #reportLateChanges(): Promise<void> {
    for (const watched of this.#unverified) {
      const changes = await this.#tryOrSwitchOff(() => watched.takeChanges());
      if (changes) this.#report(watched.step, changes, { byCommand: true });
    }
    this.#unverified = this.#unverified.filter(({ mayHaveMore }) => mayHaveMore);
  }

  /** If `changes` is undefined, the step's changes are unknown. */
  #report(step: Step, changes: Change[] | undefined, marks: Partial<Changes> = {}): void {
    const { store, warn } = this.options;
    let summary = changes ? { files: [], total: 0 } : UNKNOWN;
    try {
      if (changes?.length) {
        const record = store.saveRecord(changes);
        this.#mirror?.recentRecords.add(record);
        store.steps.announce({ conversation: step.conversation, seq: step.seq, record, exact: !marks.byCommand });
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
    this.#settling = this.#enqueue(work).then(() => this.options.store.steps.end(step));
  }

  #enqueue(work: () => unknown): Promise<void> {
    this.#settling = Promise.all([this.#settling, setImmediate()])
      .then(async () => void (await work()))
      .catch((error) => this.options.warn(phraseOf(error)));
    return this.#settling;
  }

  #gapsNow(): MissingBackups | undefined {
    if (!this.#mirror) return { off: this.#off, skipped: [], skippedCount: 0, waiting: 0 };
    return describeMissingBackups(this.#mirror, this.options.store, this.options.prefix);
  }

  #mirrorNow(): Mirror {
    this.#mirror ??= new Mirror(this.options, {
      onFailure: (error) => this.#switchOff(error),
      onIdle: () => {
        if (this.#unverified.length > 0 || this.#mirror?.isWholeScanDue) void this.#enqueue(() => this.#scanWhole());
      },
    });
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
    this.#unverified = [];
    this.#failures++;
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
