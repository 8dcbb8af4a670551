import { lutimesSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Checkout } from "../../session/checkout.ts";
import { type NewCopy, openNewCopy } from "../../session/copies.ts";
import { type Change, holdsData, onDisk, type RecordedStep, readable } from "../../snapshots/change.ts";
import { type Past, takeBackIn } from "../../snapshots/copies/take-back.ts";
import type { SnapshotStore } from "../../snapshots/store.ts";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { realPath, statsAt } from "../../system/files/paths.ts";
import { namesOrigin } from "../../util/copy-paths.ts";
import { oneLine } from "../../util/format.ts";
import { onceEach, type Phrase, UserError } from "../../util/phrase.ts";
import { showProgress } from "../copies/progress.ts";
import { belongsToTests, isSource } from "../receipt/file-kinds.ts";
import { type Run, runCheckIn } from "./run.ts";
import type { Subject, Watcher } from "./subject.ts";
import { texts } from "./texts.ts";

/** No language can compile or run this text. */
const BROKEN_CODE = ")(\n";

/** One throwaway copy of the workspace, which is moved between earlier states to run a command in each. */
export class PastCopy {
  /** The changes made to the copy since it last matched the workspace, oldest first. */
  #done: Past[] = [];
  #lastStamp = Date.now() / 1000;
  #runCount = 0;
  readonly #warnOnce: (warning: Phrase) => void;

  private constructor(
    private readonly opened: NewCopy,
    private readonly store: SnapshotStore,
    private readonly subject: Subject,
    private readonly watcher: Watcher,
    private readonly sandboxed: boolean,
  ) {
    this.#warnOnce = onceEach(watcher.warn);
  }

  /** Runs a function with a temporary workspace copy. The copy and its processes are removed afterwards. */
  static async use<Value>(
    original: Checkout,
    subject: Subject,
    watcher: Watcher,
    work: (copy: PastCopy) => Promise<Value>,
  ): Promise<Value> {
    watcher.show(texts.copying);
    const options = { signal: watcher.signal, onProgress: showProgress(texts.copying, watcher.show) };
    const opened = await openNewCopy(original, "check", { ...options, throwaway: true });
    try {
      const { checkout, copy } = opened;
      await copy.fill(options);
      await checkout.copy?.prepare();
      if (!(await checkout.copy?.view.check()) && namesOrigin(subject.command, copy))
        throw new UserError(texts.namesOriginal, 2);
      const noSandbox = await checkout.sandbox.check();
      if (noSandbox) watcher.warn(texts.noSandbox);
      await checkout.project.secrets.search();
      return await work(new PastCopy(opened, original.folders.at().store, subject, watcher, !noSandbox));
    } finally {
      await opened.discard();
    }
  }

  get checkout(): Checkout {
    return this.opened.checkout;
  }

  /**
   * Resets the copy to the workspace's state without these steps' changes. Whatever an earlier run wrote is removed.
   */
  moveBefore(steps: Change[][]): void {
    for (const past of this.#done.splice(0).reverse()) this.#takeBack(past);
    const { store } = this;
    const step = this.#takeBack({ store, steps: steps.map((changes) => ({ changes, byCommand: false })) });
    this.#done.push({ store, steps: [step] });
  }

  /**
   * Whether the command may be running the original's code. That can happen only where the copy cannot be shown at the
   * original's path. To find out, this breaks the changed code in the copy, and compares the result with `now`.
   */
  async mayRunOriginal(now: Run): Promise<boolean> {
    const { copy, settings } = this.checkout;
    if (await copy?.view.check()) return false;
    this.moveBefore([]);
    const changes = this.subject.steps.flatMap((step) => step.changes).filter(({ tool, output }) => !(tool ?? output));
    const files = [...new Set(changes.map(({ path }) => readable(path)))]
      .filter((path) => isSource(path) && !belongsToTests(path))
      .map((path) => resolve(settings.workspace, path))
      .filter((path) => statsAt(path)?.isFile() && realPath(path) === path);
    if (files.length === 0) return false;
    const broken = await this.run(texts.tryingWithoutCode, undefined, files);
    const isSame = broken.state === now.state && broken.passed === now.passed && broken.failed === now.failed;
    // A run in which nothing passed may fail either way, so only its output can show a difference.
    const strip = ({ tail }: Run): string => tail.replace(/\d+/g, "");
    return isSame && (now.state === "passed" || Boolean(now.passed) || strip(broken) === strip(now));
  }

  async run(status: Phrase, command = this.subject.command, filesToBreak: string[] = []): Promise<Run> {
    const { checkout, sandboxed } = this;
    const { signal, show } = this.watcher;
    const { recorder, store, workspace } = checkout.folders.at();
    signal.throwIfAborted();
    show(status);
    const report = ({ record }: { record?: string }): void => {
      // Leave caches as they are. Tools validate their caches against the sources, and rebuilding them would make every
      // run slow.
      const changes = (record ? store.record(record) : []).filter(({ tool }) => tool === undefined);
      this.#done.push({ store, steps: [{ changes, byCommand: false }] });
    };
    const step = { conversation: "check", seq: ++this.#runCount, signal, report, onMissingBackups() {} };
    const start = { sandboxed, folder: resolve(workspace, this.subject.folder ?? ".") };
    const run = await recorder.aroundCommand(step, () => {
      for (const path of filesToBreak) {
        rmSync(path);
        writeFileSync(path, BROKEN_CODE);
      }
      return runCheckIn(checkout, command, start, signal);
    });
    await recorder.verify();
    if (run.wasBlocked && run.state !== "passed") this.#warnOnce(texts.blocked);
    return run;
  }

  #takeBack(past: Past): RecordedStep {
    const { workspace } = this.checkout.settings;
    const { step, left } = takeBackIn(workspace, this.opened.copy.top, past);
    if (left.length > 0) this.#warnOnce(texts.notRestored(oneLine(left.map(({ path }) => path).join(", "))));
    // Give each restored file a newer timestamp. Python and other tools reuse a cache if the size and the second are
    // unchanged.
    this.#lastStamp = Math.max(Date.now() / 1000, this.#lastStamp + Number(step.changes.length > 0));
    const stamp = this.#lastStamp;
    for (const { path, after, tool, output } of step.changes)
      if (holdsData(after) && tool === undefined && output === undefined)
        tolerate(UNREACHABLE, () => lutimesSync(onDisk(`${toRaw(workspace)}/${path}`), stamp, stamp));
    return step;
  }
}
