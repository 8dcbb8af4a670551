import { resolve } from "node:path";
import { compareText } from "../util/text.ts";
import {
  type Change,
  type Doubt,
  foldersAbove,
  hashIn,
  listedState,
  nearestIn,
  parentOf,
  RenamedPaths,
  readable,
  UNSEEN,
} from "./change.ts";
import { hasExactInode, isFile, isFolder, isSameInode, type ScanEntry, stateOf, TICK_MS } from "./entry.ts";
import { gitFolderOf, innerCacheOf, isGitNoise, isGitObject } from "./folders.ts";
import { stageTheSame } from "./git/staged.ts";
import type { Earlier } from "./node.ts";
import type { ObjectStore } from "./objects.ts";
import type { Tree } from "./tree.ts";

/** What the scans before and after one step found. */
export interface Observed {
  tree: Tree;
  objects: ObjectStore;
  /** Each path that changed, with its state when the step began. */
  changed: Map<string, Earlier>;
  startedAt: number;
  /** Returns a reason if the change to a path may have been made by someone else. */
  doubtOf(path: string): Doubt | undefined;
}

/** Called for each changed file whose earlier content has no copy. */
type OnUncopied = (earlier: ScanEntry, changedInPlace: boolean) => void;

const seen = (earlier: Earlier): ScanEntry | undefined => (earlier === "unseen" ? undefined : earlier);

/**
 * Converts a step's scan results to an ordered list of changes: first the changes that made room for its renames, then
 * the renames, then everything else. A rename is undone by renaming back. It therefore needs no copy, and files that
 * were later added to a renamed folder move back with it.
 */
export function deriveChanges(observed: Observed, onUncopied?: OnUncopied): Change[] {
  const { tree, changed } = observed;
  const moves = findMoves(observed);
  const sources = new Map([...moves].map(([to, from]) => [from, to]));
  const above = new Set([...moves.keys()].flatMap(foldersAbove));
  const describe = describer(observed, onUncopied);
  const first: Change[] = [];
  const between = new Map<string, Earlier>();
  const moved = new Set<string>();
  for (const [path, earlier] of changed) {
    if (nearestIn(moves, path) !== undefined) {
      first.push(...describe(path, earlier, undefined));
      if (!moved.has(path)) between.set(path, undefined);
      continue;
    }
    const source = nearestIn(sources, path);
    if (source !== undefined) {
      const destination = sources.get(source) + path.slice(source.length);
      between.set(path, undefined);
      between.set(destination, earlier);
      moved.add(destination);
    } else if (above.has(path)) first.push(...describe(path, earlier, tree.entryAt(path)));
    else between.set(path, earlier);
  }
  const rest = [...between].flatMap(([path, earlier]) => describe(path, earlier, tree.entryAt(path), moved.has(path)));
  const renames = [...moves].map(
    ([path, from]): Change => ({ path, from, before: "", after: stateOf(tree.entryAt(path)) }),
  );
  const byPath = (a: Change, b: Change): number => compareText(a.path, b.path);
  return withoutGitNoise([...first.sort(byPath), ...renames, ...rest.sort(byPath)], observed);
}

/** Maps destination to source, for the outermost renames whose paths do not overlap. */
function findMoves({ tree, changed, doubtOf }: Observed): Map<string, string> {
  const departed = new Map<number, [path: string, entry: ScanEntry]>();
  const arrived: [path: string, entry: ScanEntry][] = [];
  for (const [path, earlier] of changed) {
    const before = seen(earlier);
    const now = tree.entryAt(path);
    const insideGit = (gitFolderOf(path, tree.layout) ?? path) !== path;
    if (earlier === "unseen" || insideGit || (before && now && isSameInode(before, now))) continue;
    if (before && hasExactInode(before)) departed.set(before.ino, [path, before]);
    if (now) arrived.push([path, now]);
  }
  const moves = new Map<string, string>();
  const renamed = new RenamedPaths();
  const isClear = (path: string): boolean => !renamed.overlaps(path) && !doubtOf(path);
  for (const [to, now] of arrived.sort(([a], [b]) => a.length - b.length)) {
    const [from = "", before] = departed.get(now.ino) ?? [];
    if (!before || !isSameInode(before, now) || !isClear(to) || !isClear(from)) continue;
    // A rename inside a generated folder is not recorded separately, because that folder is restored as a whole.
    const isToolsOwn = before.tool !== undefined && before.tool !== from && now.tool !== undefined;
    const nested = `${to}/`.startsWith(`${from}/`) || from.startsWith(`${to}/`);
    const certain = before.birthtimeMs > 0 || isFolder(now) || listedState(before) === listedState(now);
    if (isToolsOwn || nested || !certain) continue;
    moves.set(to, from);
    renamed.add(to, from);
  }
  return moves;
}

function describer({ tree, changed, startedAt, doubtOf }: Observed, onUncopied?: OnUncopied) {
  const inodesBefore = new Set([...changed.values()].map((earlier) => seen(earlier)?.ino));
  /** The file was moved in from a place that is not scanned, so it may be the only copy. */
  const isMovedIn = (now: ScanEntry): boolean =>
    isFile(now) &&
    now.nlink === 1 &&
    now.birthtimeMs > 0 &&
    now.birthtimeMs < startedAt - TICK_MS &&
    !inodesBefore.has(now.ino);

  return (path: string, earlier: Earlier, now: ScanEntry | undefined, wasMoved = false): Change[] => {
    const old = seen(earlier);
    const before = earlier === "unseen" ? UNSEEN : stateOf(old);
    const after = stateOf(now);
    const keptInode = old && now && isFile(old) && isSameInode(old, now);
    const unreadable = keptInode && !(old.content && now.content);
    if (unreadable ? !mayHaveChanged(old, now, wasMoved, startedAt) : before === after) return [];
    if (old && isFile(old) && !old.content) onUncopied?.(old, Boolean(keptInode));
    const change: Change = { path, before: before === after ? UNSEEN : before, after };
    if (keptInode && Math.max(old.nlink, now.nlink) > 1) change.inPlace = true;
    const doubt = doubtOf(path) ?? (now && isMovedIn(now) ? "movedIn" : undefined);
    if (doubt) change.doubt = doubt;
    const git = gitFolderOf(path, tree.layout);
    const tool = now?.tool ?? old?.tool;
    if (git) change.git = git;
    else if (tool && !hashIn(before) && !hashIn(after)) change.tool = innerCacheOf(path, tool) ?? tool;
    return [change];
  };
}

/** Without a copy to compare, only timestamps show a change. A rename or a new hard link also changes the ctime. */
function mayHaveChanged(old: ScanEntry, now: ScanEntry, wasMoved: boolean, startedAt: number): boolean {
  if (now.ctimeMs === old.ctimeMs && now.size === old.size) return false;
  // Someone else changed the file before the step, and a quick scan skipped it.
  if (now.ctimeMs < startedAt - TICK_MS) return false;
  return listedState(old) !== listedState(now) || !(wasMoved || old.nlink !== now.nlink || now.tool);
}

/**
 * Filters the changes to an existing repository's git files. Only changes to the user's state, and deleted objects, are
 * kept.
 */
function withoutGitNoise(changes: Change[], { objects, tree }: Observed): Change[] {
  const cameOrWent = changes.filter(({ path, git, before, after }) => path === git && !(before && after));
  const whole = new Set(cameOrWent.map(({ git }) => git));
  return changes.filter(({ path, git, before, after }) => {
    if (!git || whole.has(git)) return true;
    if (isGitNoise(path)) return false;
    if (isGitObject(path)) return after === "";
    if (!path.endsWith("/index")) return true;
    const [one, other] = [before, after].map((state) => objects.findPath(hashIn(state)));
    return !stageTheSame(resolve(tree.workspace, readable(parentOf(path))), one, other);
  });
}
