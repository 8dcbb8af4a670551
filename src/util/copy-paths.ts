import { join, relative } from "node:path";
import { isInside } from "./paths.ts";

/** Where a copy of a project lies, and the folder that it stands in for. */
export interface CopyPlace {
  name: string;
  /** The copy's top folder. */
  top: string;
  /** The user's own folder, also for a copy of a copy. */
  originTop: string;
}

/** Moves a path from one folder to another. A path outside `from` stays as it is. */
export const movePath = (path: string, from: string, to: string): string =>
  isInside(path, from) ? join(to, relative(from, path)) : path;

/** The copy's counterpart of a path in the original. Any other path stays as it is. */
export const toCopy = (path: string, copy: CopyPlace | undefined): string =>
  !copy || isInside(path, copy.top) ? path : movePath(path, copy.originTop, copy.top);

/** The original's counterpart of a path in the copy. Any other path stays as it is. */
export const toOrigin = (path: string, copy: CopyPlace | undefined): string =>
  copy ? movePath(path, copy.top, copy.originTop) : path;
