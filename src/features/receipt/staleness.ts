import type { CheckRun } from "../../core/events/receipt.ts";
import { attachTo } from "../../session/attached.ts";
import type { Folder, Folders } from "../../session/folders.ts";
import { parentOf, readable } from "../../snapshots/change.ts";
import { isFolder, type ScanEntry } from "../../snapshots/entry.ts";
import { FileStates, listOwnNodes } from "../../snapshots/file-states.ts";
import type { Tree } from "../../snapshots/tree.ts";
import { findUncounted, isProse, isSource } from "./file-kinds.ts";

type Identity = NonNullable<CheckRun["fileStates"]>;

/** When a check ran, by the file system's clock. */
export interface Period {
  startedAt: number;
  endedAt: number;
}

/** Some file systems round file times down to a multiple of this. */
const COARSE_TICK_MS = 2000;

const statesOf = attachTo(({ store }: Folder) => new FileStates(store));

/**
 * Returns an id for the state of the files at the last scan, or undefined if snapshots are off for one of the folders.
 */
export function identifyFiles(folders: Folders): Identity | undefined {
  const identity: Identity = {};
  for (const folder of folders.recorded) {
    const { tree } = folder.recorder;
    if (!tree) return undefined;
    identity[folder.id ?? ""] = statesOf(folder).identify(tree);
  }
  return identity;
}

/** Finds the files that have changed since an earlier state, except documentation and files that git ignores. */
export class ChangeFinder {
  readonly #known = new Map<string, string[] | undefined>();

  private constructor(private readonly folders: Folders) {}

  /** Scans the files again, since the user or a background job may have changed them. */
  static async scan(folders: Folders, maxAgeMs = 0): Promise<ChangeFinder> {
    await folders.scanSince(Date.now(), maxAgeMs);
    return new ChangeFinder(folders);
  }

  /** Lists the files that changed after a check ran. Returns undefined if that cannot be determined. */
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
  const ignored = findUncounted(candidates, workspace);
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

/**
 * Lists the files written since a time. A file counts even if its old content is back, because the check may have run
 * on other content, as between `git stash` and `git stash pop`.
 */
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
  // A deleted file has no time of its own, so its folder's modification time is used.
  const removed = [...differing].filter((path) => !tree.entryAt(path));
  for (const path of removed) {
    let parent = parentOf(path);
    while (parent && !tree.entryAt(parent)) parent = parentOf(parent);
    const entry = tree.entryAt(parent);
    touched.push({ path, at: entry ? changedAt(entry) : Infinity, rewritesSource: isSource(path) });
  }
  // A file that existed only during the check also shows only in its folder's modification time.
  const parents = new Set(removed.map(parentOf));
  for (const { path, entry, children } of recent.filter((node) => isFolder(node.entry) && !parents.has(node.path))) {
    const isExplained = [...(children?.values() ?? [])].some((child) => (child.entry?.birthtimeMs ?? 0) > since);
    if (!isExplained) touched.push({ path: `${path || "."}/`, at: changedAt(entry), rewritesSource: false });
  }
  return touched;
}
