import { closeSync, fstatSync, openSync } from "node:fs";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { OPEN_FLAGS } from "./copier.ts";
import { isUnchanged, type ScanEntry } from "./entry.ts";
import type { Node } from "./node.ts";
import type { ObjectStore } from "./objects.ts";

/** How many files may be kept open during a command. This is well below the open-file limit of any system. */
export const MAX_HELD_FILES = 4096;

/**
 * Keeps files that have no backup open while a command runs, so that their content can still be read after they are
 * deleted or replaced. A hard link would also work, but it cannot cross disks, and `gzip` refuses a file that has one.
 */
export class HeldFiles {
  readonly #descriptors = new Map<ScanEntry, number>();

  /**
   * Opens those of the files that are not open yet, most important first. If there are too many files, others are closed
   * to make room, unless `isShared` says that a running command may still need them.
   */
  hold(nodes: Node[], isShared: boolean): void {
    const wanted = nodes.slice(0, MAX_HELD_FILES);
    const missing = wanted.filter(({ entry }) => entry && !this.#descriptors.has(entry));
    if (!isShared && this.#descriptors.size + missing.length > MAX_HELD_FILES)
      this.release(new Set(wanted.map(({ entry }) => entry)));
    for (const { entry, onDisk } of missing.slice(0, 2 * MAX_HELD_FILES - this.#descriptors.size)) {
      const file = tolerate([...UNREACHABLE, "EMFILE", "ENFILE"], () => openSync(onDisk, OPEN_FLAGS));
      if (file === undefined) continue;
      if (entry && isUnchanged(entry, fstatSync(file))) this.#descriptors.set(entry, file);
      else closeSync(file);
    }
  }

  /** Copies a file into the store from its open descriptor, unless it was overwritten in place or the disk is too full. */
  async rescue(entry: ScanEntry, objects: ObjectStore): Promise<void> {
    const file = this.#descriptors.get(entry);
    if (file === undefined || entry.content) return;
    // Git updates the timestamps of its read-only objects without changing their content.
    const isReadOnly = (entry.mode & 0o222) === 0;
    const isIntact = (): boolean => {
      const { size, mtimeMs } = fstatSync(file);
      return size === entry.size && (mtimeMs === entry.mtimeMs || isReadOnly);
    };
    if (!isIntact() || !objects.fitsOnDisk(entry.size)) return;
    this.#descriptors.delete(entry);
    try {
      const id = await objects.putOpenFile(file);
      if (isIntact()) entry.content = id;
    } finally {
      // Closing a deleted file frees its disk space for the next copy.
      closeSync(file);
    }
  }

  release(except?: ReadonlySet<ScanEntry | undefined>): void {
    for (const [entry, file] of this.#descriptors) {
      if (except?.has(entry)) continue;
      closeSync(file);
      this.#descriptors.delete(entry);
    }
  }
}
