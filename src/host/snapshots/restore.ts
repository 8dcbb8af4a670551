import { chmodSync, mkdirSync, rmdirSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname } from "node:path";
import { attempt } from "../files.ts";
import { toRaw } from "../ignores.ts";
import { create, overwrite } from "../write-bytes.ts";
import { type Change, hashIn, onDisk, readable, type SnapshotStore, type State, statsAt } from "./store.ts";

export interface Restoration {
  /** From the state now to the state restored. */
  changes: Change[];
  /** Changed again since, or never kept: left alone. */
  kept: string[];
}

const kindOf = (state: State): string => state.split(" ", 1)[0] ?? "";
const modeOf = (state: State): number => Number.parseInt(state.split(" ")[1] ?? "", 8);

/** Takes recorded changes back. */
export class Restorer {
  readonly #root: string;

  constructor(
    workspace: string,
    private readonly store: SnapshotStore,
  ) {
    this.#root = toRaw(workspace);
  }

  /** Walks each path back through `done`, newest change first, and stops where someone else has had a hand in it. */
  plan(done: Change[]): Restoration {
    const plans = new Map<string, Change>();
    const kept = new Set<string>();
    for (const { path, before, after } of done.toReversed()) {
      const now = plans.get(path)?.before ?? this.#stateOf(path);
      const plan = plans.get(path) ?? { path, before: now, after: now };
      plans.set(path, plan);
      if (kept.has(path) || plan.after === before) continue;
      if (plan.after === after && ![before, after].some((state) => kindOf(state) === "other")) plan.after = before;
      else kept.add(path);
    }
    const changes = [...plans.values()].filter(({ before, after }) => before !== after);
    return { changes: changes.sort((a, b) => (a.path < b.path ? -1 : 1)), kept: [...kept].map(readable) };
  }

  /** Checks every content first, so that a damaged store changes nothing. Returns what was really done. */
  apply({ changes, kept }: Restoration): Restoration {
    for (const id of changes.flatMap(({ after }) => hashIn(after) ?? [])) this.store.content(id);
    const failed = new Set<Change>();
    const tryEach = (list: Change[], work: (change: Change, path: string | Buffer) => void): void => {
      for (const change of list.filter((each) => !failed.has(each))) {
        try {
          work(change, onDisk(`${this.#root}/${change.path}`));
        } catch {
          failed.add(change);
        }
      }
    };
    const deepestFirst = changes.toReversed();
    tryEach(deepestFirst, clear);
    tryEach(changes, (change, path) => this.#put(change, path));
    tryEach(
      deepestFirst,
      ({ after }, path) => ["file", "folder"].includes(kindOf(after)) && chmodSync(path, modeOf(after)),
    );
    // A new folder that now holds the user's own or ignored files simply stays.
    const worthNaming = [...failed].filter(({ before, after }) => kindOf(before) !== "folder" || after !== "");
    return {
      changes: changes.filter((change) => !failed.has(change)),
      kept: [...kept, ...worthNaming.map(({ path }) => readable(path))],
    };
  }

  #put({ path: relative, before, after }: Change, path: string | Buffer): void {
    if (!after) return;
    if (this.#isBehindNonFolder(relative)) throw new Error("not a folder");
    const folder = onDisk(dirname(`${this.#root}/${relative}`));
    const id = hashIn(after);
    if (id && hashIn(before)) {
      attempt(() => chmodSync(path, modeOf(before) | 0o600));
      overwrite(path, this.store.content(id));
    } else if (id) create(path, folder, this.store.content(id));
    else {
      mkdirSync(kindOf(after) === "folder" ? path : folder, { recursive: true });
      if (kindOf(after) === "link") symlinkSync(onDisk(after.slice("link ".length)), path);
    }
  }

  #stateOf(path: string): State {
    return this.#isBehindNonFolder(path) ? "" : this.store.capture(onDisk(`${this.#root}/${path}`));
  }

  /** A folder that has become a link could lead out of the workspace. */
  #isBehindNonFolder(path: string): boolean {
    const parent = dirname(path);
    return (
      parent !== "." &&
      (statsAt(onDisk(`${this.#root}/${parent}`))?.isDirectory() === false || this.#isBehindNonFolder(parent))
    );
  }
}

/** Removes what cannot be changed in place. */
function clear({ before, after }: Change, path: string | Buffer): void {
  if (!before || (kindOf(before) === kindOf(after) && kindOf(before) !== "link")) return;
  if (kindOf(before) === "folder") rmdirSync(path);
  else unlinkSync(path);
}
