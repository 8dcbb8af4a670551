import { movePath, toOrigin } from "../util/copy-paths.ts";
import type { PathGlob } from "../util/path-globs.ts";
import { isInside } from "../util/paths.ts";
import type { Checkout } from "./checkout.ts";

/**
 * Extends a path pattern so that it also matches in the subagents' workspace copies, including a pattern that names the
 * original's path.
 */
export function alsoInCopies(glob: PathGlob, { project, settings }: Checkout): PathGlob {
  const matches = (path: string): boolean => {
    const copy = [...project.checkouts].find((each) => each.settings.copy && isInside(path, each.settings.copy.top))
      ?.settings.copy;
    if (!copy) return glob.matches(path);
    const here = movePath(path, copy.top, settings.copy?.top ?? copy.originTop);
    return glob.matches(here) || glob.matches(toOrigin(path, copy));
  };
  return { ...glob, matches };
}
