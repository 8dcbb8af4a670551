import { hash } from "node:crypto";
import { diff3Merge, type MergeRegion } from "node-diff3";
import { linesOf } from "../../system/diff/hunks.ts";
import { isBinary } from "../../util/binary.ts";
import { type Change, fileState, hashIn, modeOf, type State } from "../change.ts";
import type { Disk } from "./view.ts";

const MAX_BYTES = 2 * 2 ** 20;
/** Limits the merge time, which grows with the square of the number of repeated lines. */
const MAX_LINE_PAIRS = 20_000_000;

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
  const [old, base, current] = [oldId, baseId, nowId].map((id) => textLinesOf(read(id, MAX_BYTES)));
  if (!old || !base || !current) return undefined;
  const merged = mergeLines(current, base, old);
  const bytes = merged && Buffer.from(merged.join(""), "latin1");
  return bytes && { state: fileState(mode, hash("sha256", bytes)), bytes };
}

/** Splits a file into lines. Returns undefined for a binary or missing file. */
const textLinesOf = (bytes?: Buffer): string[] | undefined => (bytes && !isBinary(bytes) ? linesOf(bytes) : undefined);

/** The first and last line of a part of a file, counted from 1. */
export type LineRange = [first: number, last: number];

/** Finds the lines of the file's current state that make `revertByMerge` fail. A file that is not text has none. */
export function findConflictLines({ before, after }: Change, now: State, read: Disk["read"]): LineRange[] {
  const [old, base, current] = [before, after, now].map((state) => {
    const id = hashIn(state);
    return id ? textLinesOf(read(id, MAX_BYTES)) : undefined;
  });
  if (!old || !current) return [];
  if (!base) return after === "" ? [toRange(0, current.length, current)] : [];
  return (findRegions(current, base, old) ?? []).flatMap(({ conflict }) =>
    conflict ? [toRange(conflict.aIndex, conflict.a.length, current)] : [],
  );
}

/** An empty part, where lines were removed, is given as the line next to it. */
function toRange(start: number, length: number, lines: string[]): LineRange {
  const first = Math.max(1, Math.min(start + 1, lines.length));
  return [first, Math.max(first, start + length)];
}

function mergeLines(current: string[], base: string[], old: string[]): string[] | undefined {
  const regions = findRegions(current, base, old);
  return regions?.every(({ ok }) => ok) ? regions.flatMap(({ ok }) => ok ?? []) : undefined;
}

function findRegions(current: string[], base: string[], old: string[]): MergeRegion<string>[] | undefined {
  const counts = new Map<string, number>();
  for (const line of base) counts.set(line, (counts.get(line) ?? 0) + 1);
  const pairs = [...current, ...old].reduce((sum, line) => sum + (counts.get(line) ?? 0), 0);
  return pairs > MAX_LINE_PAIRS ? undefined : diff3Merge(current, base, old);
}
