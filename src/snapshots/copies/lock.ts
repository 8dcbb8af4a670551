import { closeSync, existsSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import { tolerate, UNWRITABLE } from "../../system/errors.ts";
import { dataFolderOf } from "../../system/files/copy-folders.ts";
import { NO_LOCKS, tryLock, waitForLock, waitForSharedLock } from "../../system/files/locks.ts";
import { emptyTrash, moveToTrash } from "./trash.ts";

/**
 * Runs a short, synchronous action while no other Reins claims or removes a copy. A new copy's folder exists before its
 * own lock does, and in between it would look abandoned.
 */
export function withCopiesLocked<Result>(top: string, action: () => Result): Result {
  const lock = openSync(join(top, "../../../copies.lock"), "a+", 0o600);
  try {
    tolerate(NO_LOCKS, () => waitForLock(lock));
    return action();
  } finally {
    closeSync(lock);
  }
}

const openLock = (top: string): number => openSync(join(dataFolderOf(top), "lock"), "a+");

export function holdCopy(top: string): () => void {
  let lock: number | undefined = openLock(top);
  tolerate(NO_LOCKS, () => waitForSharedLock(lock as number));
  return () => {
    if (lock !== undefined) closeSync(lock);
    lock = undefined;
  };
}

export function isInUse(top: string): boolean {
  const lock = tolerate(UNWRITABLE, () => openLock(top));
  if (lock === undefined) return false;
  const isFree = tolerate(NO_LOCKS, () => tryLock(lock)) ?? true;
  closeSync(lock);
  return !isFree;
}

/**
 * Removes a copy that is not in use. Its folders are renamed first, so that a killed Reins leaves no half-deleted copy.
 */
export async function removeIfUnused(top: string, isUnwanted = (): boolean => true): Promise<boolean> {
  const isRemoved = withCopiesLocked(top, () => {
    if (isInUse(top) || !isUnwanted()) return false;
    for (const folder of [top, dataFolderOf(top)].filter(existsSync)) moveToTrash(folder, dirname(top));
    return true;
  });
  if (isRemoved) await emptyTrash(dirname(top));
  return isRemoved;
}
