import { lstatSync, type Stats } from "node:fs";
import { basename, join, sep } from "node:path";
import { isToolFolder } from "../snapshots/folders.ts";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { entriesIn, type FolderEntry } from "../system/files/paths.ts";
import type { YieldToEventLoop } from "../util/yielding.ts";

export interface SearchOptions {
  /** Whether the search should report a path. If it is a folder, the whole folder is reported. */
  wants(path: string, isFolder: boolean): boolean;
  /** A folder's entries from undo's listing, if that is current. It saves reading the folder again. */
  listed(folder: string, stats: Stats): FolderEntry[] | undefined;
  skips(folder: string): boolean;
  /** A text that stays the same while no path below `root` is added, removed or renamed. Undefined if that is not known. */
  stampNames?(root: string): Promise<string | undefined>;
}

interface Folder {
  /** The folder's last change time. Absent if it is so recent that another change could get the same timestamp. */
  changedAt?: number;
  subfolders: string[];
  found: string[];
}

/** The precision of file timestamps. Some file systems store only whole seconds. */
const CLOCK_TICK_MS = { fine: 50, coarse: 2000 };

/** Finds files by their names, at any depth. A later search reads only the folders that have changed. */
export class FileSearch {
  readonly #folders = new Map<string, Folder>();
  /** What the latest search of each root found, and that root's stamp from before the search. */
  readonly #searched = new Map<string, { stamp: string; found: string[] }>();

  constructor(private readonly options: SearchOptions) {}

  /** Searches every folder. A root whose names have not changed since the last search is not walked again. */
  async searchAll(roots: string[], yieldToEventLoop: YieldToEventLoop): Promise<string[]> {
    const all: string[][] = [];
    for (const root of roots) {
      const names = await this.options.stampNames?.(root);
      // A walk stops at the other roots, so its result also depends on them.
      const stamp = [names, ...roots].join("\0");
      let searched = this.#searched.get(root);
      if (names === undefined || searched?.stamp !== stamp) {
        searched = { stamp, found: [] };
        for (const found of this.#walk([root], roots)) {
          for (const path of found) searched.found.push(path);
          await yieldToEventLoop();
        }
        this.#searched.set(root, searched);
      }
      all.push(searched.found);
    }
    return all.flat();
  }

  /** Searches only the `count` shallowest folders. */
  searchNearby(roots: string[], count: number): string[] {
    const nearby: string[][] = [];
    for (const found of this.#walk(roots, roots)) if (nearby.push(found) === count) break;
    return nearby.flat();
  }

  /** Yields what each folder holds, the shallowest first, so that the caller can pause between folders. */
  *#walk(starts: string[], roots: string[]): Generator<string[]> {
    const queue = [...starts];
    for (const path of queue) {
      const { subfolders, found } = this.#look(path, roots.includes(path));
      for (const subfolder of subfolders) if (!roots.includes(subfolder)) queue.push(subfolder);
      yield found;
    }
  }

  #look(path: string, isRoot: boolean): Folder {
    const stats = tolerate(UNREACHABLE, () => lstatSync(path, { throwIfNoEntry: false }));
    const known = this.#folders.get(path);
    if (known && stats && known.changedAt === stats.ctimeMs) return known;
    const folder: Folder = { subfolders: [], found: [] };
    if (!stats?.isDirectory()) return stats && this.options.wants(path, false) ? { ...folder, found: [path] } : folder;
    const tickMs = stats.ctimeMs % 1000 === 0 ? CLOCK_TICK_MS.coarse : CLOCK_TICK_MS.fine;
    if (Date.now() - stats.ctimeMs > tickMs) folder.changedAt = stats.ctimeMs;
    this.#folders.set(path, folder);

    const { wants, listed, skips } = this.options;
    const entries = listed(path, stats) ?? entriesIn(path);
    const names = entries.map(({ name }) => name);
    // Skip installed packages, which have many test keys but none of the user's secrets.
    if (!isRoot && isToolFolder(basename(path), [], names)) return folder;
    // Joining once is much faster than joining each name.
    const prefix = join(path, sep);
    for (const { name, kind } of entries) {
      const child = prefix + name;
      if (wants(child, kind === "folder")) folder.found.push(child);
      if (kind === "folder" && name !== ".git" && !skips(child)) folder.subfolders.push(child);
    }
    return folder;
  }
}
