import { constants, type Stats } from "node:fs";
import { fileState, folderState, listedState, type State } from "./change.ts";

/** What a scan saw at one path. */
export interface ScanEntry
  extends Pick<Stats, "mode" | "size" | "mtimeMs" | "ctimeMs" | "birthtimeMs" | "ino" | "nlink"> {
  /** A file's hash once it has been copied, or a link's target. */
  content?: string;
  /** The git blob that has the same content, so that a copy can be made after the file is gone. */
  blob?: string;
  /** The folder that it is part of, if a tool makes that again. */
  tool?: string;
}

const isOfType =
  (type: number) =>
  (entry?: ScanEntry): boolean =>
    ((entry?.mode ?? 0) & constants.S_IFMT) === type;
export const isFolder = isOfType(constants.S_IFDIR);
export const isFile = isOfType(constants.S_IFREG);
const isLink = isOfType(constants.S_IFLNK);

export function entryOf({ mode, size, mtimeMs, ctimeMs, birthtimeMs, ino, nlink }: Stats, tool?: string): ScanEntry {
  return { mode, size, mtimeMs, ctimeMs, birthtimeMs, ino, nlink, content: undefined, tool, blob: undefined };
}

/** While these stay the same, so does the content. */
export const isUnchanged = (entry: ScanEntry, now: ScanEntry): boolean =>
  entry.ctimeMs === now.ctimeMs && entry.size === now.size && entry.ino === now.ino;

/** NTFS gives out numbers too large to be held exactly, so that neighbours look alike. */
export const hasExactInode = ({ ino }: ScanEntry): boolean => Number.isSafeInteger(ino);

/** An inode's number is given out again, but not its birth time. */
export const isSameInode = (one: ScanEntry, other: ScanEntry): boolean =>
  one.ino === other.ino && one.birthtimeMs === other.birthtimeMs && isFolder(one) === isFolder(other);

export function stateOf(entry?: ScanEntry): State {
  if (!entry) return "";
  if (isFolder(entry)) return folderState(entry.mode);
  if (isLink(entry)) return `link ${entry.content ?? ""}`;
  return entry.content ? fileState(entry.mode, entry.content) : listedState(entry);
}
