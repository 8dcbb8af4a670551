import { join } from "node:path";
import { namesIn, statsAt } from "../system/files/paths.ts";
import { readable } from "./change.ts";
import { TICK_MS } from "./entry.ts";
import { isGitObject } from "./folders.ts";
import { listCleanFiles } from "./git/tracked.ts";
import type { Node } from "./node.ts";
import type { Tree } from "./tree.ts";

// A committed, unchanged file can be restored from git, so the first command need not wait for its copy.

/** With fewer files than this, copying them all is as fast as asking git which ones it has. */
const MANY_FILES = 500;
/** About the size of a git index with that many files. */
const LARGE_INDEX_BYTES = 40_000;
/** A git blob larger than this is not read back from git, because it would be read in one piece. */
const MAX_BLOB_BYTES = 128 * 2 ** 20;

export interface CleanFiles {
  askedAt: number;
  /** The id of each clean file's blob, by path. */
  blobs: Promise<Map<string, string>>;
}

export const lackManyCopies = (nodes: Node[]): boolean =>
  nodes.filter(({ entry, path }) => !entry?.content && !isGitObject(path)).length >= MANY_FILES;

/** Starts asking git which files it has, unless the repository is small. */
export function askGit({ layout, workspace }: Tree, signal: AbortSignal): CleanFiles | undefined {
  if (!layout) return undefined;
  const gitFolder = join(workspace, readable(layout.gitFolder));
  const indexes = namesIn(gitFolder).filter((name) => /^(index|sharedindex\.\w+)$/.test(name));
  const isLarge = indexes.some((name) => (statsAt(join(gitFolder, name))?.size ?? 0) >= LARGE_INDEX_BYTES);
  return isLarge ? { askedAt: Date.now(), blobs: listCleanFiles(workspace, signal) } : undefined;
}

/** Gives each file that git has the id of its blob, and removes the ids that an earlier run had found. */
export async function assignBlobs(nodes: Node[], clean: CleanFiles | undefined): Promise<void> {
  const blobs = await clean?.blobs;
  for (const { entry, path } of nodes) {
    // Trust git's answer only for a file that last changed before git was asked.
    const isKnown = entry && clean && entry.ctimeMs < clean.askedAt - TICK_MS && entry.size <= MAX_BLOB_BYTES;
    if (entry) entry.blob = isKnown ? blobs?.get(path) : undefined;
  }
}
