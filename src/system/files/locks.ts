import { UserError } from "../../util/phrase.ts";
import { messageOf } from "../../util/text.ts";
import { DISK_FULL, tolerate, UNWRITABLE } from "../errors.ts";
import { PLATFORM } from "../platform.ts";
import { texts } from "../texts.ts";

/** On Windows a lock also blocks readers, so it covers only one byte far beyond the end of the file. */
const RANGE = PLATFORM === "win32" ? { offset: 2 ** 40, length: 1 } : { offset: 0, length: 0 };

/** The error codes of a file system that does not support locks. */
export const NO_LOCKS = ["ENOTSUP", "ENOSYS", "ENOLCK", "EINVAL"];
/** The errors of making a lock file in Reins's home. They are reported when saving the conversation fails. */
export const CANNOT_STORE = [...UNWRITABLE, ...NO_LOCKS, ...DISK_FULL, "EEXIST"];

/** Returns false if another process holds the lock. Closing the file releases the lock. */
export const tryLock = (file: number): boolean =>
  tolerate(["EBUSY"], () => loadLocks().tryLock(file, RANGE.offset, RANGE.length)) ?? false;

export const waitForLock = (file: number): void =>
  loadLocks().waitForLockSync(file, RANGE.offset, RANGE.length, { shared: false });

/** Waits until nobody holds an exclusive lock. Any number of shared locks can be held at once. */
export const waitForSharedLock = (file: number): void =>
  loadLocks().waitForLockSync(file, RANGE.offset, RANGE.length, { shared: true });

/**
 * Loads the file locking library on first use, so that commands that need no lock, such as `doctor`, still run if the
 * native module is missing.
 */
export function loadLocks(): typeof import("fs-native-extensions") {
  try {
    return require("fs-native-extensions");
  } catch (error) {
    const cause = messageOf(error).split("\n")[0] ?? "";
    // Use the error code for "locks not supported", so that code which can work without locks also works without the
    // native module.
    throw Object.assign(new UserError(texts.doesNotRun("fs-native-extensions", cause)), { code: "ENOLCK" });
  }
}
