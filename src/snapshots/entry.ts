import { constants, type Stats } from "node:fs";
import { fileState, folderState, listedState, type State } from "./change.ts";

/** What a scan saw at one path. */
export interface ScanEntry
  extends Pick<Stats, "mode" | "size" | "mtimeMs" | "ctimeMs" | "birthtimeMs" | "ino" | "nlink"> {
  /** A file's hash once it has been copied, or a link's target. */
  content?: string;
  /** The git blob that has the same content, so that a copy can be made after the file is gone. */
  blob?: string;
  /** The generated folder, such as `node_modules`, that contains the path. */
  tool?: string;
}

/** A file's timestamp may be behind the system clock by this much. */
export const TICK_MS = 50;

/** Like `TICK_MS`, but allows for file systems whose timestamps have only whole seconds. */
export const tickOf = (ctimeMs: number): number => (ctimeMs % 1000 === 0 ? 2000 : TICK_MS);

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

/** If the ctime, size and inode are unchanged, the content is assumed to be unchanged. */
export const isUnchanged = (entry: ScanEntry, now: ScanEntry): boolean =>
  entry.ctimeMs === now.ctimeMs && entry.size === now.size && entry.ino === now.ino;

/** NTFS inode numbers can be too large for a JavaScript number, so different files may appear to have the same one. */
export const hasExactInode = ({ ino }: ScanEntry): boolean => Number.isSafeInteger(ino);

/** Inode numbers are reused, so the birth time is compared too. */
export const isSameInode = (one: ScanEntry, other: ScanEntry): boolean =>
  one.ino === other.ino && one.birthtimeMs === other.birthtimeMs && isFolder(one) === isFolder(other);

export function stateOf(entry?: ScanEntry): State {
  if (!entry) return "";
  if (isFolder(entry)) return folderState(entry.mode);
  if (isLink(entry)) return `link ${entry.content ?? ""}`;
  return entry.content ? fileState(entry.mode, entry.content) : listedState(entry);
}
