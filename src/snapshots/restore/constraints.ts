import type { LeftBecause } from "../../core/events/changes.ts";
import type { Change, RecordedStep } from "../change.ts";
import { findDatabases, isSharedMemory, mainFileOf } from "../databases.ts";
import { OpenFiles } from "./open-files.ts";
import { findEarlierVersion, hasOnlyGrown, overwrittenKeyOf } from "./versions.ts";
import type { Disk } from "./view.ts";

const VIM_SWAP_FILE = /\.sw[a-p]$/;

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
  /**
   * Whether the change to an open file can be put down to the program that has it open, as with a log. Any other open
   * file, such as a database, may have been changed by a script that did not name it.
   */
  isProgramsOwn(path: string): boolean;
  /** Whether the file still begins with all that it held before the steps. */
  isLog(path: string): boolean;
}

export function createConstraints(
  steps: RecordedStep[],
  disk: Disk,
  { frozen, keep, overwritten }: Pick<Constraints, "frozen" | "keep"> & { overwritten: Change[] },
): Constraints {
  const databases = findDatabases(steps.flatMap(({ changes }) => changes));
  const touched = findTouched(steps);
  const isLog = (path: string): boolean =>
    !databases.has(path) && hasOnlyGrown(path, findEarlierVersion(path, steps)[0]?.before, disk);
  const newest = new Map(overwritten.toReversed().map((change) => [change.path, change]));
  const keptVersions = new Set([...newest.values()].filter(({ path }) => keep.has(overwrittenKeyOf(path))));
  return {
    frozen,
    losses: new Map(),
    keep,
    keptVersions,
    openFiles: new OpenFiles(),
    databases,
    frozenDatabases: new Map(),
    isLog,
    isProgramsOwn: (path) => !touched.has(path) && (VIM_SWAP_FILE.test(path) || isLog(path)),
  };
}

/** Finds the files that the steps certainly changed themselves, whichever program has them open. */
function findTouched(steps: RecordedStep[]): Set<string> {
  const paths = steps.flatMap(({ changes, byCommand }) =>
    changes.flatMap(({ path, before, after, named, doubt }) => {
      const cameOrWent = !(before && after) && path === mainFileOf(path);
      return !doubt && !isSharedMemory(path) && (!byCommand || named || cameOrWent) ? mainFileOf(path) : [];
    }),
  );
  return new Set(paths);
}
