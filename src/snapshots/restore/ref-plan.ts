import { join, resolve } from "node:path";
import type { Left, LeftBecause } from "../../core/events/changes.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { wayTo } from "../../util/paths.ts";
import { type Change, readable } from "../change.ts";
import { gitFolderIn, refPath, refState, valueIn } from "../git/ref-changes.ts";
import { askGit, linesOf, type Refs, readRefs, STASH, targetOf } from "../git/refs.ts";
import { findRefConflict } from "./git-guard.ts";
import type { PlannedView } from "./view.ts";

interface PlannedRepository {
  /** The git folder that the refs are restored with. */
  group: string;
  now: Refs;
  planned: Refs;
  /** The refs that have moved again since the step. */
  conflicts: Set<string>;
}

export interface PlannedRefs {
  changes: Change[];
  left: Left[];
  /** The git folders that must stay as they are. */
  objections: Map<string, LeftBecause>;
}

/** Plans where each ref should point after the steps have been reverted. */
export class RefPlan {
  /** The plan for each repository, keyed by the current path of the worktree's git folder. */
  readonly #repositories = new Map<string, PlannedRepository>();

  constructor(private readonly view: PlannedView) {}

  /**
   * Plans to undo one change to a git ref, or returns the reason why the ref must stay as it is. `hasLosses` means that
   * some files of the same step cannot be restored. No git stash is dropped then, because it may be their only copy.
   */
  takeBack(change: Change, hasLosses: boolean): LeftBecause | undefined {
    const { ref = "", git = "", doubt } = change;
    const repository = this.#open(this.view.originOf(gitFolderIn(change)), git);
    if (!repository) return "gitUnchecked";
    const { planned, conflicts } = repository;
    const now = planned.get(ref);
    const before = valueIn(change.before);
    const after = valueIn(change.after);
    const wanted = ref === STASH ? mergeStash(before, after, now) : before;
    if (wanted === now) return undefined;
    if (doubt) return doubt;
    if (ref === STASH && hasLosses && linesOf(now).some((entry) => !wanted?.includes(entry))) return "mayBeOnlyCopy";
    if (ref !== STASH && now !== after) conflicts.add(ref);
    if (wanted) planned.set(ref, wanted);
    else planned.delete(ref);
    return undefined;
  }

  finish(): PlannedRefs {
    const result: PlannedRefs = { changes: [], left: [], objections: new Map() };
    for (const [folder, { group, now, planned, conflicts }] of this.#repositories) {
      const gitFolder = resolve(this.view.disk.workspace, readable(folder));
      const elsewhere = this.#listBranchesElsewhere(gitFolder, now);
      for (const name of elsewhere) {
        if (planned.get(name) === now.get(name)) continue;
        result.left.push({ path: `${group}/${toRaw(name)}`, why: "otherWorktree" });
        planned.set(name, now.get(name) ?? "");
        conflicts.delete(name);
      }
      const names = [...new Set([...now.keys(), ...planned.keys()])].filter(
        (name) => now.get(name) !== planned.get(name),
      );
      let why: LeftBecause | undefined;
      if (conflicts.size > 0) why = "gitChanged";
      else if (elsewhere.includes(targetOf(planned.get("HEAD")) ?? "")) why = "gitBuiltOn";
      else why = findRefConflict({ gitFolder, group, now, planned, names }, this.view);
      if (why) result.objections.set(group, why);
      const destination = this.view.destinationOf(folder);
      for (const ref of names) {
        const states = { before: refState(now.get(ref)), after: refState(planned.get(ref)) };
        result.changes.push({ path: refPath(destination, ref), ref, ...states, git: group });
      }
    }
    return result;
  }

  #open(folder: string, group: string): PlannedRepository | undefined {
    const known = this.#repositories.get(folder);
    const now = known ? undefined : readRefs(resolve(this.view.disk.workspace, readable(folder)));
    if (now) this.#repositories.set(folder, { group, now, planned: new Map(now), conflicts: new Set() });
    return this.#repositories.get(folder);
  }

  /** The branches that other worktrees have checked out, except for worktrees that this plan removes. */
  #listBranchesElsewhere(gitFolder: string, now: Refs): string[] {
    const removed = new Set(this.view.changes.filter(({ after }) => after === "").map(({ path }) => path));
    const lines = askGit(gitFolder, ["for-each-ref", "--format=%(refname) %(worktreepath)", "refs/heads"]) ?? [];
    return lines.flatMap((line) => {
      const [, name = "", worktree] = /^(\S+) (.*)/.exec(line) ?? [];
      if (!worktree || name === targetOf(now.get("HEAD"))) return [];
      return removed.has(toRaw(wayTo(join(worktree, ".git"), this.view.disk.workspace))) ? [] : name;
    });
  }
}

/** The stash without the entries that a step added, and with those that it removed. Newer entries stay on top. */
function mergeStash(before?: string, after?: string, now?: string): string | undefined {
  const earlier = linesOf(before);
  const later = linesOf(after);
  const current = linesOf(now);
  const newer = current.filter((entry) => !earlier.includes(entry) && !later.includes(entry));
  const older = earlier.filter((entry) => current.includes(entry) || !later.includes(entry));
  return [...newer, ...older].join("\n") || undefined;
}
