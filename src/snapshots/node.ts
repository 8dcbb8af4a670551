import { onDisk } from "./change.ts";
import type { ScanEntry } from "./entry.ts";

/** One path in the scanned tree. */
export class Node {
  /**
   * A scan replaces this object when the path changes, so a reference to the old entry still describes the old state.
   */
  entry?: ScanEntry;
  /** The path changed so recently that another change could leave its timestamps the same. */
  racy = false;
  children?: Map<string, Node>;
  /** The folder could not be listed, so a file that appears in it later may have been there all along. */
  sealed = false;
  /** The folder has so many loose git objects that it is scanned later, so that the first command does not wait. */
  postponed = false;

  /** `path` is relative to the workspace `base`. Both have one character for each byte. */
  constructor(
    readonly path: string,
    private readonly base: string,
  ) {}

  /** The absolute path. It is not stored, because it would take more memory than all the other fields. */
  get onDisk(): string | Buffer {
    return onDisk(`${this.base}/${this.path}`);
  }
}

/**
 * The state of a path before it changed: its entry, undefined if it did not exist, or "unseen" if it could not be
 * listed.
 */
export type Earlier = ScanEntry | undefined | "unseen";
