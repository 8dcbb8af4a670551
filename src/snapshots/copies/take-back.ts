import { resolve } from "node:path";
import type { Left } from "../../core/events/changes.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { isInside } from "../../util/paths.ts";
import { type Change, hashIn, type RecordedStep, readable } from "../change.ts";
import { Applier } from "../restore/apply.ts";
import { planRestore } from "../restore/plan.ts";
import { Disk } from "../restore/view.ts";
import type { SnapshotStore } from "../store.ts";

/** Steps that were recorded in the original, oldest first, and the store that holds their contents. */
export interface Past {
  steps: RecordedStep[];
  store: SnapshotStore;
}

export interface TakenBack {
  /** The changes that the revert made. Reverting them returns the copy to its previous state. */
  step: RecordedStep;
  /** The paths that could not be restored. */
  left: Left[];
}

/**
 * Reverts steps in a workspace copy. Git's own folder stays as it is, because a record may name one outside the copy.
 */
export function takeBackIn(workspace: string, top: string, { steps, store }: Past): TakenBack {
  const isInCopy = (path: string): boolean => !path.startsWith("../") || isInside(resolve(workspace, path), top);
  const applies = ({ git, ref, path, from = path }: Change): boolean =>
    git === undefined && ref === undefined && isInCopy(path) && isInCopy(from);
  // Any file in the copy may be removed safely, because the original still has it.
  const own = steps.map(({ changes }) => ({ byCommand: false, changes: changes.filter(applies) }));
  const root = toRaw(workspace);
  const disk = new Disk(root, store).expect(own.flatMap(({ changes }) => changes));
  const plan = planRestore(disk, own);
  for (const bytes of plan.made.values()) store.objects.put(bytes);
  for (const { before, after } of plan.changes)
    for (const id of [before, after].flatMap((state) => hashIn(state) ?? [])) {
      const source = disk.sources.get(id);
      if (source !== undefined && !store.objects.isIntact(id)) store.objects.putFileSync(disk.placeOf(source));
    }
  const applied = new Applier(root, store, false).apply(plan.changes, 0, () => {});
  const left = [...plan.left, ...applied.left].map((each) => ({ ...each, path: readable(each.path) }));
  return { step: { changes: applied.changes, byCommand: false }, left };
}
