import { join } from "node:path";
import { maxBytesIn } from "../../session/storage/storage.ts";
import {
  EXPIRING,
  isGone,
  listStoreFolders,
  type Measured,
  measureStore,
  readStore,
  totalOf,
} from "../../session/storage/stores.ts";
import { GONE_DAYS, UNUSED_DAYS } from "../../session/storage/sweep.ts";
import type { Settings } from "../../settings/settings.ts";
import { measureTree } from "../../system/files/trees.ts";
import { formatBytes, oneLine } from "../../util/format.ts";
import { compose, type Phrase } from "../../util/phrase.ts";
import type { Finding } from "./finding.ts";
import { texts } from "./texts.ts";

const MAX_PROJECTS_LISTED = 5;

/** Reports the disk space that Reins uses, and which workspaces use the most. */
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
    texts.storageHeading(measured.length, reinsHome),
    texts.conversations(formatBytes(conversationBytes)),
    texts.expiring(
      formatBytes(totalOf(measured, ["snapshots"])),
      formatBytes(totalOf(measured, ["caches", "rehearsals"])),
      formatBytes(totalOf(measured, ["outputs"])),
      formatBytes(maxBytes),
    ),
    isOverLimit ? texts.overLimit : texts.expiry(UNUSED_DAYS, GONE_DAYS),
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
      texts.project(formatBytes(bytes).padStart(9), oneLine(store.workspace ?? store.folder), isGone(store)),
    );
}
