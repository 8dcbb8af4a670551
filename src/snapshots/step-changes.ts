import { resolve } from "node:path";
import { type Change, readable, type State } from "./change.ts";
import { deriveChanges, type Observed } from "./derive.ts";
import { type ScanEntry, stateOf } from "./entry.ts";
import { isCacheFile, isGitObject, likelyOutputOf } from "./folders.ts";
import { copyFromBlobs } from "./git/blobs.ts";
import { listIgnoredInWorkspace } from "./git/ignored.ts";
import { addRefChanges, withoutOtherWorktrees } from "./git/ref-changes.ts";
import type { HeldFiles } from "./held-files.ts";

/**
 * Lists a command's changes. Files that it destroyed before they were copied are first recovered from git, or from the
 * files that `held` kept open.
 */
export async function changesOfCommand(observed: Observed, held?: HeldFiles): Promise<Change[]> {
  const { objects, tree } = observed;
  const uncopied = new Set<ScanEntry>();
  const replaced: ScanEntry[] = [];
  const changes = deriveChanges(observed, (entry, changedInPlace) => {
    uncopied.add(entry);
    if (!changedInPlace) replaced.push(entry);
  });
  for (const entry of replaced) await held?.rescue(entry, objects);
  const inGit = [...uncopied].filter(({ blob, content }) => blob && !content);
  if (inGit.length > 0 && tree.layout) {
    const { commonFolder } = tree.layout;
    const lostObjects = await rescueObjects(observed, commonFolder, held);
    copyFromBlobs(inGit, resolve(tree.workspace, readable(commonFolder)), lostObjects, objects);
  }
  const rescued = [...uncopied].some(({ content }) => content) ? deriveChanges(observed) : changes;
  const { workspace, layout } = tree;
  const own = withoutOtherWorktrees(markBuildOutput(rescued, workspace), layout);
  return addRefChanges(own, { workspace, layout, objects }).changes;
}

/** Marks changes to build output. A folder such as `build` counts as output only if git ignores it. */
function markBuildOutput(changes: Change[], workspace: string): Change[] {
  const outputOf = ({ path, git, tool }: Change): string | undefined =>
    (git ?? tool) ? undefined : likelyOutputOf(path);
  const candidates = changes.filter(outputOf).map(({ path }) => path);
  if (candidates.length === 0) return changes;
  const ignored = listIgnoredInWorkspace(candidates, workspace);
  return changes.map((change) => {
    const output = outputOf(change);
    return output && (ignored.has(change.path) || isCacheFile(output)) ? { ...change, output } : change;
  });
}

async function rescueObjects(
  { changed, objects }: Observed,
  commonFolder: string,
  held?: HeldFiles,
): Promise<Map<string, State>> {
  const lost = new Map<string, State>();
  for (const [path, earlier] of changed) {
    if (!earlier || earlier === "unseen" || !path.startsWith(`${commonFolder}/`) || !isGitObject(path)) continue;
    await held?.rescue(earlier, objects);
    lost.set(path.slice(commonFolder.length + 1), stateOf(earlier));
  }
  return lost;
}
