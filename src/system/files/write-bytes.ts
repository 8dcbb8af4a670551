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
import { type Attributes, copyAttributes } from "./attributes.ts";
import { discardDraft, draftFor, lockWithTimeout, openDraft } from "./drafts.ts";
import { renameWithRetries } from "./rename.ts";

const { O_RDWR, O_NOFOLLOW } = constants;
/**
 * Errors that prevent replacing a file by renaming: the folder is not writable, the owner or an attribute cannot be
 * kept, the file is a mount point, or another Windows program has it open.
 */
const CANNOT_REPLACE = ["EACCES", "EPERM", "EBUSY", "EXDEV", "EROFS", "EINVAL", "ENOTSUP"];

/** Each is called just before `overwrite` or `create` writes. Crash recovery uses this to recognise the content later. */
export const writeListeners = new Set<(path: string, bytes: Buffer) => void>();

interface Replacement {
  mode?: number;
  owner?: Pick<Stats, "uid" | "gid">;
  /** Attributes to give the file, unless the old file has others of the same name. */
  attributes?: Attributes;
  /** Continue even if the owner or an extended attribute cannot be kept. */
  ownerMayChange?: boolean;
}

/**
 * Replaces a file atomically, so that a kill or a full disk cannot leave it half written. The old file's extended
 * attributes and ACL are kept. `fill` writes to a temporary file, which exists and is empty. No other Reins process
 * replaces the file between the start of `fill` and the rename, so `fill` may check the file and throw.
 */
export function replaceFile<Path extends PathLike>(
  path: Path,
  draft: Path,
  fill: (draft: Path) => void,
  { mode, owner, attributes, ownerMayChange }: Replacement,
): Stats {
  const file = openDraft(draft, mode === undefined ? 0o666 : 0o600);
  const tolerated = ownerMayChange ? CANNOT_REPLACE : [];
  try {
    fill(draft);
    const stats = lstatSync(draft);
    if (owner && (owner.uid !== stats.uid || owner.gid !== stats.gid))
      tolerate(tolerated, () => lchownSync(draft, owner.uid, owner.gid));
    if (mode !== undefined) {
      tolerate(tolerated, () => copyAttributes(path, file, attributes));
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
 * Overwrites a file, and keeps its mode, owner, attributes and hard links. `check` runs just before the write, while
 * other Reins processes are locked out, and can throw to cancel the write.
 */
export function overwrite(path: string, bytes: Buffer, check?: () => void): Stats {
  for (const listener of writeListeners) listener(path, bytes);
  // Opening the file checks the write permission, which a rename would ignore.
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

/**
 * Extends the file before overwriting any old byte, so that a full disk is detected while the old content is intact.
 */
export function overwriteInPlace(path: PathLike, bytes: Buffer, check?: () => void): Stats {
  const file = openSync(path, O_RDWR | O_NOFOLLOW);
  let old: Buffer | undefined;
  try {
    lockWithTimeout(file);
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

/** Creates a file and its parent folders. On failure, it removes the partial file and the folders that it created. */
export function create(path: string, bytes: Buffer, mode?: number): Stats {
  for (const listener of writeListeners) listener(path, bytes);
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
