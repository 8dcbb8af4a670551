import type { Stats } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../settings/settings.ts";
import { Recorder, type RecorderOptions } from "../snapshots/recorder.ts";
import { SnapshotStore } from "../snapshots/store.ts";
import { toRaw } from "../system/files/ignores.ts";
import { type FolderEntry, storeOf } from "../system/files/paths.ts";
import { isInside, isTopOfDisk, wayTo, withSlashes } from "../util/paths.ts";
import type { Storage } from "./storage/storage.ts";

const WARM_DELAY_MS = 300;

/** A folder whose changes can be undone. Its snapshots are the same as if it were itself the workspace. */
export interface Folder extends RecorderOptions {
  /** The folder's name in the log. Absent for the workspace. */
  id?: string;
  recorder: Recorder;
}

/** The workspace and the folders added to it. */
export class Folders {
  readonly added: string[] = [];
  readonly #known = new Map<string, Folder>();
  #warmTimer?: NodeJS.Timeout;
  #urgentWork: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly settings: Settings,
    private readonly shared: Pick<RecorderOptions, "isPrivate" | "warn" | "onlyLists">,
    /** The storage manager. Absent if the caller only reads stored data. */
    private readonly storage?: Storage,
  ) {
    for (const path of settings.addedFolders) this.add(path);
  }

  get roots(): string[] {
    return [this.settings.workspace, ...this.added];
  }

  /** The folders that have snapshots. A folder inside another is recorded as part of the outer one. */
  get recorded(): Folder[] {
    const { roots } = this;
    const outermost = roots.filter((root) => !roots.some((other) => other !== root && isInside(root, other)));
    return outermost.map((root) => this.at(root));
  }

  add(path: string): void {
    if (!this.roots.some((root) => isInside(path, root))) this.added.push(path);
  }

  /** Returns the folder at this path, even if it was added only in an earlier run of Reins. */
  at(path = this.settings.workspace): Folder {
    const known = this.#known.get(path);
    if (known) return known;
    const { workspace, reinsHome, config } = this.settings;
    this.storage?.use(path);
    const id = path === workspace ? undefined : path;
    const options = {
      ...this.shared,
      workspace: path,
      reinsHome,
      store: new SnapshotStore(join(storeOf(reinsHome, path), "snapshots"), config.undo?.max_size_mb),
      prefix: id && (isTopOfDisk(path) ? withSlashes(path) : `${wayTo(path, workspace)}/`),
    };
    const folder = { ...options, id, recorder: new Recorder(options) };
    this.#known.set(path, folder);
    return folder;
  }

  /**
   * Starts the snapshots in the background after a short delay, so that they do not slow the first screen or request.
   * `afterwards` is called once the folders are listed, unless they have been closed.
   */
  warmSoon(afterwards: () => void): void {
    this.#warmTimer ??= setTimeout(async () => {
      await this.#urgentWork;
      if (this.#warmTimer) await Promise.all(this.recorded.map(({ recorder }) => recorder.warm()));
      if (this.#warmTimer) afterwards();
    }, WARM_DELAY_MS).unref();
  }

  /** Makes `warmSoon` also wait for this work, which the first request is waiting for. */
  warmAfter(work: Promise<unknown>): void {
    this.#urgentWork = Promise.allSettled([work]);
  }

  warm(): void {
    for (const { recorder } of this.recorded) void recorder.warm();
  }

  get filesWithoutCopy(): string[] {
    return this.recorded.flatMap(({ recorder }) => recorder.filesWithoutCopy());
  }

  /** A folder's entries from undo's listing. Undefined if it was not listed, or has changed since. */
  listEntries(path: string, stats: Stats): FolderEntry[] | undefined {
    const folder = [...this.#known.values()].find(({ workspace }) => `${path}/`.startsWith(`${workspace}/`));
    return folder?.recorder.tree?.listUnchanged(toRaw(path.slice(folder.workspace.length + 1)), stats);
  }

  /**
   * Returns a text that stays the same for as long as no path below `root` is added, removed or renamed. Undefined if
   * that folder is not being watched.
   */
  async stampNames(root: string): Promise<string | undefined> {
    return this.#known.get(root)?.recorder.stampNames();
  }

  /** Resolves once the changes of every step so far have been logged. */
  async settled(): Promise<void> {
    for (const { recorder } of this.#known.values()) await recorder.verify();
  }

  /** A quicker `settled`, which may leave out a write to an existing file through `mmap` or a hard link. */
  async mostlySettled(): Promise<void> {
    for (const { recorder } of this.#known.values()) await recorder.settled;
  }

  beginTurn(): void {
    for (const { recorder } of this.#known.values()) recorder.beginTurn();
  }

  /** Calls `Recorder.scanSince` for every folder. */
  async scanSince(time: number, maxAgeMs?: number): Promise<void> {
    for (const { recorder } of this.recorded) await recorder.scanSince(time, maxAgeMs);
  }

  async endTurn(conversation: string): Promise<void> {
    for (const { recorder } of this.#known.values()) await recorder.endTurn(conversation);
  }

  async close(): Promise<void> {
    clearTimeout(this.#warmTimer);
    this.#warmTimer = undefined;
    await Promise.all([...this.#known.values()].map(({ recorder }) => recorder.close()));
  }
}
