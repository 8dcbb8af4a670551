import { hash } from "node:crypto";
import { dirname } from "node:path";
import { DISK_FULL, tolerate, UNWRITABLE } from "../system/errors.ts";
import { toRaw } from "../system/files/ignores.ts";
import { statsAt } from "../system/files/paths.ts";
import { writeListeners } from "../system/files/write-bytes.ts";
import { wayTo } from "../util/paths.ts";
import { createYielder } from "../util/yielding.ts";
import type { Change } from "./change.ts";
import { isPruningDue, prune } from "./prune.ts";
import type { Intent, WriteStepId } from "./step-files.ts";
import type { SnapshotStore } from "./store.ts";

/** The bytes that the store needs for the files' old and new content. */
export const estimateRoom = (files: string[]): number =>
  2 * files.reduce((sum, path) => sum + (statsAt(path)?.size ?? 0), 0);

/** Prunes a store that only file tools use. Other stores are pruned when their folder is scanned. */
export async function pruneUnscanned(store: SnapshotStore, room: number): Promise<void> {
  store.objects.syncUsage();
  const wanted = store.objects.hasRoom(room) ? 0 : room;
  if (wanted > 0 || isPruningDue(store))
    await prune(store, { hashes: [], records: new Set(), listing: "" }, wanted, createYielder());
}

/**
 * Copies the workspace's files that a file tool is about to write, and notes which folders it will create for them. Returns the
 * function that lists the changes afterwards.
 */
export function beginWrite(
  step: WriteStepId,
  files: string[],
  workspace: string,
  store: SnapshotStore,
): () => Change[] {
  const withNewFolders = (path: string): string[] => {
    const folder = dirname(path);
    return path === workspace || folder === workspace || statsAt(folder) ? [path] : [...withNewFolders(folder), path];
  };
  const paths = [...new Set(files.flatMap(withNewFolders))];
  const intended = paths.map((each) => ({
    path: toRaw(wayTo(each, workspace)),
    before: store.capture(each),
    inPlace: (statsAt(each)?.nlink ?? 0) > 1 || undefined,
  }));
  const written: string[] = [];
  const intent: Intent = { kind: "write", changes: intended, written, otherFolders: step.otherFolders };
  store.steps.begin(step, intent);
  // A write blocks the heartbeat, so after a kill its time cannot show that it was the step's own.
  const noteContent = (path: string, bytes: Buffer): void => {
    if (!files.includes(path)) return;
    written.push(hash("sha256", bytes));
    tolerate([...UNWRITABLE, ...DISK_FULL], () => store.steps.begin(step, intent));
  };
  writeListeners.add(noteContent);
  return () => {
    writeListeners.delete(noteContent);
    return intended
      .map((each, i) => ({ ...each, after: store.capture(paths[i] ?? "") }))
      .filter(({ before, after }) => before !== after);
  };
}
