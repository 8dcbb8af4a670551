// Decides which recorded changes are certainly a conversation's own, for the diff, the receipt and a commit.

import { isUsersFile } from "../core/events/changes.ts";
import { type Event, type EventOf, unwrapEvent } from "../core/events.ts";
import type { Change, State } from "../snapshots/change.ts";
import { changedFiles, isAmong, mayBeAfterKill } from "../snapshots/describe.ts";
import { Disk, matches } from "../snapshots/restore/view.ts";
import { toRaw } from "../system/files/ignores.ts";
import type { Folder } from "./folders.ts";

/** Why a recorded change may be someone else's work. */
export type UnclearBecause = "afterKill" | "chosen" | "background" | "otherWriter";

interface AttributedStep {
  step: EventOf<"changes">;
  /** Absent if the step's snapshot no longer exists. */
  changes?: Change[];
}

export interface Authorship {
  steps: AttributedStep[];
  /** The changes that may be someone else's. */
  unclear: Map<Change, UnclearBecause>;
}

/** Reads the changes of one folder's steps. `log` must include the undos that were redone. */
export function readAuthorship(steps: EventOf<"changes">[], folder: Folder, log: Event[]): Authorship {
  const read = steps.map((step) => ({ step, changes: step.record ? folder.store.findRecord(step.record) : [] }));
  const kept = findKeptPaths(log);
  const ofJobs = findFilesOfJobs(read, folder, log);
  const unclear = new Map<Change, UnclearBecause>();
  for (const [i, { step, changes = [] }] of read.entries()) {
    // An overwritten version is kept under its path followed by a NUL.
    const paths = (kept.get(step.seq) ?? []).map((path) => path.replace(/\0$/, ""));
    const chosen = toRawPathsIn(folder, step.byCommand ? paths : []);
    if (chosen.size > 0) addEarlierNames(chosen, read.slice(i + 1));
    for (const change of changes) {
      if (mayBeAfterKill(change)) unclear.set(change, "afterKill");
      else if (isAmong(change, chosen)) unclear.set(change, "chosen");
      else if (change.doubt === "otherWriter") unclear.set(change, "otherWriter");
      else if (step.byCommand && ofJobs.has(change.path)) unclear.set(change, "background");
    }
  }
  return { steps: read, unclear };
}

/** The user chooses a file by its latest name, so this adds the names that it had before the renames in `later`. */
function addEarlierNames(paths: Set<string>, later: AttributedStep[]): void {
  for (const { path, from } of later.flatMap(({ changes = [] }) => changes).reverse()) {
    if (from === undefined) continue;
    for (const name of [...paths]) if (`${name}/`.startsWith(`${path}/`)) paths.add(from + name.slice(path.length));
  }
}

/** Maps the `seq` of each `changes` event to the paths that the user last chose to keep when undoing it. */
export function findKeptPaths(log: Event[]): Map<number, string[]> {
  const kept = new Map<number, string[]>();
  for (const event of log) {
    if (event.type !== "undo" || !event.keep) continue;
    for (const seq of event.keep.steps) kept.set(seq, event.keep.paths);
  }
  return kept;
}

/** Converts paths as they are shown into raw paths within a folder. */
export const toRawPathsIn = ({ prefix = "" }: Folder, shown: string[]): Set<string> =>
  new Set(shown.filter((path) => path.startsWith(prefix)).map((path) => toRaw(path.slice(prefix.length))));

/** The shown paths of the files that have changes with one of these reasons. */
export function listUnclearFiles({ unclear }: Authorship, { prefix = "" }: Folder, ...why: UnclearBecause[]): string[] {
  const changes = [...unclear].flatMap(([change, reason]) => (why.includes(reason) ? change : []));
  return changedFiles(changes, prefix)
    .filter(isUsersFile)
    .map(({ path }) => path);
}

/**
 * Finds the files that a background command may write. Each command that runs meanwhile records a piece of such a file
 * as its own, and the rest is never recorded.
 */
function findFilesOfJobs(steps: AttributedStep[], { workspace, store }: Folder, log: Event[]): Set<string> {
  const all = steps.flatMap(({ changes = [] }) => changes);
  const paths = new Set(all.flatMap(({ path, doubt }) => (doubt === "background" ? path : [])));
  // Nothing watches a job after its turn, so look for files that it began to write and that have changed since.
  const outliving = new Set([...steps.flatMap(({ step }) => (step.background ? step.of : [])), ...listKilledJobs(log)]);
  const begun = new Set(steps.flatMap(({ step, changes = [] }) => (outliving.has(step.of) ? changes : [])));
  const latest = new Map<string, State>();
  for (const change of all) {
    const { path, before, after } = change;
    if (latest.has(path) && latest.get(path) !== before) paths.add(path);
    if (latest.has(path) || begun.has(change)) latest.set(path, after);
  }
  const disk = new Disk(toRaw(workspace), store).expect([...begun]);
  for (const [path, state] of latest) if (!matches(disk.at(path), state)) paths.add(path);
  return paths;
}

/** The decisions that started a job in a turn during which Reins was killed. What those jobs wrote was not recorded. */
function listKilledJobs(log: Event[]): number[] {
  const killed: number[] = [];
  const decisions = new Map<string, number>();
  let started: number[] = [];
  for (const logged of log) {
    const event = unwrapEvent(logged);
    if (event.type === "decision") decisions.set(event.call, event.seq);
    if (event.type === "result" && event.job !== undefined) started.push(decisions.get(event.call) ?? 0);
    if (logged.type !== "ended") continue;
    if (logged.killed) killed.push(...started);
    started = [];
  }
  return killed;
}
