export interface ChangedFile {
  path: string;
  change: "added" | "changed" | "removed";
  /** The old path of a renamed file or folder. The log also lists that path, as removed. */
  from?: string;
  /** The file is generated, so a tool can create it again. Examples are caches, installed packages and build output. */
  tool?: true;
}

export function classifyChange(existedBefore: boolean, existsAfter: boolean): ChangedFile["change"] {
  if (!existedBefore) return "added";
  return existsAfter ? "changed" : "removed";
}

export type ShownChange = ChangedFile["change"] | "renamed";

export const showChange = ({ change, from }: ChangedFile): ShownChange => (from === undefined ? change : "renamed");
export const showPath = ({ path, from }: ChangedFile): string => (from === undefined ? path : `${from} → ${path}`);

/** Leaves out the old paths of renamed files, so that a rename is shown and counted once. */
export function joinRenames<File extends ChangedFile>(files: File[]): File[] {
  const oldPaths = new Set(files.map(({ from }) => from));
  return files.filter(({ path, change }) => change !== "removed" || !oldPaths.has(path));
}

/** Whether a file counts in "files changed". Generated files and the contents of `.git` do not. */
export const isUsersFile = ({ path, tool }: ChangedFile): boolean => !tool && !/(^|\/)\.git\//.test(path);

/** Whether a step changed the user's own files, or ran without a snapshot. Only filling a cache does not count. */
export const mayChangeUsersFiles = ({ files, unlisted, uncovered }: Changes): boolean =>
  Boolean(uncovered || unlisted) || files.some(isUsersFile);

export interface Changes {
  /** The first few changed files. `total` counts all of them. */
  files: ChangedFile[];
  total: number;
  /** How many of the user's own files are missing from `files`. */
  unlisted?: number;
  /** The id of the snapshot record that undo restores from. */
  record?: string;
  /** The added folder that contains these files. Absent for the workspace. */
  folder?: string;
  diff?: string;
  byCommand?: true;
  /** Set if the step merged changes from a copy of the workspace. The value is the workspace's path in that copy. */
  copy?: string;
  headMoved?: true;
  /** The call ran without a snapshot, so undo cannot revert it. */
  uncovered?: true;
  /** The call's command was still running when its turn ended. */
  background?: true;
  /** Reins was killed during the command, and found these changes when it next started. */
  killed?: true;
  /** The first few files that changed after the kill. They may be the user's work, so they are not in `files`. */
  afterKill?: string[];
}

/** The files that have no backup, so that undo could not restore them if a command destroyed them now. */
export interface MissingBackups {
  /** Why snapshots are turned off for commands, in each language. */
  off?: { en: string; zh: string };
  /** The first few of the `skippedCount` files that are too large, are unreadable, or did not fit in the store. */
  skipped: string[];
  /** Why each file in `skipped` has no backup, in each language. */
  causes?: { en: string; zh: string }[];
  skippedCount: number;
  /** The number of files that were not yet copied. Always 0 in new events, because commands now wait for the copies. */
  waiting: number;
}

export type LeftBecause =
  | "changedSince"
  | "noCopy"
  | "toolFolder"
  | "mayBeOnlyCopy"
  | "tooLargeToKeep"
  | "cannotMoveBack"
  | "movedIn"
  | "otherWriter"
  | "otherWorktree"
  | "inUse"
  | "stillOpen"
  | "chosen"
  | "afterKill"
  | "background"
  | "gitChanged"
  | "gitPushed"
  | "gitBuiltOn"
  | "gitOutside"
  | "gitUnchecked"
  | "failed";

/** A path that an undo or a redo did not restore. */
export interface Left {
  path: string;
  why: LeftBecause;
  /** The file that holds the version which a redo could not merge. */
  savedAs?: string;
  /** The operating system's error message, if restoring the path failed. */
  cause?: string;
}

/** The user's action on one diff hunk in the review screen. */
export interface Remark {
  action: "revert" | "restore" | "comment";
  path: string;
  line: number;
  diff: string;
  comment?: string;
}

/** What a command did in a throwaway copy. It is not sent to the model. */
export interface Rehearsal extends Pick<Changes, "files" | "total" | "diff"> {
  /** Absent if the command was stopped by its time limit or by a signal. */
  exitCode?: number;
  ms: number;
  output: string;
  obstacles: Obstacle[];
  /** The sizes in bytes of the changed files that are binary or too large for a diff. */
  sizes?: { path: string; before: number; after: number }[];
}

/** An operation that was blocked in a rehearsal, but might succeed in the real run. */
export interface Obstacle {
  kind: "network" | "socket" | "temp" | "write" | "hidden" | "rename" | "owner";
  path?: string;
}

/** How the real run of a command differed from its rehearsal (a trial run in a throwaway copy). */
export interface Differences {
  /** The rehearsal's exit code and the real one. */
  exitCodes?: [number, number];
  unforeseen: ChangedFile[];
  missing: ChangedFile[];
  otherContent: ChangedFile[];
  /** The number of files that differ but are not listed. */
  more: number;
}
