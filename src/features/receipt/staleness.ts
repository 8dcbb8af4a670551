import type { CheckRun } from "../../core/receipt.ts";
import { attachTo } from "../../session/attached.ts";
import type { Folder, Folders } from "../../session/folders.ts";
import { parentOf, readable } from "../../snapshots/change.ts";
import { isFolder, type ScanEntry } from "../../snapshots/entry.ts";
import { FileStates, listOwnNodes } from "../../snapshots/file-states.ts";
import type { Tree } from "../../snapshots/tree.ts";
import { findIgnored, isProse, isSource } from "./file-kinds.ts";

type Identity = NonNullable<CheckRun["fileStates"]>;

/** When a check ran, by the clock that stamps files. */
export interface Period {
  startedAt: number;
  endedAt: number;
}

/** Some file systems round times down to this. */
const COARSE_TICK_MS = 2000;

const statesOf = attachTo(({ store }: Folder) => new FileStates(store));

/** The identity of the files as they were last scanned. Absent if snapshots are off for one of the folders. */
export function identifyFiles(folders: Folders): Identity | undefined {
  const identity: Identity = {};
  for (const folder of folders.recorded) {
    const { tree } = folder.recorder;
    if (!tree) return undefined;
    identity[folder.id ?? ""] = statesOf(folder).identify(tree);
  }
  return identity;
}

/** Tells which files have changed since a state, without prose and what git ignores. */
export class ChangeFinder {
  readonly #known = new Map<string, string[] | undefined>();

  private constructor(private readonly folders: Folders) {}

  /** Looks at the files as they are now, since the user or a background job may have changed them. */
  static async scan(folders: Folders, maxAgeMs = 0): Promise<ChangeFinder> {
    await folders.scanSince(Date.now(), maxAgeMs);
    return new ChangeFinder(folders);
  }

  /** Undefined if that is not known. */
  listChangedSince({
    fileStates,
    changedAfter = [],
  }: Pick<CheckRun, "fileStates" | "changedAfter">): string[] | undefined {
    if (!fileStates) return undefined;
    const lists = Object.entries(fileStates).map(([id, state]) => {
      if (!this.#known.has(state)) this.#known.set(state, this.#compare(this.folders.at(id || undefined), state));
      return this.#known.get(state);
    });
    return lists.includes(undefined) ? undefined : [...new Set([...changedAfter, ...(lists.flat() as string[])])];
  }

  #compare(folder: Folder, state: string): string[] | undefined {
    const { tree } = folder.recorder;
    const changed = tree && statesOf(folder).listChanged(state, tree);
    return changed && keepRelevant(changed, folder);
  }
}

function keepRelevant(paths: string[], { workspace, prefix = "" }: Folder): string[] {
  const candidates = paths.filter((path) => !isProse(path));
  const ignored = findIgnored(candidates, workspace);
  return candidates.filter((path) => !ignored.has(path)).map((path) => prefix + readable(path));
}

/**
 * For each check of one command line, the files that changed after it began, as in `npm test && sed -i …`.
 * What a check writes itself does not count, such as a report or a lock file, unless it rewrites source code.
 */
export function listChangedAfter(periods: Period[], before: Identity | undefined, folders: Folders): string[][] {
  const lists = periods.map((): string[] => []);
  for (const folder of folders.recorded) {
    const { tree } = folder.recorder;
    const state = before?.[folder.id ?? ""];
    if (!tree || state === undefined) continue;
    const touched = listTouched(tree, Math.min(...periods.map(({ startedAt }) => startedAt)), folder, state);
    for (const [i, { startedAt }] of periods.entries()) {
      const paths = touched.flatMap(({ path, at, rewritesSource }) => {
        const isByCheck = periods.some((period) => at > period.startedAt && at < period.endedAt);
        return at > startedAt && (!isByCheck || rewritesSource) ? path : [];
      });
      lists[i]?.push(...keepRelevant(paths, folder));
    }
  }
  return lists;
}

interface Touched {
  path: string;
  at: number;
  rewritesSource: boolean;
}

const changedAt = ({ ctimeMs }: ScanEntry): number => (ctimeMs % 1000 === 0 ? ctimeMs + COARSE_TICK_MS : ctimeMs);

/** A file counts even with its old content: the check may have seen another, as between `git stash` and `git stash pop`. */
function listTouched(tree: Tree, since: number, folder: Folder, before: string): Touched[] {
  const recent = [tree.root, ...listOwnNodes(tree)].flatMap((node) =>
    node?.entry && changedAt(node.entry) > since ? { ...node, entry: node.entry } : [],
  );
  if (recent.length === 0) return [];
  const differing = new Set(statesOf(folder).listChanged(before, tree));
  const touched: Touched[] = [];
  const rewritten = statesOf(folder).listHeld(before, [...differing].filter(isSource));
  for (const { path, entry } of recent.filter((node) => !isFolder(node.entry)))
    touched.push({ path, at: changedAt(entry), rewritesSource: rewritten.has(path) });
  // A removal leaves only its folder's time.
  const removed = [...differing].filter((path) => !tree.entryAt(path));
  for (const path of removed) {
    let parent = parentOf(path);
    while (parent && !tree.entryAt(parent)) parent = parentOf(parent);
    const entry = tree.entryAt(parent);
    touched.push({ path, at: entry ? changedAt(entry) : Infinity, rewritesSource: isSource(path) });
  }
  // So does a file that was there only for the check.
  const parents = new Set(removed.map(parentOf));
  for (const { path, entry, children } of recent.filter((node) => isFolder(node.entry) && !parents.has(node.path))) {
    const isExplained = [...(children?.values() ?? [])].some((child) => (child.entry?.birthtimeMs ?? 0) > since);
    if (!isExplained) touched.push({ path: `${path || "."}/`, at: changedAt(entry), rewritesSource: false });
  }
  return touched;
}
