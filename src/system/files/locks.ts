import { UserError } from "../../util/phrase.ts";
import { messageOf } from "../../util/text.ts";
import { tolerate } from "../errors.ts";
import { PLATFORM } from "../platform.ts";
import { texts } from "../texts.ts";

/** On Windows a lock also keeps readers out, so it covers one byte far beyond the file's end. */
const RANGE = PLATFORM === "win32" ? { offset: 2 ** 40, length: 1 } : { offset: 0, length: 0 };

/** How a file system that has no locks refuses one. */
export const NO_LOCKS = ["ENOTSUP", "ENOSYS", "ENOLCK", "EINVAL"];

/** False if another has the lock. It ends when the file is closed. */
export const tryLock = (file: number): boolean =>
  tolerate(["EBUSY"], () => loadLocks().tryLock(file, RANGE.offset, RANGE.length)) ?? false;

/** Waits until nobody holds the lock alone. Any number of shared locks can be held at once. */
export const waitForSharedLock = (file: number): void =>
  loadLocks().waitForLockSync(file, RANGE.offset, RANGE.length, { shared: true });

/** Loaded on first use, so that whatever needs no lock, such as `doctor`, still runs where its binary is missing. */
export function loadLocks(): typeof import("fs-native-extensions") {
  try {
    return require("fs-native-extensions");
  } catch (error) {
    throw new UserError(texts.doesNotRun("fs-native-extensions", messageOf(error).split("\n")[0] ?? ""));
  }
}
