import { type Change, nearestIn, parentOf } from "./change.ts";
import type { StepId } from "./step-files.ts";
import type { SnapshotStore } from "./store.ts";
import type { Tree } from "./tree.ts";

/** A file's timestamp may be behind the system clock by this much. */
const TICK_MS = 20;

/** When a path last changed. For a deleted path, the time of its parent folder is the upper bound. */
export function changedAt(tree: Tree, path: string): number {
  return tree.entryAt(path)?.ctimeMs ?? (path ? changedAt(tree, parentOf(path)) : Infinity);
}

/** The changes that other steps recorded in the workspace while one command ran. */
export class OtherWriters {
  /** Changes that are known to come from other steps. */
  readonly #exact = new Map<string, Change[]>();
  /** Paths that either of two commands may have changed. */
  readonly #shared = new Set<string>();
  /** Folders that either of two commands may have changed, including everything below them. */
  readonly #sharedFolders = new Set<string>();
  /** Any change after this time may come from another command that is still running. */
  #sharedSince = Infinity;

  /**
   * `mark` is the position in the list of steps from before the command's first scan. Changes by steps of the same
   * conversation are always attributed exactly.
   */
  constructor(
    store: SnapshotStore,
    private readonly tree: Tree,
    own: StepId & { startedAt: number; mark: number },
  ) {
    // Read open steps before ended ones, so that a step that ends in between is seen twice and not missed.
    const open = store.steps
      .open()
      .filter((step) => step.conversation !== own.conversation && step.aliveUntil > own.startedAt);
    for (const step of open) {
      if (step.kind === "command") this.#sharedSince = Math.min(this.#sharedSince, step.startedAt - TICK_MS);
      else this.#share(step.kind === "write" ? step.changes : (store.findRecord(step.record) ?? []));
    }
    for (const { conversation, seq, record, exact } of store.steps.endedSince(own.mark)) {
      if (conversation === own.conversation && seq <= own.seq) continue;
      const changes = store.findRecord(record) ?? [];
      const certain = exact || conversation === own.conversation;
      this.#share(changes.filter(({ from }) => !certain || from !== undefined));
      for (const change of certain ? changes : [])
        if (change.from === undefined) this.#exact.set(change.path, [...(this.#exact.get(change.path) ?? []), change]);
    }
  }

  mayHaveChanged(path: string): boolean {
    if (this.#shared.has(path) || nearestIn(this.#sharedFolders, path) !== undefined) return true;
    return this.#sharedSince < Infinity && changedAt(this.tree, path) >= this.#sharedSince;
  }

  /** Returns what remains of a change after removing the parts that other steps are known to have made. */
  subtract(change: Change): Change[] {
    const theirs = (change.from === undefined && this.#exact.get(change.path)) || [];
    // Skip the changes that the first scan had already seen.
    const since = theirs.slice(theirs.findLastIndex(({ after }) => after === change.before) + 1);
    if (since.length === 0) return [change];
    const starts = [change.before, ...since.map(({ after }) => after)];
    const parts = starts.map((before, i) => ({ ...change, before, after: since[i]?.before ?? change.after }));
    return parts.filter(({ before, after }) => before !== after);
  }

  #share(changes: Pick<Change, "path" | "from">[]): void {
    for (const { path, from } of changes) {
      if (from === undefined) this.#shared.add(path);
      else this.#sharedFolders.add(path).add(from);
    }
  }
}
