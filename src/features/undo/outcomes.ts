import type { Folder } from "../../session/folders.ts";
import type { RecordedStep } from "../../snapshots/change.ts";
import { type Change, readable, type State, sizeIn } from "../../snapshots/change.ts";
import { explainNoCopy } from "../../snapshots/coverage.ts";
import { mainFileOf } from "../../snapshots/databases.ts";
import { describeNetPaths, groupOf } from "../../snapshots/describe.ts";
import { summarizeGit } from "../../snapshots/git/ref-summary.ts";
import type { Plan } from "../../snapshots/restore/plan.ts";
import { type Restored, Restorer } from "../../snapshots/restore/restorer.ts";
import { findEarlierVersion, hasOnlyGrown } from "../../snapshots/restore/versions.ts";
import type { LeftFile, UndoReport } from "./report.ts";

/**
 * What an undo or a redo has done, or would do, in one folder. There is no plan if it was resumed after Reins was
 * killed.
 */
export interface Outcome {
  folder: Folder;
  done: Restored;
  steps?: RecordedStep[];
  plan?: Plan;
  saved?: SavedVersions;
}

/** The paths where file versions were saved for the user. */
interface SavedVersions {
  /** Maps each path that was not restored to the file where its other version was saved. */
  left: Map<string, string | undefined>;
  /** Where each overwritten version was saved, in the order of the plan's `overwritten` list. */
  overwritten: (string | undefined)[];
}

type Planned = Required<Pick<Outcome, "folder" | "steps" | "plan">>;

export const restorerOf = ({ workspace, store }: Folder): Restorer => new Restorer(workspace, store);

const shown = (path: string, { prefix = "" }: Folder): string => prefix + readable(path);

/**
 * Saves to disk the file versions that would otherwise be lost, because neither the workspace nor a redo will have
 * them.
 */
export function saveVersions(way: UndoReport["way"], planned: Planned): SavedVersions {
  const { folder, plan } = planned;
  const left = way === "redo" ? [...plan.unmerged] : [...plan.replaced, ...listEarlierVersions(planned)];
  const overwritten = plan.overwritten.map(({ path, after }): [string, State] => [path, after]);
  const files = restorerOf(folder).saveVersions([...left, ...overwritten]);
  return { left: new Map(left.map(([path], i) => [path, files[i]])), overwritten: files.slice(left.length) };
}

/**
 * Lists the earlier versions of files that cannot be merged: files that a program has open, and databases that changed
 * later.
 */
function listEarlierVersions({ plan, steps }: Planned): [string, State][] {
  const versions = plan.left.flatMap(({ path, why }) => {
    const isWanted = why === "stillOpen" || (why === "changedSince" && plan.databases.has(path));
    return isWanted ? findEarlierVersion(path, steps) : [];
  });
  const isGone = ({ path, before }: Change): boolean =>
    plan.databases.has(mainFileOf(path)) || !hasOnlyGrown(path, before, plan.disk);
  return versions.filter(isGone).map(({ path, before }) => [path, before]);
}

export function describeOutcomes(outcomes: Outcome[]): Pick<UndoReport, "files" | "left" | "overwritten" | "orphaned"> {
  return {
    files: outcomes.flatMap(describeFiles),
    left: outcomes.flatMap(describeLeft),
    overwritten: outcomes.flatMap(({ folder, plan, saved }) =>
      (plan?.overwritten ?? []).map(({ path }, i) => ({ path: shown(path, folder), savedAs: saved?.overwritten[i] })),
    ),
    orphaned: outcomes.flatMap(({ folder, plan }) => (plan?.orphaned ?? []).map((path) => shown(path, folder))),
  };
}

function describeFiles({ folder, done, plan, steps }: Outcome): UndoReport["files"] {
  const ofCommands = steps?.flatMap((step) => (step.byCommand ? step.changes : [])) ?? [];
  const byCommand = new Set(ofCommands.flatMap((change) => [change.path, change.from, groupOf(change), change.output]));
  const gitFolders = new Set(done.changes.flatMap(({ git }) => git ?? []));
  const effects = new Map(
    [...gitFolders].map((git) => {
      const changes = done.changes.filter((change) => change.git === git);
      return [shown(`${git}/`, folder), summarizeGit(changes, folder.workspace)];
    }),
  );
  return describeNetPaths(done.changes, folder.prefix).map(({ file, old, names }) => ({
    ...file,
    pathNow: old === undefined ? file.path : shown(old, folder),
    merged: names.some((name) => plan?.merged.has(name)),
    byCommand: names.some((name) => byCommand.has(name)),
    git: file.change === "changed" ? effects.get(file.path) : undefined,
  }));
}

function describeLeft({ folder, done, steps = [], saved }: Outcome): LeftFile[] {
  const uncopied = steps.flatMap(({ changes }) => changes.filter(({ before }) => sizeIn(before) > 0));
  const sizes = new Map(uncopied.map(({ path, before }) => [path, sizeIn(before)]));
  return done.left.map((left) => ({
    ...left,
    path: shown(left.path, folder),
    savedAs: saved?.left.get(left.path),
    noCopyBecause:
      left.why === "noCopy" ? explainNoCopy(sizes.get(left.path) ?? 0, undefined, folder.store) : undefined,
  }));
}
