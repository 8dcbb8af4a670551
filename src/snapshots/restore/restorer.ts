import { constants, copyFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tolerate } from "../../system/errors.ts";
import { makePrivateFolder } from "../../system/files/files.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { UserError } from "../../util/phrase.ts";
import type { RecordedStep } from "../change.ts";
import { hashIn, readable, type State } from "../change.ts";
import type { Intent, OpenStep, StepId } from "../step-files.ts";
import type { SnapshotStore } from "../store.ts";
import { texts } from "../texts.ts";
import { type Applied, Applier } from "./apply.ts";
import { type Plan, planRestore } from "./plan.ts";
import { Disk } from "./view.ts";

type RestoreIntent = Extract<Intent, { kind: "restore" }>;

export interface Restored extends Applied {
  /** The id of the record that stores `changes`, which is needed to reverse the restore. */
  record?: string;
}

/** Reverts recorded changes. If Reins is killed at any moment, the next run can finish the work. */
export class Restorer {
  readonly #root: string;

  constructor(
    workspace: string,
    private readonly store: SnapshotStore,
  ) {
    this.#root = toRaw(workspace);
  }

  plan(steps: RecordedStep[], keep?: ReadonlySet<string>): Plan {
    this.store.objects.syncUsage();
    return planRestore(new Disk(this.#root, this.store).expect(steps.flatMap(({ changes }) => changes)), steps, keep);
  }

  /**
   * Saves the restore plan to disk, and returns the function that applies it. If Reins is killed, the next run logs
   * `event`. The caller must end the step after logging its own event.
   */
  begin(plan: Plan, id: StepId, event: RestoreIntent["event"], parts?: number): () => Restored {
    if (plan.changes.length === 0) return () => ({ changes: [], left: plan.left });
    this.#keepContents(plan);
    const intent: RestoreIntent = {
      kind: "restore",
      record: this.store.saveRecord(plan.changes),
      runsDone: 0,
      left: plan.left,
      event,
      parts,
    };
    this.store.steps.begin(id, intent);
    return () => this.#carryOut(id, intent, false);
  }

  /**
   * Saves file versions that would otherwise be unreachable, and returns the saved file of each version that has a
   * backup. Several versions of one path are numbered.
   */
  saveVersions(versions: [path: string, state: State][]): (string | undefined)[] {
    const { objects, unmergedFolder } = this.store;
    const folder = join(unmergedFolder, String(Date.now()));
    const counts = new Map<string, number>();
    return versions.map(([path, state]) => {
      const source = objects.findPath(hashIn(state));
      if (!source) return undefined;
      const count = (counts.get(path) ?? 0) + 1;
      counts.set(path, count);
      const file = join(folder, readable(path) + (count > 1 ? `.${count}` : ""));
      // Saving can fail, for example if one version has a file where another version has a folder.
      return tolerate(["EEXIST", "ENOTDIR", "EISDIR", "ENOSPC"], () => {
        makePrivateFolder(dirname(file));
        copyFileSync(source, file, constants.COPYFILE_FICLONE);
        return file;
      });
    });
  }

  resume(step: Extract<OpenStep, { kind: "restore" }>): Restored {
    const { conversation, seq, record, runsDone, left, event, parts } = step;
    for (const { after, from } of this.store.record(record)) {
      const id = from === undefined && hashIn(after);
      if (id) this.store.objects.verify(id);
    }
    return this.#carryOut({ conversation, seq }, { kind: "restore", record, runsDone, left, event, parts }, true);
  }

  #carryOut(id: StepId, intent: RestoreIntent, resumed: boolean): Restored {
    const { store } = this;
    const wanted = store.record(intent.record);
    const onRun = (runsDone: number): void => store.steps.begin(id, { ...intent, runsDone });
    const { changes, left } = new Applier(this.#root, store, resumed).apply(wanted, intent.runsDone, onRun);
    const record = changes.length === wanted.length ? intent.record : store.saveRecord(changes);
    store.steps.announce({ ...id, record, exact: true });
    return { changes, left: [...intent.left, ...left], record };
  }

  /** Stores the current contents before anything is changed, so that every undo can be redone. */
  #keepContents({ changes, disk, made }: Plan): void {
    const { objects } = this.store;
    for (const bytes of made.values()) objects.put(bytes);
    const states = changes.filter(({ from }) => from === undefined).flatMap(({ before, after }) => [before, after]);
    for (const id of new Set(states.flatMap((state) => hashIn(state) ?? []))) {
      const source = disk.sources.get(id);
      if (source === undefined || objects.isIntact(id)) continue;
      if (objects.putFileSync(disk.placeOf(source)) !== id) throw new UserError(texts.changedMeanwhile);
    }
    objects.syncUsage();
  }
}
