import type { ChangedFile } from "../core/events/changes.ts";
import type { Phrase } from "../util/phrase.ts";

export type Scope = "turn" | "all";

/** A part of a change that the user can review and revert separately. */
export interface ReviewHunk {
  /** The hunk's diff. Empty for a change that has no lines to show. */
  diff: string;
  /** The line number of the hunk's first change, in the current file. */
  line: number;
  /** Returns a function that restores the reverted change. */
  revert(): Promise<() => Promise<void>>;
}

export interface ReviewFile extends ChangedFile {
  /** The file's location. */
  place: string;
  /**
   * True if the receipt has a warning about this file. Such files are listed first, with the hunks concerned on top.
   */
  isFlagged?: boolean;
  /** The diff is computed on the first call. There is always at least one hunk. */
  compare(): { hunks: ReviewHunk[]; added: number; removed: number; notes: Phrase[] };
}

export interface Review {
  /** Set if the files are compared with git: with this branch or, if it is empty, with HEAD. */
  branch?: string;
  files: ReviewFile[];
  /** Notes about changes that are not listed. */
  notes: Phrase[];
}
