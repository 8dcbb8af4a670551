import type { ChangedFile } from "../core/events.ts";
import type { Phrase } from "../util/phrase.ts";

export type Scope = "turn" | "all";

/** A part of a change that can be judged by itself. */
export interface ReviewHunk {
  /** Empty for a change that has no lines to show. */
  diff: string;
  /** Of its first change, in the file as it is now. */
  line: number;
  /** Gives the function that puts it back. */
  revert(): Promise<() => Promise<void>>;
}

export interface ReviewFile extends ChangedFile {
  /** Where it lies. */
  place: string;
  /** It is compared when this is first called. There is always one hunk at least. */
  compare(): { hunks: ReviewHunk[]; added: number; removed: number; notes: Phrase[] };
}

export interface Review {
  files: ReviewFile[];
  /** What the list leaves out. */
  notes: Phrase[];
}
