import { basename, isAbsolute, resolve } from "node:path";
import picomatch from "picomatch";
import type { ResolvedPath } from "../core/tool.ts";
import { PLATFORM, resolveTyped } from "../system/platform.ts";
import { shortPath, wayTo, withSlashes } from "../util/paths.ts";
import type { ToolContext } from "./context.ts";
import { missing, statFile, statIfThere } from "./text-file.ts";

export interface Scope {
  /** As the results name it. */
  target: string;
  wants(file: string): boolean;
}

/**
 * Where `search` and `list_files` look. The glob is applied here, because ripgrep's own would bring ignored files back.
 * One without a slash matches names at any depth.
 */
export function scopeOf(place: ResolvedPath, glob: string | undefined, context: ToolContext): Scope {
  const target = shortPath(place.path, context.workspace);
  const isFolder = statIfThere(place.path)?.isDirectory();
  if (!isFolder && !statFile(place.path, target)) throw missing(place, context);
  if (!glob) return { target, wants: () => true };
  const negated = glob.startsWith("!");
  const pattern = inSlashes(glob.slice(negated ? 1 : 0), context.workspace).normalize();
  const whole = pattern.endsWith("/") ? `${pattern}**` : pattern;
  // Routes are named `(shop)` and `[...slug]`, so each bracket may also mean itself.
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

/** In a glob on Windows, a backslash parts folders unless it stands before a bracket. */
function inSlashes(glob: string, workspace: string): string {
  if (PLATFORM !== "win32") return glob;
  return isAbsolute(glob) ? withSlashes(resolveTyped(workspace, glob)) : glob.replace(/\\(?![()[\]])/g, "/");
}

/** Ripgrep takes a bare `-` for its input, even after `--`. */
export const asOperand = (target: string): string => (target === "-" ? "./-" : target);

export const withoutDot = (file: string): string => (file.startsWith("./") ? file.slice(2) : file);
