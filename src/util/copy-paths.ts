import { join, relative } from "node:path";
import { isInside, withSlashes, withTilde } from "./paths.ts";

/** The location of a project's copy, and of the original folder. */
export interface CopyPlace {
  name: string;
  /** The copy's top folder. */
  top: string;
  /** The top folder of the user's original project, even if this is a copy of a copy. */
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

/** Whether a command line names the original folder by its full path, or by its path from the home folder. */
export function namesOrigin(line: string, { top, originTop }: CopyPlace): boolean {
  const simplify = (text: string): string =>
    withSlashes(text.replace(/\\(?=[ ()&'])|["']/g, "")).replace(/\$HOME\b|\$\{HOME\}/g, "~");
  const spell = (path: string): string[] => [path, withTilde(path)].map(simplify);
  // The copy may lie inside the original.
  const text = spell(top).reduce((rest, path) => rest.replaceAll(path, "copy"), simplify(line));
  return spell(originTop).some((path) =>
    text.split(path).some((after, i, parts) => {
      const startsPath = i > 0 && /(^|[^\w./-]|:\/\/|\s-\w)$/.test(parts[i - 1] ?? "");
      return startsPath && /^($|[\s/;:,&|)`<>])/.test(after);
    }),
  );
}
