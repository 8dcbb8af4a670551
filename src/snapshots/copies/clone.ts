import { chmodSync, constants, lstatSync, mkdirSync, readlinkSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { hasCode, MISSING, tolerate, UNREACHABLE } from "../../system/errors.ts";
import { PLATFORM } from "../../system/platform.ts";
import { createYielder } from "../../util/yielding.ts";
import { onDisk, readable } from "../change.ts";
import { placeIn, type Walked } from "./walk.ts";

export interface CloneOptions {
  /** Returns the target that an absolute link should have in the copy. */
  retarget(target: string): string;
  signal?: AbortSignal;
  onProgress?(done: number, total: number): void;
}

/**
 * How many files are copied in parallel: enough to keep Node's threads busy, but not so many that other file work waits
 * long.
 */
const FILES_AT_ONCE = 8;

/**
 * Copies `entries`, which list each folder before its contents, and returns those that could not be read. Files share
 * their blocks where the file system can clone. They are never hard links, through which a write would reach the original.
 */
export async function cloneEntries(
  entries: Walked[],
  from: string,
  to: string,
  { retarget, signal, onProgress }: CloneOptions,
): Promise<string[]> {
  const yieldToEventLoop = createYielder(signal);
  const unreadable = entries.filter(({ isUnreadable }) => isUnreadable).map(({ path }) => path);
  const folders = entries.filter(({ kind }) => kind === "folder");
  const fileCount = entries.length - folders.length;
  mkdirSync(onDisk(to), { recursive: true });

  const cloneOne = async ({ path, kind }: Walked): Promise<void> => {
    const source = placeIn(from, path);
    const destination = placeIn(to, path);
    if (kind === "link") return cloneLink(source, destination, retarget);
    // Preserve the modification time, because build tools would otherwise rebuild everything in the copy.
    const time = Math.round(lstatSync(source).mtimeMs) / 1000;
    await copyFile(source, destination, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    utimesSync(destination, time, time);
  };
  let next = 0;
  let done = 0;
  let failure: unknown;
  const work = async (): Promise<void> => {
    while (next < entries.length && !failure && !signal?.aborted) {
      const entry = entries[next++] as Walked;
      // A folder is made at once, so it exists before its contents are reached. The threads copy files meanwhile.
      if (entry.kind === "folder") {
        mkdirSync(placeIn(to, entry.path), { recursive: true });
        await yieldToEventLoop();
        continue;
      }
      onProgress?.(++done, fileCount);
      await cloneOne(entry).catch((error) => {
        if (!hasCode(error, UNREACHABLE)) throw error;
        if (!hasCode(error, MISSING)) unreadable.push(entry.path);
      });
    }
  };
  const stop = (error: unknown): void => {
    failure ??= error;
  };
  // Every worker must have stopped before an error is thrown, because the caller then removes the folder.
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, () => work().catch(stop)));
  if (failure) throw failure;

  // Set the folders' permissions last, because no file could be copied into a read-only folder.
  for (const { path } of folders.reverse()) {
    await yieldToEventLoop();
    tolerate(UNREACHABLE, () => chmodSync(placeIn(to, path), lstatSync(placeIn(from, path)).mode));
  }
  signal?.throwIfAborted();
  return unreadable;
}

function cloneLink(source: string | Buffer, destination: string | Buffer, retarget: CloneOptions["retarget"]): void {
  const target = readlinkSync(source, "latin1");
  const moved = isAbsolute(target) ? retarget(readable(target)) : undefined;
  // Windows lets anyone create a junction, which npm and pnpm use for packages. A symbolic link needs a privilege.
  const isJunction = PLATFORM === "win32" && moved && statSync(source, { throwIfNoEntry: false })?.isDirectory();
  if (isJunction) symlinkSync(moved, String(destination), "junction");
  else symlinkSync(moved ?? onDisk(target), destination);
}
