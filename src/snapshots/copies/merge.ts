import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import type { LineRange } from "../../system/diff/transplant.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { statsAt } from "../../system/files/paths.ts";
import { wayTo } from "../../util/paths.ts";
import { compareText } from "../../util/text.ts";
import { type Change, hashIn, holdsData, kindOf, parentOf, readable, type State } from "../change.ts";
import { isCacheFile, isInCache, isInstalled, likelyOutputOf } from "../folders.ts";
import { findConflictLines, revertByMerge } from "../restore/merge.ts";
import { Disk, matches } from "../restore/view.ts";
import type { SnapshotStore } from "../store.ts";
import { Base } from "./base.ts";
import type { Copy } from "./copy.ts";
import { findIgnored } from "./git.ts";
import { type AppliedVersions, readAppliedContent } from "./journal.ts";
import { placeIn } from "./walk.ts";
import { readStateIn, readWritten } from "./written.ts";

export type ConflictKind = "bothChanged" | "bothAdded" | "removedHere" | "removedThere" | "inTheWay" | "tooLarge";

interface Conflict {
  /** The path relative to the workspace, for display. */
  path: string;
  kind: ConflictKind;
  /** The conflicting lines of the workspace's file. Empty if the conflict is not about lines. */
  lines: LineRange[];
}

/** The changes made in a workspace copy. Paths are relative to the copy's top folder. */
export interface CopyChanges {
  changes: Change[];
  /** Changes that a merge leaves in the copy: files of ignored build output, and whole generated folders. */
  left: { output: string[]; packages: string[] };
  /** The changed paths that git ignores. */
  ignored: Set<string>;
  /** Reads a file's content by its id, from before or after the change. */
  read(id: string, most?: number): Buffer | undefined;
  /** Maps each content hash to a file in the copy that has this content. */
  sources: Map<string, string | Buffer>;
}

export interface MergePlan {
  /** The changes that turn the current workspace into the merged one. Paths are relative to the workspace. */
  changes: Change[];
  conflicts: Conflict[];
  /** Files that git ignores, such as logs, and that both sides have changed. They stay as they are. */
  leftOut: string[];
  /** The files of `conflicts` and `leftOut`, by their paths in the copy. They still count as unapplied after a merge. */
  unmerged: Set<string>;
  /** The files that hold changes from both sides. */
  merged: Set<string>;
  /** The content of each merged file, keyed by its hash. */
  made: Map<string, Buffer>;
  theirs: CopyChanges;
  disk: Disk;
  read(id: string, most?: number): Buffer | undefined;
}

export interface MergeTarget {
  workspace: string;
  /** The original folder that corresponds to the copy's top folder. */
  top: string;
  store: SnapshotStore;
}

/**
 * The changes since the copy was made or, for a path in `applied`, since that was last applied. Build output and
 * packages are left out, unless a file tool wrote them.
 */
export async function findCopyChanges(
  copy: Copy,
  applied: AppliedVersions,
  signal?: AbortSignal,
): Promise<CopyChanges> {
  const base = Base.open(copy.top, copy.dataFolder);
  const changed = await base.findChanged(signal);
  const written = readWritten(copy);
  const skipped = [...base.skipped];
  const isSkipped = (path: string): boolean => skipped.some((folder) => `${path}/`.startsWith(`${folder}/`));
  const startOf = (path: string): State => base.stateOf(path) || (isSkipped(path) && written.get(path)) || "";
  for (const path of [...written.keys()].filter(isSkipped)) changed.set(path, readStateIn(copy, path));
  const all = [...new Set([...changed.keys(), ...applied.keys()])]
    .map((path) => ({
      path,
      before: applied.get(path) ?? startOf(path),
      after: changed.get(path) ?? base.stateOf(path),
    }))
    .filter(({ before, after }) => before !== after)
    .sort((a, b) => compareText(a.path, b.path));
  const paths = all.map(({ path }) => path);
  const ignored = findIgnored(paths, copy.top);
  const isOutput = ({ path, before, after }: Change): boolean => {
    if (written.has(path)) return false;
    const isFolder = !holdsData(before) && !holdsData(after);
    return ignored.has(path)
      ? likelyOutputOf(isFolder ? `${path}/` : path) !== undefined
      : !before && isCacheFile(path);
  };
  const changes = all.filter((change) => !isOutput(change));
  const output = all.filter((change) => isOutput(change) && (holdsData(change.before) || holdsData(change.after)));
  const left: CopyChanges["left"] = {
    output: output.map(({ path }) => readable(path)).filter((path) => !isCacheFile(path)),
    packages: [],
  };
  for (const folder of skipped.filter((each) => !isInCache(each))) {
    if (!(await copy.hasChangedIn(folder, written, signal))) continue;
    const hasPackages = isInstalled(folder, (path) => existsSync(placeIn(toRaw(copy.top), path)));
    left[hasPackages ? "packages" : "output"].push(`${readable(folder)}/`);
  }
  const sources = new Map(changes.map(({ path, after }) => [hashIn(after) ?? "", placeIn(toRaw(copy.top), path)]));
  sources.delete("");
  const read = (id: string, most = Infinity): Buffer | undefined => {
    const source = sources.get(id);
    if (source === undefined) return base.read(id) ?? readAppliedContent(copy, id);
    return (statsAt(source)?.size ?? Infinity) <= most ? readFileSync(source) : undefined;
  };
  return { changes, left, ignored, read, sources };
}

/** Plans how to merge a copy's changes into the current workspace, without changing any file. */
export function planMerge(theirs: CopyChanges, { workspace, top, store }: MergeTarget): MergePlan {
  const disk = new Disk(toRaw(workspace), store);
  const made = new Map<string, Buffer>();
  const read: MergePlan["read"] = (id, most) => made.get(id) ?? theirs.read(id, most) ?? disk.read(id, most);
  const plan: MergePlan = {
    changes: [],
    conflicts: [],
    leftOut: [],
    unmerged: new Set(),
    merged: new Set(),
    made,
    theirs,
    disk,
    read,
  };
  const inTop = toRaw(wayTo(workspace, top));
  const planned = new Map<string, State>();
  const stateOf = (path: string): State => planned.get(path) ?? disk.at(path).state;
  const hasPlace = (path: string): boolean => {
    const parent = parentOf(path);
    return !parent || (stateOf(parent) === "" ? hasPlace(parent) : kindOf(stateOf(parent)) === "folder");
  };
  const isTooLarge = (state: State): boolean => {
    const source = theirs.sources.get(hashIn(state) ?? "");
    return kindOf(state) === "other" || (source !== undefined && (statsAt(source)?.size ?? 0) > store.largestFile);
  };

  for (const { path: fromTop, before: base, after: their } of theirs.changes) {
    const path = inTop ? posix.relative(`/${inTop}`, `/${fromTop}`) : fromTop;
    if (!path) continue;
    const ours = disk.at(path);
    const isUntouched = matches(ours, base) || (kindOf(ours.state) === "folder" && kindOf(base) === "folder");
    if (ours.state === their || (!isUntouched && !holdsData(ours.state) && !holdsData(their) && !holdsData(base)))
      continue;
    // Reuse the merge that undo uses: reverting a change from the copy's version to the base is the same as applying
    // the copy's change.
    const result = isUntouched
      ? { state: their }
      : revertByMerge({ path, before: their, after: base }, ours.state, read);
    let kind = result ? undefined : nameConflict(base, ours.state, their);
    if (their !== "" && !hasPlace(path)) kind = "inTheWay";
    if (isTooLarge(ours.state) || isTooLarge(their)) kind = "tooLarge";
    if (kind && theirs.ignored.has(fromTop)) plan.leftOut.push(readable(path));
    else if (kind) {
      const lines = result ? [] : findConflictLines({ path, before: their, after: base }, ours.state, read);
      plan.conflicts.push({ path: readable(path), kind, lines });
    }
    if (kind) plan.unmerged.add(fromTop);
    if (kind || !result || result.state === ours.state) continue;
    if (result.bytes) made.set(hashIn(result.state) ?? "", result.bytes);
    if (!isUntouched) plan.merged.add(readable(path));
    planned.set(path, result.state);
    plan.changes.push({ path, before: ours.state, after: result.state });
  }
  return plan;
}

/** Lists the changed paths that a merge never takes. They may be somebody's work, so the copy is worth keeping. */
export const listLeft = ({ left }: CopyChanges): string[] => [...left.packages, ...left.output];

const PACKAGE_LIST =
  /(^|\/)(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|(uv|poetry|pdm)\.lock|requirements[^/]*\.txt)$/;

/**
 * Whether the merge changes a package list such as `package.json`. Installed packages are never merged, so they are
 * then out of date.
 */
export const changesPackageList = ({ changes }: MergePlan): boolean =>
  changes.some(({ path }) => PACKAGE_LIST.test(path));

function nameConflict(base: State, ours: State, theirs: State): ConflictKind {
  if (ours === "") return "removedHere";
  if (theirs === "") return "removedThere";
  return base === "" ? "bothAdded" : "bothChanged";
}
