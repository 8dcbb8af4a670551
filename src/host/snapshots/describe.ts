import { isUtf8 } from "node:buffer";
import type { ChangedFile } from "../../core/events.ts";
import { unifiedDiff } from "../diff.ts";
import { attempt } from "../files.ts";
import { type Change, hashIn, readable, type SnapshotStore, type State } from "./store.ts";

const LARGEST_DIFFED_BYTES = 500_000;

const isFile = (state: State): boolean => state !== "" && !state.startsWith("folder");

/** Folders are left out: people think of them as coming and going with their files. */
export const changedFiles = (changes: Change[]): ChangedFile[] =>
  changes
    .filter(({ before, after }) => isFile(before) || isFile(after))
    .map(({ path, before, after }) => ({
      path: readable(path),
      change: !isFile(before) ? "added" : isFile(after) ? "changed" : "removed",
    }));

/** Each path's first state and its last. */
export function netChanges(changes: Change[]): Change[] {
  const net = new Map<string, Change>();
  for (const change of changes)
    net.set(change.path, { ...change, before: net.get(change.path)?.before ?? change.before });
  return [...net.values()].filter(({ before, after }) => before !== after);
}

/** The diffs of the text files among `changes`, as many as fit in `limit` characters. */
export function diffOf(changes: Change[], store: SnapshotStore, limit: number): string {
  const textOf = (state: State): string | undefined => {
    const id = hashIn(state);
    if (!id) return isFile(state) ? undefined : "";
    const bytes = attempt(() => store.content(id));
    return bytes && bytes.length <= LARGEST_DIFFED_BYTES && isUtf8(bytes) && !bytes.includes(0)
      ? bytes.toString()
      : undefined;
  };
  let diffs = "";
  for (const change of changes) {
    const [before, after] = [textOf(change.before), textOf(change.after)];
    const diff = before === undefined || after === undefined ? "" : unifiedDiff(readable(change.path), before, after);
    if (diffs.length + diff.length <= limit) diffs += diff;
  }
  return diffs;
}
