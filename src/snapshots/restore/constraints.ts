import type { LeftBecause } from "../../core/events.ts";
import type { Change, RecordedStep } from "../change.ts";
import { findDatabases, isSharedMemory, mainFileOf } from "../databases.ts";
import { OpenFiles } from "./open-files.ts";
import { overwrittenKeyOf } from "./versions.ts";

/** What one planning pass discovers, and the next pass must respect from its start. */
export interface Constraints {
  /** Git folders and generated folders that cannot be restored completely, and so are not restored at all. */
  frozen: Map<string, LeftBecause>;
  /** For each step, the number of bytes that it or a later step destroyed and that cannot be restored. */
  losses: Map<RecordedStep, number>;
  /** The raw paths that the user chose to keep unchanged. A folder's path ends in a slash. */
  keep: ReadonlySet<string>;
  /** The overwritten versions that the user wants back. */
  keptVersions: ReadonlySet<Change>;
  openFiles: OpenFiles;
  /** The main files of databases. Each goes back with its sidecars or not at all. */
  databases: ReadonlySet<string>;
  frozenDatabases: Map<string, LeftBecause>;
  /** The files that a step itself has changed, whoever else has them open. */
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

/** A program that keeps a file open changes its content, and makes and removes a database's sidecars. */
function findTouched(steps: RecordedStep[]): Set<string> {
  const paths = steps.flatMap(({ changes, byCommand }) =>
    changes.flatMap(({ path, before, after, named, doubt }) => {
      const cameOrWent = !(before && after) && path === mainFileOf(path);
      return !doubt && !isSharedMemory(path) && (!byCommand || named || cameOrWent) ? mainFileOf(path) : [];
    }),
  );
  return new Set(paths);
}
