import { resolve } from "node:path";
import { type Change, readable, type State } from "./change.ts";
import { deriveChanges, type Observed } from "./derive.ts";
import { type Entry, stateOf } from "./entry.ts";
import { isGitObject } from "./folders.ts";
import { copyFromBlobs } from "./git/blobs.ts";
import type { HeldFiles } from "./held-files.ts";

/** What a command changed. Whatever it destroyed before that was copied is first rescued from git or from `held`. */
export async function changesOfCommand(observed: Observed, held?: HeldFiles): Promise<Change[]> {
  const { objects, tree } = observed;
  const uncopied = new Set<Entry>();
  const replaced: Entry[] = [];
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
  return [...uncopied].some(({ content }) => content) ? deriveChanges(observed) : changes;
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
