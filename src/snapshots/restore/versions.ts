import type { RecordedStep } from "../change.ts";
import { type Change, hashIn, holdsData, type State } from "../change.ts";
import { findDatabases, isPlainFileChange, isSharedMemory, mainFileOf, SIDECAR_SUFFIXES } from "../databases.ts";
import { revertByMerge } from "./merge.ts";
import type { Disk } from "./view.ts";

// Finds the file versions that are in the workspace neither before an undo nor after it.

const MAX_COMPARED_BYTES = 2 * 2 ** 20;

/**
 * The name under which the user can choose to keep a file's overwritten version. It uses a character that no path can
 * contain.
 */
export const overwrittenKeyOf = (path: string): string => `${path}\0`;

/**
 * The changes made during a command that a later step overwrote or removed, newest first for each file. The user may
 * have saved them, and redo would not bring them back.
 */
export function findOverwritten(steps: RecordedStep[], disk: Disk): Change[] {
  const databases = findDatabases(steps.flatMap(({ changes }) => changes));
  /** Maps each file's path, as of the current step, to its later versions that are not lost. */
  const later = new Map<string, State[]>();
  const overwritten: Change[] = [];
  for (const { changes, byCommand } of steps.toReversed()) {
    for (const change of changes.toReversed()) {
      const { path, from, after, output } = change;
      if (from !== undefined) moveBack(later, path, from);
      if (!isPlainFileChange(change) || output || databases.has(mainFileOf(path))) continue;
      const versions = later.get(path) ?? [after];
      later.set(path, versions);
      if (!byCommand || !disk.store.objects.sizeOf(hashIn(after) ?? "none")) continue;
      if (versions.some((version) => survivesIn(version, change, disk))) continue;
      overwritten.push(change);
      versions.push(after);
    }
  }
  return overwritten;
}

function moveBack(versions: Map<string, State[]>, to: string, from: string): void {
  for (const [path, states] of [...versions]) {
    if (path !== to && !path.startsWith(`${to}/`)) continue;
    versions.delete(path);
    versions.set(from + path.slice(to.length), states);
  }
}

/** Whether `version` has all the lines that `change` wrote. */
function survivesIn(version: State, change: Change, disk: Disk): boolean {
  const [before, after, id] = [change.before, change.after, version].map(hashIn);
  if (after === id || after === before) return true;
  // Applying a change again does nothing to a file that already has it.
  const applied = revertByMerge({ ...change, before: change.after, after: change.before }, version, disk.read);
  if (applied) return hashIn(applied.state) === id;
  const old = readLines(before, disk);
  const written = readLines(after, disk);
  const found = readLines(id, disk);
  return written.size > 0 && found.size > 0 && [...written].every((line) => old.has(line) || found.has(line));
}

function readLines(id: string | undefined, disk: Disk): Set<string> {
  const bytes = id ? disk.read(id, MAX_COMPARED_BYTES) : undefined;
  return new Set(bytes?.toString("latin1").split("\n"));
}

/** Whether the file still begins with all of an earlier version, as a log does. */
export function hasOnlyGrown(path: string, earlier: State | undefined, disk: Disk): boolean {
  if (earlier === undefined) return false;
  const old = bytesOfFile(earlier, disk);
  return old !== undefined && bytesOfFile(disk.at(path).state, disk)?.subarray(0, old.length).equals(old) === true;
}

const bytesOfFile = (state: State, disk: Disk): Buffer | undefined =>
  state === "" ? Buffer.alloc(0) : disk.read(hashIn(state) ?? "none");

/**
 * A file as it was before the first of `steps` that changed it, with its sidecars if it is a database. The result is
 * empty if any of them has no copy.
 */
export function findEarlierVersion(path: string, steps: RecordedStep[]): Change[] {
  const isDatabase = findDatabases(steps.flatMap(({ changes }) => changes)).has(path);
  const members = isDatabase ? [path, ...SIDECAR_SUFFIXES.map((suffix) => path + suffix)] : [path];
  const isMember = (change: Change): boolean => isPlainFileChange(change) && members.includes(change.path);
  const first = steps.find(({ changes }) => changes.some(isMember))?.changes.filter(isMember) ?? [];
  if (!first.some((change) => change.path === path)) return [];
  const version = members.map((member) => {
    const before = isSharedMemory(member) && isDatabase ? "" : first.find((each) => each.path === member)?.before;
    return { path: member, before: before ?? "", after: "" };
  });
  return version.every(({ before }) => hashIn(before) || !holdsData(before)) ? version : [];
}

/**
 * The state before all these changes to one file, which are listed newest first. A background command's changes are
 * recorded last, whenever they happened, so this prefers a state that no change produced.
 */
export function findFirstState(changes: Change[]): State {
  const produced = new Set(changes.map(({ after }) => after));
  return (changes.findLast(({ before }) => !produced.has(before)) ?? changes.at(-1))?.before ?? "";
}
