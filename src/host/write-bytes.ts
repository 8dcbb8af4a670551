import { hash } from "node:crypto";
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
  rmSync,
  type Stats,
  writeFileSync,
  writeSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInside } from "../core/paths.ts";
import { hasCode, tolerate, UNWRITABLE } from "./errors.ts";
import { renamePatiently } from "./rename.ts";

const { O_RDWR, O_NOFOLLOW } = constants;
/** The folder is not this user's, the owner cannot be kept, the file is a mount of its own, or Windows has it open. */
const CANNOT_REPLACE = ["EACCES", "EPERM", "EBUSY", "EXDEV", "EROFS", "EINVAL"];

/** Always the same for a path, so that what a kill leaves behind can be found. A raw name gives the same. */
export const draftFor = (path: string): string =>
  join(dirname(path), `.reins-${hash("sha1", basename(path).replace(/[^ -~]+/g, "?")).slice(0, 8)}.tmp`);

export const isDraftName = (name: string): boolean => name.startsWith(".reins-") && name.endsWith(".tmp");

interface Looks {
  mode?: number;
  owner?: Pick<Stats, "uid" | "gid">;
  ownerMayChange?: boolean;
}

/** Puts a whole new file in place in one step, so that no kill or full disk can tear it. */
export function replaceFile<Path extends PathLike>(
  path: Path,
  draft: Path,
  fill: (draft: Path) => void,
  { mode, owner, ownerMayChange }: Looks,
): void {
  const discard = (): void => tolerate(UNWRITABLE, () => rmSync(draft));
  discard();
  try {
    fill(draft);
    const { uid, gid } = lstatSync(draft);
    if (owner && (owner.uid !== uid || owner.gid !== gid))
      tolerate(ownerMayChange ? CANNOT_REPLACE : [], () => lchownSync(draft, owner.uid, owner.gid));
    if (mode !== undefined) chmodSync(draft, mode);
    renamePatiently(draft, path);
  } catch (error) {
    discard();
    throw error;
  }
}

/** Keeps the mode, the owner and the other names of a hard link. */
export function overwrite(path: string, bytes: Buffer): void {
  // Opening it shows whether this user may write it, which a rename would not ask.
  const file = openSync(path, O_RDWR | O_NOFOLLOW);
  const stats = fstatSync(file);
  closeSync(file);
  if (stats.nlink > 1) {
    overwriteInPlace(path, bytes);
    return;
  }
  try {
    const fill = (draft: string): void => writeFileSync(draft, bytes, { flag: "wx", mode: 0o600 });
    replaceFile(path, draftFor(path), fill, { mode: stats.mode & 0o7777, owner: stats });
  } catch (error) {
    if (!hasCode(error, CANNOT_REPLACE)) throw error;
    overwriteInPlace(path, bytes);
  }
}

/** The file grows before any old byte is touched: a full disk shows itself while the old content is still whole. */
export function overwriteInPlace(path: PathLike, bytes: Buffer): void {
  const file = openSync(path, O_RDWR | O_NOFOLLOW);
  let old: Buffer | undefined;
  try {
    old = readFileSync(file);
    writeAt(file, bytes.subarray(old.length), old.length);
    writeAt(file, bytes.subarray(0, old.length), 0);
    ftruncateSync(file, bytes.length);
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
export function create(path: string, bytes: Buffer): void {
  if (lstatSync(path, { throwIfNoEntry: false })) throw new Error(`EEXIST: ${path} already exists.`);
  const outermost = mkdirSync(dirname(path), { recursive: true });
  try {
    replaceFile(path, draftFor(path), (draft) => writeFileSync(draft, bytes, { flag: "wx" }), {});
  } catch (error) {
    for (let made = dirname(path); outermost && isInside(made, outermost); made = dirname(made))
      tolerate(["ENOTEMPTY"], () => rmdirSync(made));
    throw error;
  }
}

function writeAt(file: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(file, bytes, done, bytes.length - done, position + done);
}
