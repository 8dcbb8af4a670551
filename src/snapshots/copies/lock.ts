import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { tolerate } from "../../system/errors.ts";
import { NO_LOCKS, waitForLock } from "../../system/files/locks.ts";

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
