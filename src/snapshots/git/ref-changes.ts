import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { toRaw } from "../../system/files/ignores.ts";
import { type Change, readable, type State } from "../change.ts";
import { type GitLayout, isGitObject } from "../folders.ts";
import type { ObjectStore } from "../objects.ts";
import { linesOf, messageIn, type Refs, readRefs, STASH, targetOf } from "./refs.ts";
import { withScratchRepository } from "./scratch.ts";

// Refs are recorded and restored by name, through git. Their files cannot be used, because those depend on the storage
// format and are shared by all worktrees.

export interface GitPlace {
  workspace: string;
  layout?: GitLayout;
  objects: ObjectStore;
}

const REF_FILE = /^(\/modules\/.+?)??(\/worktrees\/[^/]+)?\/(HEAD|packed-refs|(?:refs|logs|reftable)(?:\/.*)?)$/s;
const SHARED_BY_WORKTREES =
  /^\/(config|packed-refs|shallow|(hooks|info|objects|lfs|refs|reftable|logs\/refs)(\/.*)?)$/s;

export const refState = (value?: string): State => (value ? `ref ${value}` : "");
export const valueIn = (state: State): string | undefined => state.slice("ref ".length) || undefined;
/**
 * Builds the path that stands for a git ref in a change. The colon is a safe separator, because a ref name cannot
 * contain one.
 */
export const refPath = (gitFolder: string, name: string): string => `${gitFolder}/:${toRaw(name)}`;
export const gitFolderIn = ({ path }: Change): string => path.slice(0, path.lastIndexOf("/:"));

const ownFolderOf = (common: string, layout?: GitLayout): string =>
  common === layout?.commonFolder ? layout.gitFolder : common;

/** If the change is to a file that stores refs or reflogs, returns the common folder of its repository or submodule. */
export function refStoreOf({ path, git, ref }: Change, layout?: GitLayout): string | undefined {
  const match = git && !ref ? REF_FILE.exec(path.slice(git.length)) : undefined;
  if (!match) return undefined;
  const common = git + (match[1] ?? "");
  return match[2] && common + match[2] !== layout?.gitFolder ? undefined : common;
}

/**
 * Whether the change is to a reflog. The stash's reflog does not count, because it holds the stash entries themselves.
 */
export const isReflog = ({ path }: Change): boolean => /\/logs(\/|$)/.test(path) && !path.endsWith(`/logs/${STASH}`);

export const wasCreatedOrDeleted = ({ before, after }: Change): boolean => !(before && after);

/**
 * Removes changes that belong to other worktrees, unless the step removed a worktree or added one inside the workspace.
 */
export function withoutOtherWorktrees(changes: Change[], layout?: GitLayout): Change[] {
  const wholes = new Set(
    changes.filter((each) => each.path === each.git && wasCreatedOrDeleted(each)).map(({ path }) => path),
  );
  const removed = new Set(changes.filter(({ after }) => after === "").map(({ path }) => path));
  return changes.filter(({ path, git, ref }) => {
    if (!git || ref || wholes.has(git) || path === git) return true;
    const inner = path.slice(git.length);
    const worktree = /^\/worktrees(\/[^/]+)?/.exec(inner)?.[0];
    if (worktree) return git + worktree === layout?.gitFolder || removed.has(git + worktree) || wholes.size > 0;
    const isLinked = git === layout?.commonFolder && git !== layout.gitFolder;
    return !isLinked || SHARED_BY_WORKTREES.test(inner);
  });
}

/**
 * Works out from a step's changes to git's files which refs changed, and adds a change for each. `unreadable` lists the
 * git folders that git could not read. If the step created, removed or broke a repository, only its file changes are
 * kept.
 */
export function addRefChanges(changes: Change[], place: GitPlace): { changes: Change[]; unreadable: string[] } {
  const { layout } = place;
  const done = new Set(changes.filter(({ ref }) => ref).map(gitFolderIn));
  const wholes = new Set(
    changes.filter((each) => each.path === each.git && wasCreatedOrDeleted(each)).map(({ git }) => git),
  );
  const candidates = changes.filter((change) => change.git && !wholes.has(change.git) && !isReflog(change));
  const stores = new Set(candidates.flatMap((change) => refStoreOf(change, layout) ?? []));
  const unreadable: string[] = [];
  let result = changes;
  for (const common of stores) {
    const own = ownFolderOf(common, layout);
    if (done.has(own)) continue;
    const files = candidates.filter((change) => refStoreOf(change, layout) === common);
    const lost = candidates.filter(({ path }) => isGitObject(path) && path.startsWith(`${common}/objects/`));
    const before = readRefsWith(common, [...files, ...lost].toReversed(), "before", place);
    const after = readRefsWith(common, files, "after", place);
    const { git = common } = files[0] ?? {};
    if (!before && !after) unreadable.push(git);
    if (!before || !after) continue;
    if (existsSync(join(place.workspace, readable(common), "worktrees"))) dropOthersStashes(before, after);
    const doubt = files.find((change) => change.doubt)?.doubt;
    const refs = differences(before, after, own).map((change) => ({ ...change, git, doubt }));
    const unchanged = new Set(refs.length === 0 ? files : []);
    result = [...result.filter((change) => !unchanged.has(change)), ...refs];
  }
  return { changes: result, unreadable };
}

function readRefsWith(common: string, files: Change[], side: "before" | "after", place: GitPlace): Refs | undefined {
  const own = readable(ownFolderOf(common, place.layout).slice(common.length + 1)) || ".";
  const plan = {
    commonFolder: resolve(place.workspace, readable(common)),
    refsOf: [...new Set([".", own])],
    overlay: new Map(files.map((change) => [change.path.slice(common.length + 1), change[side]])),
  };
  return withScratchRepository(plan, place.objects, (scratch) => readRefs(join(scratch, own)));
}

/** Removes stash entries made in other worktrees. All worktrees share one stash, but each entry names its branch. */
function dropOthersStashes(before: Refs, after: Refs): void {
  const branches = [before, after].map(
    (refs) => targetOf(refs.get("HEAD"))?.replace("refs/heads/", "") ?? "(no branch)",
  );
  const earlier = new Set(linesOf(before.get(STASH)));
  const isOwn = (entry: string): boolean => {
    const branch = /^(?:WIP on|On) ([^:]+):/.exec(messageIn(entry))?.[1];
    return earlier.has(entry) || branch === undefined || branches.includes(branch);
  };
  after.set(STASH, linesOf(after.get(STASH)).filter(isOwn).join("\n"));
}

function differences(before: Refs, after: Refs, gitFolder: string): Change[] {
  const heads = ["HEAD", targetOf(after.get("HEAD"))];
  const changes = [...new Set([...before.keys(), ...after.keys()])].map(
    (ref): Change => ({
      path: refPath(gitFolder, ref),
      ref,
      before: refState(before.get(ref)),
      after: refState(after.get(ref)),
      movesHead: heads.includes(ref) || undefined,
    }),
  );
  return changes.filter((change) => change.before !== change.after);
}
