import { readdirSync } from "node:fs";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { compareText } from "../util/text.ts";
import { type Change, hashIn, holdsData, kindOf, type State } from "./change.ts";
import { groupOf, touchesFile } from "./describe.ts";
import { revertByMerge } from "./restore/merge.ts";
import type { Disk } from "./restore/view.ts";

/** The combined effect of several steps on one file. Paths have one character for each byte. */
export interface NetFile {
  path: string;
  /** The old path, if the file was renamed. */
  from?: string;
  before: State;
  after: State;
  /** Someone else changed the same lines, so the diff includes their edit too. */
  mixed?: boolean;
}

export interface Net {
  files: NetFile[];
  /** Returns the content of a file state, or undefined if it has no backup. */
  bytesOf(state: State): Buffer | undefined;
}

/** One file, followed through its renames. */
export interface Track {
  origin: string;
  changes: Change[];
  /** The file's state right after a rename. */
  moved?: State;
}

const dataOf = (state: State): State => (holdsData(state) ? state : "");
const isUnder = (path: string, folder: string): boolean => path.startsWith(`${folder}/`);

/**
 * Combines steps into one change for each file, up to the last step or up to the current state. Edits that others made
 * between the steps are treated as part of the original file.
 */
export function computeNetChanges(changes: Change[], disk: Disk, upTo: "lastStep" | "now"): Net {
  const made = new Map<string, Buffer>();
  const read: Disk["read"] = (id, most) => made.get(id) ?? disk.read(id, most);
  const { tracks, replaced } = followFiles(changes, disk);
  const ends = [...tracks].map(([path, track]) => {
    const last = track.changes.at(-1)?.after ?? track.moved;
    return { path, track, after: dataOf(upTo === "now" || last === undefined ? disk.at(path).state : last) };
  });
  const files = [...ends, ...replaced.map((track) => ({ path: track.origin, track, after: "" }))].map(
    ({ path, track, after }): NetFile => {
      const file: NetFile = { path, from: track.origin, before: after, after };
      for (const change of track.changes.toReversed()) {
        const merged = file.before === dataOf(change.after) ? undefined : revertByMerge(change, file.before, read);
        if (merged?.bytes) made.set(hashIn(merged.state) ?? "", merged.bytes);
        file.mixed ||= !merged && ![change.before, change.after].map(dataOf).includes(file.before);
        file.before = merged?.state ?? dataOf(change.before);
      }
      return file;
    },
  );
  return { files: byPath(files), bytesOf: (state) => bytesOfState(state, read) };
}

/**
 * Returns the content of a path in a given state, or undefined if it has no backup. A link's content is its target, and
 * a missing file is empty.
 */
export function bytesOfState(state: State, read: Disk["read"]): Buffer | undefined {
  if (kindOf(state) === "link") return Buffer.from(state.slice("link ".length), "latin1");
  return holdsData(state) ? read(hashIn(state) ?? "none") : Buffer.alloc(0);
}

/** Follows renames. Returns the files by their current path, and the files that a rename has overwritten. */
export function followFiles(changes: Change[], disk: Disk): { tracks: Map<string, Track>; replaced: Track[] } {
  const tracks = new Map<string, Track>();
  const replaced: Track[] = [];
  const folderMoves: { from: string; path: string }[] = [];
  const originOf = (now: string): string =>
    folderMoves.reduceRight((at, { from, path }) => (isUnder(at, path) ? from + at.slice(path.length) : at), now);
  const trackAt = (path: string): Track => tracks.get(path) ?? { origin: originOf(path), changes: [] };
  const move = (from: string, to: string, moved?: State): void => {
    const old = tracks.get(to);
    if (old) replaced.push(old);
    tracks.set(to, { moved, ...trackAt(from) });
    tracks.delete(from);
  };
  for (const change of changes.filter((each) => groupOf(each) === undefined && !each.output)) {
    const { path, from, after } = change;
    if (from === undefined) {
      if (!touchesFile(change)) continue;
      const track = trackAt(path);
      track.changes.push(change);
      tracks.set(path, track);
    } else if (kindOf(after) === "folder") {
      for (const inner of [...tracks.keys()]) if (isUnder(inner, from)) move(inner, path + inner.slice(from.length));
      folderMoves.push({ from, path });
    } else move(from, path, after);
  }
  // A record lists a renamed folder but not its contents, so those are read from the disk.
  const carried = folderMoves.flatMap(({ path }) => filesIn(path, disk));
  for (const path of carried) if (originOf(path) !== path) tracks.set(path, trackAt(path));
  return { tracks, replaced };
}

function filesIn(folder: string, disk: Disk): string[] {
  const options = { encoding: "latin1", withFileTypes: true } as const;
  const entries = tolerate(UNREACHABLE, () => readdirSync(disk.placeOf(folder), options)) ?? [];
  return entries
    .filter(({ name }) => name !== ".git")
    .flatMap((entry) => (entry.isDirectory() ? filesIn(`${folder}/${entry.name}`, disk) : `${folder}/${entry.name}`));
}

/**
 * Returns one entry for each path. A rename is kept as a rename only if no other file was, or is now, at either path.
 */
function byPath(files: NetFile[]): NetFile[] {
  const was = new Map(files.filter(({ before }) => before).map((file) => [file.from ?? file.path, file]));
  const is = new Map(files.filter(({ after }) => after).map((file) => [file.path, file]));
  const renames = files.filter(
    ({ from = "", path, before, after }) => before && after && !is.has(from) && !was.has(path),
  );
  for (const { from = "", path } of renames) {
    was.delete(from);
    is.delete(path);
  }
  const rest = [...new Set([...was.keys(), ...is.keys()])].map((path) => ({
    path,
    before: was.get(path)?.before ?? "",
    after: is.get(path)?.after ?? "",
    mixed: (is.get(path) ?? was.get(path))?.mixed,
  }));
  return [...renames, ...rest.filter(({ before, after }) => before !== after)].sort((a, b) =>
    compareText(a.path, b.path),
  );
}
