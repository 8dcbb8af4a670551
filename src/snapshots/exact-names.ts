import { readdirSync } from "node:fs";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { onDisk, parentOf } from "./change.ts";

/**
 * Returns a test of whether a path's folder lists exactly that name. A disk that ignores letter case would find the
 * renamed `A` when asked for `a`. Each folder is listed once, and one that cannot be listed passes.
 */
export function createNameCheck(root: string): (path: string) => boolean {
  const listings = new Map<string, Set<string> | undefined>();
  const list = (folder: string): Set<string> | undefined =>
    tolerate(UNREACHABLE, () => new Set(readdirSync(onDisk(`${root}/${folder}`), "latin1")));
  return (path) => {
    const parent = parentOf(path);
    if (!listings.has(parent)) listings.set(parent, list(parent));
    return listings.get(parent)?.has(path.slice(path.lastIndexOf("/") + 1)) ?? true;
  };
}
