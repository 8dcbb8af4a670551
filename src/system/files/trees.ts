import { chmodSync, readdirSync, rmdirSync, type Stats, unlinkSync } from "node:fs";
import { sep } from "node:path";
import { createBackgroundYielder, createYielder, type YieldToEventLoop } from "../../util/yielding.ts";
import { tolerate, UNREACHABLE, UNWRITABLE } from "../errors.ts";
import { statsAt } from "./paths.ts";

const BLOCK_BYTES = 512;
const SEPARATOR = Buffer.from(sep);

/** The disk space that a folder uses. The size of a file with several hard links is divided among them. */
export async function measureTree(folder: string, signal: AbortSignal): Promise<number> {
  let bytes = 0;
  await walk(folder, createBackgroundYielder(signal), {
    leave(_, stats) {
      if (!stats.isDirectory()) bytes += (stats.blocks * BLOCK_BYTES) / stats.nlink;
    },
  });
  return Math.round(bytes);
}

/** Removes as much as it can. Unlike `rm`, it can be aborted, and it handles the read-only folders of Go's cache. */
export function removeTree(folder: string, signal: AbortSignal): Promise<void> {
  return walk(folder, createYielder(signal), {
    enter: (path) => tolerate(UNWRITABLE, () => chmodSync(path, 0o700)),
    leave(path, stats) {
      const remove = stats.isDirectory() ? rmdirSync : unlinkSync;
      tolerate([...UNWRITABLE, "ENOTEMPTY", "EBUSY"], () => remove(path));
    },
  });
}

interface Visitor {
  enter?(folder: Buffer): void;
  /** Called for a folder after all its contents. */
  leave(path: Buffer, stats: Stats): void;
}

/**
 * Walks a folder tree. It never follows a link, because a cache overlay links to the user's own cache. Names need not
 * be UTF-8.
 */
async function walk(root: string, yieldToEventLoop: YieldToEventLoop, visitor: Visitor): Promise<void> {
  const visit = async (path: Buffer): Promise<void> => {
    await yieldToEventLoop();
    const stats = statsAt(path);
    if (!stats) return;
    if (stats.isDirectory()) {
      visitor.enter?.(path);
      const names = tolerate(UNREACHABLE, () => readdirSync(path, "buffer")) ?? [];
      for (const name of names) await visit(Buffer.concat([path, SEPARATOR, name]));
    }
    visitor.leave(path, stats);
  };
  await visit(Buffer.from(root));
}
