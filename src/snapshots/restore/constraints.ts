import type { LeftBecause } from "../../core/events/changes.ts";
import type { Change, RecordedStep } from "../change.ts";
import { findDatabases, isSharedMemory, mainFileOf } from "../databases.ts";
import { OpenFiles } from "./open-files.ts";
import { overwrittenKeyOf } from "./versions.ts";

/** Facts that one pass of undo planning discovers, and that the next pass must respect from its start. */
export interface Constraints {
  /** Git folders and generated folders that cannot be restored completely, and so are not restored at all. */
  frozen: Map<string, LeftBecause>;
  /** For each step, the number of bytes that it or a later step destroyed and that cannot be restored. */
  losses: Map<RecordedStep, number>;
  /** The paths that the user chose to keep unchanged. A folder's path ends in a slash. */
  keep: ReadonlySet<string>;
  /** The overwritten versions that the user wants back. */
  keptVersions: ReadonlySet<Change>;
  openFiles: OpenFiles;
  /** The main files of databases. Each is restored together with its sidecar files, or not at all. */
  databases: ReadonlySet<string>;
  frozenDatabases: Map<string, LeftBecause>;
  /** The files that a step itself changed, even if another program also has them open. */
  touched: ReadonlySet<string>;
}

export function createConstraints(
  steps: RecordedStep[],
  frozen: Constraints["frozen"],
  keep: ReadonlySet<string>,
  overwritten: Change[],
): Constraints {
  const newest = new Map(overwritten.toReversed().map((change) => [change.path, change]));
  const keptVersions = new Set([...newest.values()].filter(({ path }) => keep.has(overwrittenKeyOf(path))));
  return {
    frozen,
    losses: new Map(),
    keep,
    keptVersions,
    openFiles: new OpenFiles(),
    databases: findDatabases(steps.flatMap(({ changes }) => changes)),
    frozenDatabases: new Map(),
    touched: findTouched(steps),
  };
}

/**
 * Finds the files that the steps themselves changed, as opposed to changes by a program that keeps a file or a database
 * open.
 */
function findTouched(steps: RecordedStep[]): Set<string> {
  const paths = steps.flatMap(({ changes, byCommand }) =>
    changes.flatMap(({ path, before, after, named, doubt }) => {
      const cameOrWent = !(before && after) && path === mainFileOf(path);
      return !doubt && !isSharedMemory(path) && (!byCommand || named || cameOrWent) ? mainFileOf(path) : [];
    }),
  );
  return new Set(paths);
}
