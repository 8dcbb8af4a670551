import { randomUUID } from "node:crypto";
import { renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { DISK_FULL, hasCode, MISSING, tolerate, UNREACHABLE, UNWRITABLE } from "../../system/errors.ts";
import { readState, writeState } from "../../system/files/files.ts";
import { namesIn, statsAt } from "../../system/files/paths.ts";
import { measureTree, removeTree } from "../../system/files/trees.ts";
import { UserError } from "../../util/phrase.ts";
import { identifyFolder, readFolderId, readLease, whileUnused } from "./lease.ts";

export const REPLACEABLE = ["rehearsals", "caches"] as const;
export const IRREPLACEABLE = ["outputs", "snapshots"] as const;
/** The only folders of a store that ever expire. */
export const EXPIRING = [...REPLACEABLE, ...IRREPLACEABLE];
export type Expiring = (typeof EXPIRING)[number];
type Sizes = Record<Expiring, number>;

/** The folder in which Reins keeps everything about one workspace. */
export interface Store {
  folder: string;
  /** The workspace that the store belongs to. Unknown if only an older release has used the store. */
  workspace?: string;
  usedAt: number;
}

export interface Measured {
  store: Store;
  sizes: Sizes;
}

export const totalOf = (measured: Measured[], parts: readonly Expiring[]): number =>
  measured.flatMap(({ sizes }) => parts.map((part) => sizes[part])).reduce((sum, bytes) => sum + bytes, 0);

const trashOf = ({ folder }: Store): string => join(folder, "expired");

export const listStoreFolders = (reinsHome: string): string[] =>
  namesIn(join(reinsHome, "workspaces"))
    .map((name) => join(reinsHome, "workspaces", name))
    .filter((folder) => tolerate(UNREACHABLE, () => statSync(folder))?.isDirectory());

export function readStore(folder: string): Store {
  const { workspace, usedAt = 0 } = readLease(folder);
  // Older releases do not update the lease file, so the time of last use is also read from the folders that their steps
  // change.
  const changed = [...EXPIRING, "conversations", "snapshots/steps", "snapshots/records", "snapshots/listings"];
  const times = changed.map((name) => statsAt(join(folder, name))?.mtimeMs ?? 0);
  return { folder, workspace, usedAt: Math.max(usedAt, ...times) };
}

/** Whether the workspace was deleted. A folder that is only unreadable or renamed does not count. */
export function isGone({ workspace, folder }: Store): boolean {
  if (!workspace) return false;
  try {
    statSync(workspace);
    return false;
  } catch (error) {
    return hasCode(error, MISSING) && !hasFolderWithId(dirname(workspace), readFolderId(folder));
  }
}

const hasFolderWithId = (parent: string, id: string | undefined): boolean =>
  id !== undefined && namesIn(parent).some((name) => identifyFolder(join(parent, name)) === id);

/** Measures a store only if it has been used since it was last measured. */
export async function measureStore(store: Store, signal: AbortSignal): Promise<Sizes> {
  const path = join(store.folder, "sizes.json");
  const stored = readSizes(path);
  const isCurrent = stored.usedAt === store.usedAt && whileUnused(store.folder, () => {});
  const sizes = { rehearsals: 0, caches: 0, outputs: 0, snapshots: 0 };
  const present = EXPIRING.filter((part) => statsAt(join(store.folder, part))?.isDirectory());
  for (const part of present)
    sizes[part] = (isCurrent && Number(stored[part])) || (await measureTree(join(store.folder, part), signal));
  if (!isCurrent && present.length > 0)
    tolerate([...UNWRITABLE, ...DISK_FULL], () => writeState(path, { ...sizes, usedAt: store.usedAt }));
  return sizes;
}

/** Reads a store's cached sizes. If the file is damaged, the store is simply measured again. */
function readSizes(path: string): Partial<Sizes & { usedAt: number }> {
  try {
    return readState(path);
  } catch (error) {
    if (error instanceof UserError) return {};
    throw error;
  }
}

/**
 * Removes `parts` from a store, unless the store is in use or was used after it was read. Each part is renamed
 * atomically, so that no process sees it half deleted. Returns whether the parts were removed.
 */
export function expire(store: Store, parts: readonly Expiring[]): boolean {
  const present = parts.filter((part) => statsAt(join(store.folder, part))?.isDirectory());
  if (present.length === 0) return false;
  let isExpired = false;
  const moveAway = (): void => {
    if (readStore(store.folder).usedAt > store.usedAt) return;
    // No trash folder is created, because that could fail on a full disk.
    for (const part of present) renameSync(join(store.folder, part), `${trashOf(store)}-${randomUUID()}`);
    isExpired = true;
  };
  tolerate([...UNWRITABLE, "EBUSY"], () => whileUnused(store.folder, moveAway));
  return isExpired;
}

/** Deletes the expired data. If this is interrupted, a later run continues. */
export async function deleteExpired(store: Store, signal: AbortSignal): Promise<void> {
  for (const path of namesIn(store.folder).map((name) => join(store.folder, name)))
    if (path.startsWith(`${trashOf(store)}-`)) await removeTree(path, signal);
}
