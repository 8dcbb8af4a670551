import { basename, dirname, join } from "node:path";
import { type CopyPlace, toCopy } from "../../util/copy-paths.ts";
import { isInside, wayTo } from "../../util/paths.ts";
import { readState } from "./files.ts";
import { realPath, storeOf } from "./paths.ts";

/** The folder that holds a project's copies. Each copy is in `NAME`, and Reins's data about it is in `.NAME`. */
export const copiesFolderOf = (reinsHome: string, originTop: string): string =>
  join(reinsHome, "copies", basename(storeOf(reinsHome, originTop)));

export const dataFolderOf = (top: string): string => join(dirname(top), `.${basename(top)}`);

/** The path of the file that describes a copy. The copy counts as existing once this file is written. */
export const recordFileOf = (top: string): string => join(dataFolderOf(top), "copy.json");

/** Resolves a path for work in a workspace copy. A path or a link into the original is redirected to the copy. */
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
