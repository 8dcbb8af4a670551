import { basename, dirname, join } from "node:path";
import { type CopyPlace, toCopy } from "../../util/copy-paths.ts";
import { isInside, wayTo } from "../../util/paths.ts";
import { readState } from "./files.ts";
import { realPath, storeOf } from "./paths.ts";

/** Holds each copy of a project as `NAME`, and what Reins knows about it as `.NAME`. */
export const copiesFolderOf = (reinsHome: string, originTop: string): string =>
  join(reinsHome, "copies", basename(storeOf(reinsHome, originTop)));

export const dataFolderOf = (top: string): string => join(dirname(top), `.${basename(top)}`);

/** A copy exists from the moment that this file is written. */
export const recordFileOf = (top: string): string => join(dataFolderOf(top), "copy.json");

/** Where a path really leads for work in a copy. Neither the original's path nor a link can lead to the original. */
export function resolveInCopy(path: string, copy: CopyPlace | undefined): string {
  const real = realPath(toCopy(path, copy));
  const moved = toCopy(real, copy);
  if (moved === real) return real;
  const resolved = realPath(moved);
  if (toCopy(resolved, copy) === resolved) return resolved;
  throw new Error(`${path} is a link that leads out of this copy of the workspace, to the original.`);
}

/** The copy that a path lies in, if any. */
export function findCopyPlace(path: string, reinsHome: string): CopyPlace | undefined {
  const all = join(reinsHome, "copies");
  const [project, name] = isInside(path, all) ? wayTo(path, all).split("/") : [];
  if (!project || !name) return undefined;
  const top = join(all, project, name);
  const { originTop } = readState<CopyPlace>(recordFileOf(top));
  return originTop === undefined ? undefined : { name, top, originTop };
}
