import type { LeftBecause } from "../../core/events/changes.ts";
import type { Change, RecordedStep } from "../change.ts";
import { innerCacheOf } from "../folders.ts";
import { createConstraints } from "./constraints.ts";
import { chooseGitChanges } from "./git-steps.ts";
import { Pass, type PassResult } from "./pass.ts";
import { findOverwritten } from "./versions.ts";
import type { Disk } from "./view.ts";

export interface Plan extends PassResult {
  /** File versions that were written while a command ran, and that a later step overwrote. */
  overwritten: Change[];
  /** The main files of the databases among the changes. */
  databases: ReadonlySet<string>;
}

/** Plans how to revert `steps`, newest first, and which paths cannot be restored. It does not change any file. */
export function planRestore(disk: Disk, recorded: RecordedStep[], keep: ReadonlySet<string> = new Set()): Plan {
  const chosen = chooseGitChanges(
    recorded.map(({ changes }) => changes.map(withInnerCache)),
    disk,
  );
  const steps = recorded.map((step, i) => ({ ...step, changes: chosen.steps[i] ?? [] }));
  const frozen = new Map<string, LeftBecause>(chosen.unreadable.map((folder) => [folder, "gitUnchecked"]));
  const overwritten = findOverwritten(steps, disk);
  const constraints = createConstraints(steps, disk, { frozen, keep, overwritten });
  const size = (): number => frozen.size + constraints.losses.size + constraints.frozenDatabases.size;
  for (;;) {
    const known = size();
    const pass = new Pass(disk, constraints);
    for (const step of steps.toReversed()) pass.takeBack(step);
    if (size() === known) pass.checkGit();
    if (size() !== known) continue;
    const { plan } = pass;
    const isBusy = ({ path }: Change): boolean => plan.left.some((left) => left.path === path && left.why === "inUse");
    return {
      ...plan,
      databases: constraints.databases,
      overwritten: overwritten.filter((change) => !constraints.keptVersions.has(change) && !isBusy(change)),
    };
  }
}

/** Earlier releases recorded a cache inside `node_modules` as part of that folder. */
const withInnerCache = (change: Change): Change =>
  change.tool ? { ...change, tool: innerCacheOf(change.path, change.tool) ?? change.tool } : change;
