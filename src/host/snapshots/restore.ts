import { chmodSync, mkdirSync, readdirSync, rmdirSync, symlinkSync, unlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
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
    const stateOf = this.#look();
    for (const { path, before, after } of done.toReversed()) {
      const now = plans.get(path)?.before ?? stateOf(path);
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
    // The user may have saved a file while the plan was on show.
    const stateOf = this.#look();
    const overtaken = new Set(changes.filter(({ path, before }) => stateOf(path) !== before));
    const wanted = changes.filter((change) => !overtaken.has(change));
    const failed = this.#carryOut(wanted);
    const leftAt = this.#look();
    // A new folder that now holds the user's own or ignored files simply stays.
    const worthNaming = [...overtaken, ...failed].filter(
      ({ before, after }) => kindOf(before) !== "folder" || after !== "",
    );
    return {
      // What failed halfway is told as it stands, so that redo can still bring back what was there.
      changes: wanted
        .map((change) =>
          failed.has(change) ? { ...change, after: attempt(() => leftAt(change.path)) ?? change.before } : change,
        )
        .filter(({ before, after }) => before !== after),
      kept: [...new Set([...kept, ...worthNaming.map(({ path }) => readable(path))])],
    };
  }

  /** Returns the changes that could not be made. */
  #carryOut(changes: Change[]): Set<Change> {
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
    const setMode = (state: State, path: string | Buffer, more = 0): void => {
      if (["file", "folder"].includes(kindOf(state))) chmodSync(path, modeOf(state) | more);
    };
    const deepestFirst = changes.toReversed();
    // A read-only folder would let nothing in or out.
    const folders = changes.filter(({ before }) => kindOf(before) === "folder");
    tryEach(folders, ({ before }, path) => setMode(before, path, 0o700));
    tryEach(deepestFirst, clear);
    tryEach(changes, (change, path) => this.#put(change, path));
    tryEach(deepestFirst, ({ after }, path) => setMode(after, path));
    for (const { path, before } of failed) {
      const place = onDisk(`${this.#root}/${path}`);
      if (!this.#isBehindNonFolder(path) && !statsAt(place)?.isSymbolicLink()) attempt(() => setMode(before, place));
    }
    return failed;
  }

  #put({ path: relative, before, after }: Change, path: string | Buffer): void {
    if (!after) return;
    if (this.#isBehindNonFolder(relative)) throw new Error("not a folder");
    const folder = onDisk(dirname(`${this.#root}/${relative}`));
    const id = hashIn(after);
    if (id && hashIn(before) && statsAt(path)) {
      attempt(() => chmodSync(path, modeOf(before) | 0o600));
      overwrite(path, this.store.content(id));
    } else if (id) create(path, folder, this.store.content(id));
    else {
      mkdirSync(kindOf(after) === "folder" ? path : folder, { recursive: true });
      if (kindOf(after) === "link") symlinkSync(onDisk(after.slice("link ".length)), path);
    }
  }

  /** Tells what is at a path now. The name must match exactly: some disks would answer for `a` with the renamed `A`. */
  #look(): (path: string) => State {
    const listings = new Map<string, Set<string> | undefined>();
    const isListed = (path: string): boolean => {
      if (path === ".") return true;
      const parent = dirname(path);
      if (!listings.has(parent))
        listings.set(
          parent,
          attempt(() => new Set(readdirSync(onDisk(`${this.#root}/${parent}`), "latin1"))),
        );
      return (listings.get(parent)?.has(basename(path)) ?? true) && isListed(parent);
    };
    return (path) =>
      this.#isBehindNonFolder(path) || !isListed(path) ? "" : this.store.capture(onDisk(`${this.#root}/${path}`));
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

/** Removes what cannot be changed in place. Writing into a hard link would change its other names too. */
function clear({ before, after }: Change, path: string | Buffer): void {
  const inPlace = kindOf(before) === "folder" || (kindOf(before) === "file" && statsAt(path)?.nlink === 1);
  if (!before || (inPlace && kindOf(before) === kindOf(after))) return;
  if (kindOf(before) === "folder") rmdirSync(path);
  else unlinkSync(path);
}
