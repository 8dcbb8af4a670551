import { type Change, nearestIn, parentOf } from "./change.ts";
import type { StepId } from "./step-files.ts";
import type { SnapshotStore } from "./store.ts";
import type { Tree } from "./tree.ts";

/** A file's time may lag the clock by this much. */
const TICK_MS = 20;

/** When a path last changed. For one that is gone, that is at the latest when its folder did. */
function changedAt(tree: Tree, path: string): number {
  return tree.entryAt(path)?.ctimeMs ?? (path ? changedAt(tree, parentOf(path)) : Infinity);
}

/** What other steps did to the workspace while one command ran, as far as they have written it down. */
export class OtherWriters {
  /** Changes that are known to be theirs. */
  readonly #exact = new Map<string, Change[]>();
  /** Paths that either of two commands may have changed. */
  readonly #shared = new Set<string>();
  /** The same, with all that lies below. */
  readonly #sharedFolders = new Set<string>();
  /** From here on, any change may be that of a command which still runs. */
  #sharedSince = Infinity;

  /** `mark` is from before the command's first scan. Steps of its own conversation are known to be apart from it. */
  constructor(
    store: SnapshotStore,
    private readonly tree: Tree,
    own: StepId & { startedAt: number; mark: number },
  ) {
    // In this order, a step that ends meanwhile is seen twice rather than never.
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

  /** What is left of a change once the parts that are known to be theirs are taken out. */
  subtract(change: Change): Change[] {
    const theirs = (change.from === undefined && this.#exact.get(change.path)) || [];
    // Those that the first scan already saw are no part of it.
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
