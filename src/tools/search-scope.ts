import { basename, isAbsolute, resolve } from "node:path";
import picomatch from "picomatch";
import type { ResolvedPath } from "../core/tool.ts";
import { PLATFORM, resolveTyped } from "../system/platform.ts";
import { shortPath, wayTo, withSlashes } from "../util/paths.ts";
import type { ToolContext } from "./context.ts";
import { missing } from "./path-errors.ts";
import { statFile, statIfThere } from "./text-file.ts";

export interface Scope {
  /** The folder or file to search, as it is shown in the results. */
  target: string;
  wants(file: string): boolean;
}

/**
 * Decides which files `search` and `list_files` look at. The glob is applied here, because ripgrep's `--glob` would
 * also match ignored files. A glob without a slash matches names at any depth.
 */
export function scopeOf(place: ResolvedPath, glob: string | undefined, context: ToolContext): Scope {
  const target = shortPath(place.path, context.workspace);
  const isFolder = statIfThere(place.path)?.isDirectory();
  if (!isFolder && !statFile(place.path, target)) throw missing(place, context);
  if (!glob) return { target, wants: () => true };
  const negated = glob.startsWith("!");
  const pattern = inSlashes(glob.slice(negated ? 1 : 0), context.workspace).normalize();
  const whole = pattern.endsWith("/") ? `${pattern}**` : pattern;
  // Web frameworks use folder names such as `(shop)` and `[...slug]`, so brackets are also matched literally.
  const isMatch = picomatch([whole, whole.replace(/(?<!\\)[()[\]]/g, "\\$&")], { dot: true });
  const matches = (file: string): boolean => isMatch(file.normalize());
  const fromTarget = (file: string): string => wayTo(resolve(context.workspace, file), place.path);
  const fromWorkspace = (file: string): string =>
    isAbsolute(pattern) ? withSlashes(resolve(context.workspace, file)) : file;
  const fits = (file: string): boolean =>
    pattern.includes("/")
      ? matches(fromWorkspace(file)) || (target !== "." && matches(fromTarget(file)))
      : matches(basename(file));
  return { target, wants: (file) => fits(file) !== negated };
}

/** In a glob on Windows, a backslash is a path separator, unless it escapes a bracket. */
function inSlashes(glob: string, workspace: string): string {
  if (PLATFORM !== "win32") return glob;
  return isAbsolute(glob) ? withSlashes(resolveTyped(workspace, glob)) : glob.replace(/\\(?![()[\]])/g, "/");
}

/** Ripgrep treats a bare `-` as standard input, even after `--`. */
export const asOperand = (target: string): string => (target === "-" ? "./-" : target);

export const withoutDot = (file: string): string => (file.startsWith("./") ? file.slice(2) : file);
