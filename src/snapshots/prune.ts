import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder } from "../system/files/files.ts";
import { namesIn, statsAt } from "../system/files/paths.ts";
import type { YieldToEventLoop } from "../util/yielding.ts";
import { type Change, hashIn } from "./change.ts";
import { LAST_LISTING, readListing } from "./listing.ts";
import type { SnapshotStore } from "./store.ts";

const DAY_MS = 86_400_000;
const KEPT_MS = 30 * DAY_MS;
/** Pruning shrinks the store to this fraction of its limit, so that it is not needed again soon. */
const TARGET_SHARE = 3 / 4;
/** Objects younger than this are kept, because another process may not have listed them yet. */
const YOUNG_MS = 10_000;

/** What this process still needs, and pruning must keep. */
export interface InUse {
  hashes: Iterable<string | undefined>;
  /** The records of the running turn. */
  records: ReadonlySet<string>;
  listing: string;
}

const hashesIn = (changes: Partial<Change>[] = []): string[] =>
  changes.flatMap(({ before = "", after = "" }) => [hashIn(before), hashIn(after)]).filter((id) => id !== undefined);

export const isPruningDue = (store: SnapshotStore, now = Date.now()): boolean =>
  !store.objects.isCounted || now - (statsAt(join(store.folder, "pruned"))?.mtimeMs ?? 0) > DAY_MS;

/**
 * Deletes expired records, then the oldest ones until `wanted` more bytes fit, and finally the contents that nothing
 * refers to.
 */
export async function prune(
  store: SnapshotStore,
  inUse: InUse,
  wanted: number,
  yieldToEventLoop: YieldToEventLoop,
  now = Date.now(),
): Promise<void> {
  const { objects, steps } = store;
  const marker = join(store.folder, "pruned");
  makePrivateFolder(store.folder);
  const sizes = await measureObjects(store, yieldToEventLoop);
  const needed = new Set<string | undefined>();
  let bytes = 0;
  const need = (ids: Iterable<string | undefined>): void => {
    for (const id of ids) {
      if (id && !needed.has(id)) bytes += sizes.get(id)?.bytes ?? 0;
      needed.add(id);
    }
  };
  need(inUse.hashes);
  const spared = new Set(inUse.records);
  for (const step of steps.open()) {
    if (now - step.aliveUntil > KEPT_MS) steps.end(step);
    else if (step.kind === "restore") spared.add(step.record);
    else if (step.kind === "write") need(hashesIn(step.changes));
  }
  for await (const ids of listedElsewhere(store, inUse.listing, yieldToEventLoop, now)) need(ids);
  for (const id of spared) need(hashesIn(store.findRecord(id)));

  const dropped = new Set<string>();
  let full = false;
  for (const id of namesIn(store.recordsFolder)
    .map((name) => name.replace(".json", ""))
    .reverse()) {
    await yieldToEventLoop();
    const ids = hashesIn(store.findRecord(id));
    const more = [...new Set(ids)].reduce(
      (sum, each) => sum + (needed.has(each) ? 0 : (sizes.get(each)?.bytes ?? 0)),
      0,
    );
    full ||= wanted > 0 && more > 0 && bytes + more + wanted > objects.capBytes * TARGET_SHARE;
    // A store with no usage count comes from an earlier release. Its records must not expire on the first run.
    const expired = objects.isCounted && now - Number.parseInt(id, 10) > KEPT_MS;
    if (spared.has(id) || !(full || expired)) need(ids);
    else {
      rmSync(store.recordPath(id), { force: true });
      for (const each of ids) dropped.add(each);
    }
  }
  for (const [id, { bytes: size, at }] of sizes) {
    if (needed.has(id)) continue;
    if (dropped.has(id) || now - at > YOUNG_MS) rmSync(objects.pathOf(id), { force: true });
    else bytes += size;
    await yieldToEventLoop();
  }
  store.attributes.prune((id) => objects.sizeOf(id) !== undefined);
  removeOlder(join(store.folder, "scratch"), now - DAY_MS);
  removeOlder(store.unmergedFolder, now - KEPT_MS);
  steps.forgetEnded();
  objects.syncUsage(bytes);
  writeFileSync(marker, "", { mode: 0o600 });
}

function removeOlder(folder: string, time: number): void {
  for (const path of namesIn(folder).map((name) => join(folder, name)))
    if ((statsAt(path)?.mtimeMs ?? time) < time) rmSync(path, { recursive: true, force: true });
}

async function measureObjects(
  { objects }: SnapshotStore,
  yieldToEventLoop: YieldToEventLoop,
): Promise<Map<string, { bytes: number; at: number }>> {
  const sizes = new Map<string, { bytes: number; at: number }>();
  for (const shard of namesIn(objects.folder)) {
    for (const name of namesIn(join(objects.folder, shard))) {
      const path = join(objects.folder, shard, name);
      const stats = statsAt(path);
      if (stats && shard !== "drafts")
        sizes.set(shard + name, { bytes: objects.countedBytes(stats.size), at: stats.ctimeMs });
      else if (stats && Date.now() - stats.ctimeMs > DAY_MS) rmSync(path, { force: true });
      await yieldToEventLoop();
    }
  }
  return sizes;
}

/** Yields the contents that other processes need, whether they are running or were killed. Deletes unused listings. */
async function* listedElsewhere(
  store: SnapshotStore,
  own: string,
  yieldToEventLoop: YieldToEventLoop,
  now: number,
): AsyncGenerator<(string | undefined)[]> {
  const commands = store.steps.open().filter((step) => step.kind === "command");
  for (const name of namesIn(store.listingsFolder).filter((each) => each !== own)) {
    const path = join(store.listingsFolder, name);
    const steps = commands.filter(({ listing }) => listing === name);
    const abandoned = steps.length === 0 && now - (statsAt(path)?.mtimeMs ?? now) > DAY_MS;
    // The previous run's listing may refer to contents that are about to be deleted. This run writes a new one.
    if (abandoned || name === LAST_LISTING) rmSync(path, { force: true });
    for (const bytes of [Infinity, ...steps.map(({ listingBytes }) => listingBytes)]) {
      const entries = await readListing(path, yieldToEventLoop, bytes);
      yield [...(entries?.values() ?? [])].map(({ content }) => content);
    }
  }
}
