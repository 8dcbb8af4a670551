import { type PathLike, renameSync } from "node:fs";
import { sleepSync } from "../../util/yielding.ts";
import { hasCode } from "../errors.ts";
import { PLATFORM } from "../platform.ts";

/** The error codes that Windows gives for a file that another program has open. */
export const HELD_OPEN = ["EPERM", "EACCES", "EBUSY"];

/** The delays before retrying a rename on Windows, where virus scanners and indexers briefly keep a new file open. */
const WAITS_MS = PLATFORM === "win32" ? [5, 20, 75, 200] : [];

export function renameWithRetries(from: PathLike, to: PathLike): void {
  for (const ms of WAITS_MS) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (!hasCode(error, HELD_OPEN)) throw error;
      sleepSync(ms);
    }
  }
  renameSync(from, to);
}
