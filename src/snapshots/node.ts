import type { ScanEntry } from "./entry.ts";

/** One path in the scanned tree. */
export interface Node {
  /** The path relative to the workspace, with one character for each byte. */
  path: string;
  onDisk: string | Buffer;
  /**
   * A scan replaces this object when the path changes, so a reference to the old entry still describes the old state.
   */
  entry?: ScanEntry;
  /** The path changed so recently that another change could leave its timestamps the same. */
  racy: boolean;
  children?: Map<string, Node>;
  /** The folder could not be listed, so a file that appears in it later may have been there all along. */
  sealed?: boolean;
  /** The folder has so many loose git objects that it is scanned later, so that the first command does not wait. */
  postponed?: boolean;
}

/**
 * The state of a path before it changed: its entry, undefined if it did not exist, or "unseen" if it could not be
 * listed.
 */
export type Earlier = ScanEntry | undefined | "unseen";
