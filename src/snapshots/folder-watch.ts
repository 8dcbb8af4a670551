import { type FSWatcher, statfsSync, watch } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { MISSING, tolerate } from "../system/errors.ts";
import { PLATFORM } from "../system/platform.ts";
import { listOwnNodes } from "./file-states.ts";
import type { Node, Tree } from "./tree.ts";

/** A workspace with fewer entries than this is scanned in a few milliseconds, so watching it would gain nothing. */
const MIN_ENTRIES = 3000;
/** At most this many folders are watched. Each uses one of the user's inotify watches, which their editor needs too. */
const MAX_FOLDERS = 4000;
/**
 * The file system ids of ext4, XFS, Btrfs, F2FS, ZFS and tmpfs. A network or shared disk does not report other
 * machines' writes.
 */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1, 0x01021994];

export const isWatchable = (folder: string | Buffer): boolean => LOCAL_FILE_SYSTEMS.includes(statfsSync(folder).type);

/**
 * Tells whether the user's files are still as the last scan saw them, without another scan. It works on Linux, which
 * queues a change's event before the write returns. Undo never relies on it, because writes through `mmap` have no event.
 */
export class FolderWatch {
  /** The watchers, keyed by inode and path, so that a folder that was replaced gets a new watcher. */
  readonly #watchers = new Map<string, FSWatcher>();
  #isUsable = PLATFORM === "linux";
  #mayHaveChanged = true;

  constructor(private readonly tree: Tree) {}

  beforeScan(): void {
    this.#update();
    this.#mayHaveChanged = false;
  }

  async isUnchanged(): Promise<boolean> {
    this.#update();
    // Two turns of the event loop include one whole poll, which delivers every event that is queued.
    await setImmediate();
    await setImmediate();
    return this.#isUsable && !this.#mayHaveChanged;
  }

  close(): void {
    this.#isUsable = false;
    this.#watchExactly([]);
  }

  /** Watches every folder of the tree. A folder that was not watched yet may have changed unnoticed. */
  #update(): void {
    const { root } = this.tree;
    if (!this.#isUsable || !root) return;
    const nodes = listOwnNodes(this.tree);
    const folders = [root, ...nodes.filter(({ children }) => children)];
    try {
      if (nodes.length < MIN_ENTRIES || folders.length > MAX_FOLDERS) this.close();
      else this.#watchExactly(folders);
    } catch {
      // The user has no inotify watches left, or a folder cannot be watched. Scanning still gives the right answer.
      this.close();
    }
  }

  #watchExactly(folders: Node[]): void {
    const wanted = new Map(folders.map((folder) => [`${folder.entry?.ino} ${folder.path}`, folder]));
    for (const [key, watcher] of this.#watchers) {
      if (wanted.has(key)) continue;
      watcher.close();
      this.#watchers.delete(key);
    }
    for (const [key, { onDisk }] of wanted) {
      if (this.#watchers.has(key)) continue;
      this.#mayHaveChanged = true;
      tolerate(MISSING, () => this.#watch(key, onDisk));
    }
  }

  #watch(key: string, folder: string | Buffer): void {
    if (!isWatchable(folder)) throw new Error("The folder is not on a local disk.");
    const watcher = watch(folder, { persistent: false }, (event) => this.#onEvent(event, key));
    this.#watchers.set(key, watcher);
    watcher.on("error", () => this.close());
  }

  #onEvent(event: string, key: string): void {
    this.#mayHaveChanged = true;
    if (event !== "rename") return;
    // Drop this watcher, because the folder may have been deleted, and a new folder at its path can get the same inode.
    this.#watchers.get(key)?.close();
    this.#watchers.delete(key);
  }
}
