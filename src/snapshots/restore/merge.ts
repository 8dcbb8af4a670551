import { hash } from "node:crypto";
import { diff3Merge } from "node-diff3";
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

function mergeLines(current: string[], base: string[], old: string[]): string[] | undefined {
  const counts = new Map<string, number>();
  for (const line of base) counts.set(line, (counts.get(line) ?? 0) + 1);
  const pairs = [...current, ...old].reduce((sum, line) => sum + (counts.get(line) ?? 0), 0);
  if (pairs > MAX_LINE_PAIRS) return undefined;
  const regions = diff3Merge(current, base, old);
  return regions.every(({ ok }) => ok) ? regions.flatMap(({ ok }) => ok ?? []) : undefined;
}
