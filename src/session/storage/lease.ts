import { closeSync, constants, fstatSync, futimesSync, openSync, readFileSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { tolerate, UNREACHABLE, UNWRITABLE } from "../../system/errors.ts";
import { makePrivateFolder } from "../../system/files/files.ts";
import { NO_LOCKS, tryLock, waitForSharedLock } from "../../system/files/locks.ts";

// Every running Reins holds a shared lock on the lease file of each store that it uses. The file names the store's
// workspace, and its time says when the store was last used.

const OPEN_OR_CREATE = constants.O_RDWR | constants.O_CREAT;
/** The failure is reported when the conversation cannot be saved either. */
const CANNOT_STORE = [...UNWRITABLE, ...NO_LOCKS, "ENOSPC", "EDQUOT", "EEXIST"];

const leaseOf = (store: string): string => join(store, "lease");

/** Keeps other runs from expiring anything in `store`. Returns the function that ends this. */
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
  });
  touch();
  return () => {
    touch();
    closeSync(file);
  };
}

/** Empty for a store that no release with leases has used. */
export function readLease(store: string): { workspace?: string; usedAt?: number } {
  const workspace = tolerate(UNREACHABLE, () => readFileSync(leaseOf(store), "utf8"));
  return workspace ? { workspace, usedAt: statSync(leaseOf(store), { throwIfNoEntry: false })?.mtimeMs } : {};
}

/** Does `work` only if no Reins is using `store`, and lets none start meanwhile. Returns whether it did. */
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
