import { isUtf8 } from "node:buffer";
import type { ChangedFile } from "../../core/events.ts";
import { unifiedDiff } from "../diff.ts";
import { attempt } from "../files.ts";
import { type Change, hashIn, readable, type SnapshotStore, type State } from "./store.ts";

const LARGEST_DIFFED_BYTES = 500_000;
/** How long the search for short diffs may hold up the screen. */
const PATIENCE_MS = { shared: 300, least: 10 };

const isFile = (state: State): boolean => state !== "" && !state.startsWith("folder");

/** Folders are left out: people think of them as coming and going with their files. */
export const touchesFile = ({ before, after }: Change): boolean => isFile(before) || isFile(after);

function kindOfChange(before: State, after: State): ChangedFile["change"] {
  if (!isFile(before)) return "added";
  return isFile(after) ? "changed" : "removed";
}

export const changedFiles = (changes: Change[]): ChangedFile[] =>
  changes.filter(touchesFile).map(({ path, before, after }) => ({
    path: readable(path),
    change: kindOfChange(before, after),
  }));

/** Joins each path's changes, but not across an edit by someone else, which would then seem to be one of them. */
export function netChanges(changes: Change[]): Change[] {
  const runs = new Map<string, Change[]>();
  for (const change of changes) {
    const earlier = runs.get(change.path) ?? [];
    const before = earlier.at(-1)?.after === change.before ? earlier.pop()?.before : undefined;
    runs.set(change.path, [...earlier, { ...change, before: before ?? change.before }]);
  }
  return [...runs.values()].flat().filter(({ before, after }) => before !== after);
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
  const deadline = performance.now() + PATIENCE_MS.shared;
  let diffs = "";
  for (const change of changes) {
    const before = textOf(change.before);
    const after = textOf(change.after);
    if (before === undefined || after === undefined) continue;
    const patience = Math.max(PATIENCE_MS.least, deadline - performance.now());
    const diff = unifiedDiff(readable(change.path), before, after, patience);
    if (diffs.length + diff.length <= limit) diffs += diff;
  }
  return diffs;
}
