import {
  closeSync,
  constants,
  ftruncateSync,
  mkdirSync,
  openSync,
  type PathLike,
  readFileSync,
  rmdirSync,
  rmSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { isInside } from "../core/paths.ts";
import { tolerate } from "./errors.ts";

const { O_RDWR, O_NOFOLLOW } = constants;

/**
 * Writes in place, so that mode, owner and hard links survive. The file grows before any old byte is touched:
 * a full disk shows itself while the old content is still whole.
 */
export function overwrite(path: PathLike, bytes: Buffer): void {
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
export function create(path: PathLike, folder: PathLike, bytes: Buffer): void {
  const outermost = mkdirSync(folder, { recursive: true });
  const file = openSync(path, "wx");
  try {
    writeAt(file, bytes, 0);
  } catch (error) {
    rmSync(path);
    for (let made = String(folder); outermost && isInside(made, outermost); made = dirname(made))
      tolerate(["ENOTEMPTY"], () => rmdirSync(made));
    throw error;
  } finally {
    closeSync(file);
  }
}

function writeAt(file: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(file, bytes, done, bytes.length - done, position + done);
}
