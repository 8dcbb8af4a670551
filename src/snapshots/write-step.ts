import { dirname } from "node:path";
import { toRaw } from "../system/files/ignores.ts";
import { wayTo } from "../util/paths.ts";
import type { Change } from "./change.ts";
import type { StepId } from "./step-files.ts";
import { type SnapshotStore, statsAt } from "./store.ts";

/** The bytes that the store needs for the files' old and new content. */
export const estimateRoom = (files: string[]): number =>
  2 * files.reduce((sum, path) => sum + (statsAt(path)?.size ?? 0), 0);

/** Returns a text that changes when one of the files does. */
export const stampFiles = (files: string[]): string =>
  files.map((path) => `${statsAt(path)?.ctimeMs} ${statsAt(path)?.size}`).join();

/**
 * Copies the files that a file tool is about to write, and notes which folders it will create for them. Returns the
 * function that lists the changes afterwards.
 */
export function beginWrite(step: StepId, files: string[], workspace: string, store: SnapshotStore): () => Change[] {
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
  store.steps.begin(step, { kind: "write", changes: intended });
  return () =>
    intended
      .map((each, i) => ({ ...each, after: store.capture(paths[i] ?? "") }))
      .filter(({ before, after }) => before !== after);
}
