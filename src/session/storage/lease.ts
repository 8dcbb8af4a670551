import {
  closeSync,
  constants,
  fstatSync,
  futimesSync,
  openSync,
  readFileSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { makePrivateFolder } from "../../system/files/files.ts";
import { CANNOT_STORE, NO_LOCKS, tryLock, waitForSharedLock } from "../../system/files/locks.ts";

// Every running Reins holds a shared lock on the lease file of each store that it uses. The file names the store's
// workspace, and its time says when the store was last used.

const OPEN_OR_CREATE = constants.O_RDWR | constants.O_CREAT;

const leaseOf = (store: string): string => join(store, "lease");

const folderIdFileOf = (store: string): string => join(store, "folder-id");

/** Identifies a folder across renames. A new folder may get a deleted one's inode, so the birth time is needed too. */
export function identifyFolder(path: string): string | undefined {
  const stats = tolerate(UNREACHABLE, () => statSync(path, { bigint: true }));
  return stats?.birthtimeNs ? `${stats.ino} ${stats.birthtimeNs}` : undefined;
}

/** The id that a store's workspace had when it was last used. */
export const readFolderId = (store: string): string | undefined =>
  tolerate(UNREACHABLE, () => readFileSync(folderIdFileOf(store), "utf8"));

/** Stops other Reins processes from expiring anything in `store`. Returns a function that releases the lease. */
export function holdLease(store: string, workspace: string): () => void {
  const file = tolerate(CANNOT_STORE, () => {
    makePrivateFolder(store);
    return openSync(leaseOf(store), OPEN_OR_CREATE, 0o600);
  });
  if (file === undefined) return () => {};
  const touch = (): void => tolerate(CANNOT_STORE, () => futimesSync(file, Date.now() / 1000, Date.now() / 1000));
  tolerate(CANNOT_STORE, () => {
    // The wait is short: the exclusive lock is held only for a few renames.
    waitForSharedLock(file);
    if (fstatSync(file).size === 0) writeSync(file, workspace, 0);
    const id = identifyFolder(workspace);
    if (id && id !== readFolderId(store)) writeFileSync(folderIdFileOf(store), id, { mode: 0o600 });
  });
  touch();
  return () => {
    touch();
    closeSync(file);
  };
}

/**
 * Reads a store's workspace and time of last use from its lease file. Empty if only an older release has used the
 * store.
 */
export function readLease(store: string): { workspace?: string; usedAt?: number } {
  const workspace = tolerate(UNREACHABLE, () => readFileSync(leaseOf(store), "utf8"));
  return workspace ? { workspace, usedAt: statSync(leaseOf(store), { throwIfNoEntry: false })?.mtimeMs } : {};
}

/** Runs `work` only if no Reins process is using `store`, and locks the store meanwhile. Returns whether it ran. */
export function whileUnused(store: string, work: () => void): boolean {
  const file = tolerate(CANNOT_STORE, () => openSync(leaseOf(store), OPEN_OR_CREATE, 0o600));
  if (file === undefined) return false;
  try {
    if (!tolerate(NO_LOCKS, () => tryLock(file))) return false;
    work();
    return true;
  } finally {
    closeSync(file);
  }
}
