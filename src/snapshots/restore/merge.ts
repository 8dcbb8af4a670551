import { hash } from "node:crypto";
import { linesOf } from "../../system/diff/hunks.ts";
import { type LineRange, MAX_MERGED_BYTES, merge } from "../../system/diff/transplant.ts";
import { isBinary } from "../../util/binary.ts";
import { type Change, fileState, hashIn, modeOf, type State } from "../change.ts";
import type { Disk } from "./view.ts";

/** Reverts one change in the file's current state by a three-way merge. Returns undefined on a conflict. */
export function revertByMerge(
  { before, after }: Change,
  now: State,
  read: Disk["read"],
): { state: State; bytes?: Buffer } | undefined {
  const [oldId, baseId, nowId] = [before, after, now].map(hashIn);
  if (!oldId || !baseId || !nowId) return undefined;
  const mode = modeOf(modeOf(now) === modeOf(after) ? before : now);
  if (nowId === baseId || nowId === oldId) return { state: fileState(mode, oldId) };
  if (oldId === baseId) return { state: fileState(mode, nowId) };
  const [old, base, current] = [before, after, now].map((state) => readText(state, read));
  const bytes = old && base && current && merge(base, old, current).bytes;
  return bytes && { state: fileState(mode, hash("sha256", bytes)), bytes };
}

/** Finds the lines of the file's current state that make `revertByMerge` fail. A file that is not text has none. */
export function findConflictLines({ before, after }: Change, now: State, read: Disk["read"]): LineRange[] {
  const [old, base, current] = [before, after, now].map((state) => readText(state, read));
  if (!old || !current) return [];
  if (base) return merge(base, old, current).conflicts;
  return after === "" ? [[1, Math.max(1, linesOf(current).length)]] : [];
}

function readText(state: State, read: Disk["read"]): Buffer | undefined {
  const id = hashIn(state);
  const bytes = id ? read(id, MAX_MERGED_BYTES) : undefined;
  return bytes && !isBinary(bytes) ? bytes : undefined;
}
