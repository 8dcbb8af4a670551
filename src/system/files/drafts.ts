import { hash } from "node:crypto";
import { closeSync, constants, fstatSync, lstatSync, openSync, type PathLike, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sleepSync } from "../../util/yielding.ts";
import { MISSING, tolerate, UNREACHABLE, UNWRITABLE } from "../errors.ts";
import { NO_LOCKS, tryLock } from "./locks.ts";

// A file's new content is written to a temporary file next to it, the "draft", and then renamed into place. The draft
// is also the file's lock: only the Reins process that holds it may check and replace the file. The operating system
// releases the lock if the process is killed.

const { O_RDWR, O_NOFOLLOW, O_NONBLOCK } = constants;
const LOCK_TIMEOUT_MS = 5000;
/**
 * The lock on another user's temporary file cannot be tested. If that file remains for this long, its process was
 * killed.
 */
const ABANDONED_AFTER_MS = 2000;
const RETRY_MS = 2;

/**
 * The path of the temporary file used to replace a file. It is always the same for that file, so that a leftover can be
 * found.
 */
export const draftFor = (path: string): string =>
  join(dirname(path), `.reins-${hash("sha1", basename(path).replace(/[^ -~]+/g, "?")).slice(0, 8)}.tmp`);

export const isDraftName = (name: string): boolean => name.startsWith(".reins-") && name.endsWith(".tmp");

/** Creates an empty temporary file, once no other Reins is using it, and returns it open and locked. */
export function openDraft(draft: PathLike, mode: number): number {
  return retry((waitedMs) => {
    const file = tolerate(["EEXIST"], () => openSync(draft, "wx", mode));
    if (file === undefined) removeIfAbandoned(draft, waitedMs);
    else if (lock(file) && isAt(draft, file)) return file;
    else closeSync(file);
    return undefined;
  });
}

/** Waits until no other program has locked the open file, and locks it until it is closed. */
export function lockWithTimeout(file: number): void {
  retry(() => lock(file) || undefined);
}

function removeIfAbandoned(draft: PathLike, waitedMs: number): void {
  const file = tolerate([...UNREACHABLE, "EISDIR"], () => openSync(draft, O_RDWR | O_NOFOLLOW | O_NONBLOCK));
  if (file === undefined) {
    const isLink = lstatSync(draft, { throwIfNoEntry: false })?.isSymbolicLink();
    if (isLink || waitedMs > ABANDONED_AFTER_MS) tolerate(MISSING, () => rmSync(draft));
    return;
  }
  try {
    if (lock(file) && isAt(draft, file)) tolerate(MISSING, () => rmSync(draft));
  } finally {
    closeSync(file);
  }
}

export function discardDraft(draft: PathLike): void {
  tolerate(UNWRITABLE, () => rmSync(draft));
}

const lock = (file: number): boolean => tolerate(NO_LOCKS, () => tryLock(file)) ?? true;

/**
 * Whether the open file is still at `path`. The previous holder of a lock may have renamed or removed the file since it
 * was opened.
 */
function isAt(path: PathLike, file: number): boolean {
  return lstatSync(path, { bigint: true, throwIfNoEntry: false })?.ino === fstatSync(file, { bigint: true }).ino;
}

function retry<Value>(attempt: (waitedMs: number) => Value | undefined): Value {
  for (let waitedMs = 0; waitedMs < LOCK_TIMEOUT_MS; waitedMs += RETRY_MS) {
    const value = attempt(waitedMs);
    if (value !== undefined) return value;
    sleepSync(RETRY_MS);
  }
  throw Object.assign(new Error("the file is locked by another program"), { code: "ELOCKED" });
}
