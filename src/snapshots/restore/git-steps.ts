import { type Change, hashIn } from "../change.ts";
import { gitLayoutOf, isGitObject } from "../folders.ts";
import {
  addRefChanges,
  type GitPlace,
  gitFolderIn,
  isReflog,
  refStoreOf,
  wasCreatedOrDeleted,
  withoutOtherWorktrees,
} from "../git/ref-changes.ts";
import type { Disk } from "./view.ts";

/**
 * Chooses how to restore each repository: file by file if a step created, removed or renamed it, and otherwise ref by
 * ref. Old records, which have no ref changes, have their ref changes computed here. `unreadable` lists the git folders
 * that git cannot read.
 */
export function chooseGitChanges(steps: Change[][], disk: Disk): { steps: Change[][]; unreadable: string[] } {
  const all = steps.flat();
  if (!all.some(({ git }) => git)) return { steps, unreadable: [] };
  const place: GitPlace = {
    workspace: disk.workspace,
    layout: gitLayoutOf(disk.workspace),
    objects: disk.store.objects,
  };
  const wholes = new Set<string | undefined>();
  for (const change of all) {
    if (change.from !== undefined) wholes.add(change.from).add(change.path);
    else if (change.path === change.git && wasCreatedOrDeleted(change)) wholes.add(change.path);
  }
  const unreadable: string[] = [];
  const chosen = steps.map((changes) => {
    const asFiles = changes.filter(({ git, ref }) => !ref && wholes.has(git));
    const others = withoutOtherWorktrees(changes, place.layout).filter(({ git }) => !wholes.has(git));
    const withRefs = addRefChanges(others, place);
    unreadable.push(...withRefs.unreadable);
    const byName = new Set(withRefs.changes.filter(({ ref }) => ref).map(gitFolderIn));
    const remade = new Set(
      others.filter((each) => each.path.endsWith("/HEAD") && !isReflog(each) && wasCreatedOrDeleted(each)),
    );
    const remadeStores = new Set([...remade].map((change) => refStoreOf(change, place.layout)));
    const isNeeded = (change: Change): boolean => {
      const store = refStoreOf(change, place.layout);
      // New git objects are kept, because later work may depend on them and an extra object does no harm.
      if (store === undefined) return !(change.git && isGitObject(change.path) && change.before === "");
      if (remadeStores.has(store)) return true;
      if (isReflog(change)) return wasShortened(change, disk);
      return !byName.has(store === place.layout?.commonFolder ? place.layout.gitFolder : store);
    };
    const kept = new Set([...asFiles, ...withRefs.changes.filter(isNeeded)]);
    const known = new Set(changes);
    return [...changes.filter((change) => kept.has(change)), ...[...kept].filter((change) => !known.has(change))];
  });
  return { steps: chosen, unreadable };
}

/**
 * Undo never removes reflog entries. It restores a reflog only if the step shortened it and it has not changed since.
 */
function wasShortened({ path, before, after }: Change, disk: Disk): boolean {
  const sizeOf = (state: string): number => disk.store.objects.sizeOf(hashIn(state) ?? "none") ?? 0;
  return sizeOf(before) > sizeOf(after) && disk.at(path).state === after;
}
