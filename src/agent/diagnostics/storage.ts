import { join } from "node:path";
import { measureTree } from "../../host/storage/disk-usage.ts";
import { maxBytesIn } from "../../host/storage/storage.ts";
import {
  EXPIRING,
  isGone,
  listStoreFolders,
  type Measured,
  measureStore,
  readStore,
  totalOf,
} from "../../host/storage/stores.ts";
import { GONE_DAYS, UNUSED_DAYS } from "../../host/storage/sweep.ts";
import { oneLine } from "../../i18n/format.ts";
import { compose, type Phrase } from "../../i18n/phrase.ts";
import { formatBytes, storage as phrases } from "../../i18n/storage.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Finding } from "./endpoint.ts";

const MAX_PROJECTS_LISTED = 5;

/** What Reins stores for all workspaces, and which of them take the most. */
export async function describeStorage({ reinsHome, config }: Settings): Promise<Finding> {
  const { signal } = new AbortController();
  const measured: Measured[] = [];
  let conversationBytes = 0;
  for (const store of listStoreFolders(reinsHome).map(readStore)) {
    measured.push({ store, sizes: await measureStore(store, signal) });
    conversationBytes += await measureTree(join(store.folder, "conversations"), signal);
  }
  const maxBytes = maxBytesIn(config);
  const isOverLimit = totalOf(measured, EXPIRING) > maxBytes;
  const lines = [
    phrases.heading(measured.length, reinsHome),
    phrases.conversations(formatBytes(conversationBytes)),
    phrases.expiring(
      formatBytes(totalOf(measured, ["snapshots"])),
      formatBytes(totalOf(measured, ["caches", "rehearsals"])),
      formatBytes(totalOf(measured, ["outputs"])),
      formatBytes(maxBytes),
    ),
    isOverLimit ? phrases.overLimit : phrases.expiry(UNUSED_DAYS, GONE_DAYS),
    ...listLargest(measured),
  ];
  return {
    level: isOverLimit ? "warning" : "ok",
    phrase: compose((language) => lines.map((line) => line[language]).join("\n")),
  };
}

function listLargest(measured: Measured[]): Phrase[] {
  return measured
    .map((each) => ({ store: each.store, bytes: totalOf([each], EXPIRING) }))
    .filter(({ bytes }) => bytes > 0)
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, MAX_PROJECTS_LISTED)
    .map(({ store, bytes }) =>
      phrases.project(formatBytes(bytes).padStart(9), oneLine(store.workspace ?? store.folder), isGone(store)),
    );
}
