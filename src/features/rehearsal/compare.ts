import type { ChangedFile, Differences } from "../../core/events/changes.ts";
import { onDisk, parentOf } from "../../snapshots/change.ts";
import { isInCache } from "../../snapshots/folders.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { statsAt } from "../../system/files/paths.ts";
import { createYielder } from "../../util/yielding.ts";
import type { Foreseen } from "./foreseen.ts";
import { isInGit } from "./foreseen.ts";
import { stateOfFile } from "./layer.ts";

const MAX_NAMED = 8;

/** How the real run's changes differ from the rehearsal's. In `real`, a folder listed as one entry ends in a slash. */
export async function compareFiles(foreseen: Foreseen[], real: ChangedFile[]): Promise<Differences> {
  const expected = new Set<string>();
  for (const { name } of foreseen)
    for (let path = name.replace(/\/$/, ""); path && !expected.has(path); path = parentOf(path)) expected.add(path);
  const unforeseen = real.filter(({ path }) => !expected.has(path.replace(/\/$/, "")) && !isInCache(path));

  const missing: ChangedFile[] = [];
  const otherContent: ChangedFile[] = [];
  const yieldToEventLoop = createYielder();
  // Do not compare git objects. Their names differ in every run, because a commit's id depends on the time.
  for (const { root, path, name, change, state } of foreseen.filter((file) => !isInGit(file))) {
    await yieldToEventLoop();
    const place = onDisk(`${toRaw(root)}/${path}`);
    const stats = statsAt(place);
    const isThere = stats !== undefined && stats.isDirectory() === path.endsWith("/");
    if (isThere === (change === "removed")) missing.push({ path: name, change });
    else if (state?.startsWith("file") && state !== stateOfFile(place, stats))
      otherContent.push({ path: name, change });
  }
  const more = [unforeseen, missing, otherContent].reduce((sum, list) => sum + list.splice(MAX_NAMED).length, 0);
  return { unforeseen, missing, otherContent, more };
}
