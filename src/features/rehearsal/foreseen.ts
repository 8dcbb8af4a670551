import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { ChangedFile, Rehearsal } from "../../core/events/changes.ts";
import { onDisk, readable } from "../../snapshots/change.ts";
import { isGitNoise, isGitObject } from "../../snapshots/folders.ts";
import { stageTheSame } from "../../snapshots/git/staged.ts";
import { unifiedDiff } from "../../system/diff/diff.ts";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { statsAt } from "../../system/files/paths.ts";
import { decodeIfText } from "../../util/binary.ts";
import { isInside } from "../../util/paths.ts";
import { compareText } from "../../util/text.ts";
import { createYielder } from "../../util/yielding.ts";
import type { ThrowawayCopy } from "./copy.ts";
import { readLayer, type Touched } from "./layer.ts";

/**
 * A change that the rehearsal predicts. `path` is relative to `root`, with one character for each byte. `name` is for
 * display, and relative to the workspace.
 */
export type Foreseen = Touched & { root: string; name: string };

const MAX_DIFFED = { files: 200, bytes: 500_000, characters: 1_000_000, ms: 20 };
const ORDER: ChangedFile["change"][] = ["removed", "changed", "added"];

export async function listForeseen(
  copy: ThrowawayCopy,
  roots: string[],
  setting: { workspace: string; reinsHome: string },
  signal: AbortSignal,
): Promise<Foreseen[]> {
  let foreseen: Foreseen[] = [];
  for (const root of roots) {
    const { merged, upper } = copy.placesOf(root);
    const touched = await readLayer({ lower: toRaw(root), merged: toRaw(merged), upper }, createYielder(signal));
    const prefix = root === setting.workspace ? "" : `${relative(setting.workspace, root)}/`;
    const own = touched.filter(({ path }) => !isInside(join(root, readable(path)), setting.reinsHome));
    foreseen = foreseen.concat(own.map((file) => ({ ...file, root, name: prefix + readable(file.path) })));
  }
  return foreseen.sort((a, b) => ORDER.indexOf(a.change) - ORDER.indexOf(b.change) || compareText(a.name, b.name));
}

export const isInGit = ({ name }: Foreseen): boolean => /(^|\/)\.git\//.test(name);

const bytesAt = (folder: string, path: string, most = Infinity): Buffer | undefined => {
  const place = onDisk(`${toRaw(folder)}/${path}`);
  const stats = statsAt(place);
  return stats?.isFile() && stats.size <= most ? tolerate(UNREACHABLE, () => readFileSync(place)) : undefined;
};

/** Among git's own files, only refs and lost files are shown. New objects and logs are just their side effects. */
export function isWorthShowing(file: Foreseen, copy: ThrowawayCopy): boolean {
  const { name, path, root, change } = file;
  if (!isInGit(file)) return true;
  if (name.endsWith("/") || (isGitNoise(name) && !name.includes("/refs/"))) return false;
  if (change === "removed") return true;
  if (name.endsWith("/index")) {
    const index = join(root, readable(path));
    return !stageTheSame(dirname(index), index, join(copy.placesOf(root).upper, readable(path)));
  }
  return !isGitObject(name) && !/\/logs\/(?!refs\/stash)|\/ORIG_HEAD$/.test(name);
}

export function describeContents(
  files: Foreseen[],
  copy: ThrowawayCopy,
  isPrivate: (path: string) => boolean,
): Pick<Rehearsal, "diff" | "sizes"> {
  const textAt = (folder: string, path: string): string | undefined => {
    const bytes = bytesAt(folder, path, MAX_DIFFED.bytes);
    return decodeIfText(bytes);
  };
  // The diff of a changed file is more useful than the full text of an added or deleted one.
  const wanted = files.toSorted((a, b) => Number(b.change === "changed") - Number(a.change === "changed"));
  const sizeAt = (folder: string, path: string): number => statsAt(onDisk(`${toRaw(folder)}/${path}`))?.size ?? 0;
  const sizes: Rehearsal["sizes"] = [];
  let diff = "";
  for (const { root, path, name, change } of wanted.slice(0, MAX_DIFFED.files)) {
    if (diff.length > MAX_DIFFED.characters || isPrivate(join(root, readable(path)))) continue;
    const before = change === "added" ? "" : textAt(root, path);
    const after = change === "removed" ? "" : textAt(copy.placesOf(root).upper, path);
    if (before !== undefined && after !== undefined) diff += unifiedDiff(name, before, after, MAX_DIFFED.ms);
    else if (change === "changed" && !name.endsWith("/"))
      sizes.push({ path: name, before: sizeAt(root, path), after: sizeAt(copy.placesOf(root).upper, path) });
  }
  return { diff, ...(sizes.length > 0 && { sizes }) };
}
