import { setImmediate } from "node:timers/promises";
import {
  deleteExpired,
  EXPIRING,
  type Expiring,
  expire,
  IRREPLACEABLE,
  isGone,
  listStoreFolders,
  type Measured,
  measureStore,
  REPLACEABLE,
  readStore,
  type Store,
  totalOf,
} from "./stores.ts";

const DAY_MS = 86_400_000;
export const UNUSED_DAYS = 30;
/**
 * How long the snapshots, caches and outputs of a deleted workspace are kept. It is long enough to undo the deletion,
 * or to reconnect the disk.
 */
export const GONE_DAYS = 7;

/**
 * Expires the snapshots, caches and outputs of deleted or unused projects, and then those of the least recently used
 * projects until the rest fits in `maxBytes`. Returns whether it fits. Data in use is never expired.
 */
export async function sweep(reinsHome: string, maxBytes: number, signal: AbortSignal): Promise<boolean> {
  const stores: Store[] = [];
  for (const folder of listStoreFolders(reinsHome)) {
    const store = readStore(folder);
    if (isStale(store)) expire(store, EXPIRING);
    stores.push(store);
    await setImmediate();
  }
  for (const store of stores) await deleteExpired(store, signal);

  const measured: Measured[] = [];
  for (const store of stores.sort((a, b) => a.usedAt - b.usedAt))
    measured.push({ store, sizes: await measureStore(store, signal) });
  expireOldest(measured, REPLACEABLE, totalOf(measured, EXPIRING) - maxBytes);
  // Irreplaceable data is not expired to make room for a cache in use, because that cache can be removed later.
  expireOldest(measured, IRREPLACEABLE, totalOf(measured, IRREPLACEABLE) - maxBytes);
  for (const store of stores) await deleteExpired(store, signal);
  return totalOf(measured, EXPIRING) <= maxBytes;
}

function expireOldest(oldestFirst: Measured[], parts: readonly Expiring[], excessBytes: number): void {
  let freedBytes = 0;
  for (const each of oldestFirst) {
    if (freedBytes >= excessBytes) return;
    if (!expire(each.store, parts)) continue;
    freedBytes += totalOf([each], parts);
    for (const part of parts) each.sizes[part] = 0;
  }
}

function isStale(store: Store): boolean {
  const idleDays = (Date.now() - store.usedAt) / DAY_MS;
  return idleDays > UNUSED_DAYS || (idleDays > GONE_DAYS && isGone(store));
}
