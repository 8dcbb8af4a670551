import { accessSync, constants } from "node:fs";
import { dirname, resolve } from "node:path";
import type { MissingBackups } from "../core/events/changes.ts";
import { tolerate, UNWRITABLE } from "../system/errors.ts";
import type { Phrase } from "../util/phrase.ts";
import { compareText } from "../util/text.ts";
import { readable } from "./change.ts";
import { MAX_HELD_FILES } from "./held-files.ts";
import type { Mirror } from "./mirror.ts";
import type { Node } from "./node.ts";
import type { SnapshotStore } from "./store.ts";
import { texts } from "./texts.ts";

/**
 * The backups that a command must wait for. A read-only command needs none. A command that may delete git's objects
 * also needs backups of those. A script could delete them too, so it needs those that are too many to keep open.
 */
export type CopyNeeds = "nothing" | "ownFiles" | "unheldObjects" | "gitObjects";

const MAX_NAMED_FILES = 20;
/** If more files than this have no backup, the user is asked before a command runs. */
const MAX_PROTECTED_FILES = 500;
const MAX_ROUNDS = 3;
/**
 * If a command waited longer than this for backups, scan again. The user may have saved a file, and that must not be
 * recorded as the command's change.
 */
const STALE_SCAN_MS = 250;
const SLOW_COPY_MS = 2000;

/** The mirrors that are known to have listed all of git's loose objects, which the first scan may put off. */
const fullyListed = new WeakSet<Mirror>();

/** Whether the scan before a command must list git's objects. */
export function mustListObjects(mirror: Mirror, needs: CopyNeeds): boolean {
  if (needs !== "unheldObjects" || fullyListed.has(mirror)) return needs === "gitObjects";
  const isPutOff = mirror.tree.nodes().some(({ postponed }) => postponed);
  if (!isPutOff) fullyListed.add(mirror);
  return isPutOff;
}

/** Copies the files that a command could destroy permanently. Returns early if `signal` aborts. */
export async function awaitCopies(
  mirror: Mirror,
  needs: CopyNeeds,
  signal: AbortSignal,
  warn: (phrase: Phrase) => void,
): Promise<void> {
  if (needs === "nothing") return;
  for (let round = 1; round <= MAX_ROUNDS && !signal.aborted; round++) {
    const pending = listNeeded(mirror, needs).filter((node) => !mirror.isSkipped(node));
    if (pending.length === 0) return;
    const startedAt = performance.now();
    const notice = setTimeout(() => warn(texts.copyingFirst(pending.length)), SLOW_COPY_MS);
    await mirror.copy(pending, signal).finally(() => clearTimeout(notice));
    const missed = pending.some((node) => !node.entry?.content && !mirror.isSkipped(node));
    const isStale = missed || performance.now() - startedAt > STALE_SCAN_MS;
    if (!isStale || round === MAX_ROUNDS) return;
    await mirror.scan({ quick: true, byEvents: true });
  }
}

function listNeeded(mirror: Mirror, needs: CopyNeeds): Node[] {
  const files = mirror.exposedFiles;
  if (needs === "ownFiles") return files;
  const objects = mirror.listExposedGitObjects();
  const excess = files.length + objects.length - MAX_HELD_FILES;
  if (excess <= 0) return files;
  if (needs === "gitObjects") return [...files, ...objects];
  // The largest objects stay uncopied, and are kept open instead.
  const bySize = objects.sort((a, b) => (a.entry?.size ?? 0) - (b.entry?.size ?? 0));
  return [...files, ...bySize.slice(0, excess)];
}

const pathOf = (mirror: Mirror, { path }: Node): string => resolve(mirror.tree.workspace, readable(path));

const listSkipped = (mirror: Mirror): Node[] => mirror.exposedFiles.filter((node) => mirror.isSkipped(node));

/**
 * Lists the files that have no copy. A long queue of pending files is left out, because only read-only commands start
 * before it is copied.
 */
export function listWithoutCopy(mirror: Mirror): string[] {
  const files = mirror.exposedFiles;
  return (files.length > MAX_PROTECTED_FILES ? listSkipped(mirror) : files).map((node) => pathOf(mirror, node));
}

export const listNeverCopied = (mirror: Mirror): string[] => listSkipped(mirror).map((node) => pathOf(mirror, node));

export function describeMissingBackups(mirror: Mirror, store: SnapshotStore, prefix = ""): MissingBackups | undefined {
  const nodes = listSkipped(mirror).sort((a, b) => compareText(a.path, b.path));
  if (nodes.length === 0) return undefined;
  const named = nodes.slice(0, MAX_NAMED_FILES);
  return {
    skipped: named.map(({ path }) => prefix + readable(path)),
    causes: named.map((node) =>
      explainNoCopy(node.entry?.size ?? 0, mayAccess(pathOf(mirror, node), constants.R_OK), store),
    ),
    skippedCount: nodes.length,
    waiting: 0,
  };
}

/** Explains why a file has no backup. `isReadable` is undefined if the file no longer exists. */
export function explainNoCopy(size: number, isReadable: boolean | undefined, { largestFile }: SnapshotStore): Phrase {
  if (size > largestFile) return texts.overFileLimit(largestFile / 2 ** 20);
  if (isReadable === undefined) return texts.unreadableOrNoRoom;
  return isReadable ? texts.noRoom : texts.unreadable;
}

const mayAccess = (path: string, mode: number): boolean =>
  tolerate(UNWRITABLE, () => accessSync(path, mode) ?? true) ?? false;

/**
 * Whether the files that will not be copied can be protected from a command. In the sandbox they are made read-only.
 * Outside it they are held open, so that they can be recovered after a deletion.
 */
export function canProtect(mirror: Mirror, store: SnapshotStore, sandboxed: boolean): boolean {
  const skipped = listSkipped(mirror);
  if (skipped.length > MAX_PROTECTED_FILES) return false;
  if (sandboxed) return true;
  return skipped.every((node) => {
    const path = pathOf(mirror, node);
    if (!mayAccess(path, constants.W_OK) && !mayAccess(dirname(path), constants.W_OK)) return true;
    return mayAccess(path, constants.R_OK) && store.objects.fitsOnDisk(node.entry?.size ?? 0);
  });
}
