import {
  chmodSync,
  closeSync,
  constants,
  fstatSync,
  ftruncateSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  openSync,
  type PathLike,
  readFileSync,
  rmdirSync,
  type Stats,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { isInside } from "../../util/paths.ts";
import { hasCode, tolerate } from "../errors.ts";
import { copyAttributes } from "./attributes.ts";
import { discardDraft, draftFor, openDraft, waitForLock } from "./drafts.ts";
import { renameWithRetries } from "./rename.ts";

const { O_RDWR, O_NOFOLLOW } = constants;
/** The folder is not this user's, the owner or an attribute cannot be kept, the file is a mount of its own, or Windows has it open. */
const CANNOT_REPLACE = ["EACCES", "EPERM", "EBUSY", "EXDEV", "EROFS", "EINVAL", "ENOTSUP"];

interface Replacement {
  mode?: number;
  owner?: Pick<Stats, "uid" | "gid">;
  /** Goes on if the owner or an extended attribute cannot be kept. */
  ownerMayChange?: boolean;
}

/**
 * Puts a whole new file in place in one step, so that no kill or full disk can tear it. It keeps the old file's
 * extended attributes and ACL. `fill` writes to the draft, which exists and is empty. No other Reins replaces the file
 * from the start of `fill` to the rename, so `fill` may check the file and throw.
 */
export function replaceFile<Path extends PathLike>(
  path: Path,
  draft: Path,
  fill: (draft: Path) => void,
  { mode, owner, ownerMayChange }: Replacement,
): Stats {
  const file = openDraft(draft, mode === undefined ? 0o666 : 0o600);
  const tolerated = ownerMayChange ? CANNOT_REPLACE : [];
  try {
    fill(draft);
    const stats = lstatSync(draft);
    if (owner && (owner.uid !== stats.uid || owner.gid !== stats.gid))
      tolerate(tolerated, () => lchownSync(draft, owner.uid, owner.gid));
    if (mode !== undefined) {
      tolerate(tolerated, () => copyAttributes(path, file));
      chmodSync(draft, mode);
    }
    renameWithRetries(draft, path);
    return stats;
  } catch (error) {
    discardDraft(draft);
    throw error;
  } finally {
    closeSync(file);
  }
}

/**
 * Keeps the mode, the owner, the attributes and the other names of a hard link. `check` runs just before the write,
 * while other runs of Reins are kept out, and throws to prevent it.
 */
export function overwrite(path: string, bytes: Buffer, check?: () => void): Stats {
  // Opening it shows whether this user may write it, which a rename would not ask.
  const file = openSync(path, O_RDWR | O_NOFOLLOW);
  const stats = fstatSync(file);
  closeSync(file);
  if (stats.nlink > 1) return overwriteInPlace(path, bytes, check);
  const fill = (draft: string): void => {
    writeFileSync(draft, bytes, { flag: "r+" });
    check?.();
  };
  try {
    return replaceFile(path, draftFor(path), fill, { mode: stats.mode & 0o7777, owner: stats });
  } catch (error) {
    if (!hasCode(error, CANNOT_REPLACE)) throw error;
    return overwriteInPlace(path, bytes, check);
  }
}

/** The file grows before any old byte is touched: a full disk shows itself while the old content is still whole. */
export function overwriteInPlace(path: PathLike, bytes: Buffer, check?: () => void): Stats {
  const file = openSync(path, O_RDWR | O_NOFOLLOW);
  let old: Buffer | undefined;
  try {
    waitForLock(file);
    check?.();
    old = readFileSync(file);
    writeAt(file, bytes.subarray(old.length), old.length);
    writeAt(file, bytes.subarray(0, old.length), 0);
    ftruncateSync(file, bytes.length);
    return fstatSync(file);
  } catch (error) {
    if (old) {
      ftruncateSync(file, old.length);
      writeAt(file, old, 0);
    }
    throw error;
  } finally {
    closeSync(file);
  }
}

/** If it fails, it leaves behind no half-written file, and no folder that it made. */
export function create(path: string, bytes: Buffer, mode?: number): Stats {
  const outermost = mkdirSync(dirname(path), { recursive: true });
  const fill = (draft: string): void => {
    writeFileSync(draft, bytes, { flag: "r+" });
    if (mode !== undefined) chmodSync(draft, mode);
    if (lstatSync(path, { throwIfNoEntry: false }))
      throw Object.assign(new Error(`EEXIST: ${path} already exists.`), { code: "EEXIST" });
  };
  try {
    return replaceFile(path, draftFor(path), fill, {});
  } catch (error) {
    for (let made = dirname(path); outermost && isInside(made, outermost); made = dirname(made))
      tolerate(["ENOTEMPTY"], () => rmdirSync(made));
    throw error;
  }
}

function writeAt(file: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(file, bytes, done, bytes.length - done, position + done);
}
