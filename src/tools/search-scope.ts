import { basename, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { shortPath } from "../core/paths.ts";
import type { Place } from "../core/tool.ts";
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
export function scopeOf(place: Place, glob: string | undefined, context: ToolContext): Scope {
  const target = shortPath(place.path, context.workspace);
  const isFolder = statIfThere(place.path)?.isDirectory();
  if (!isFolder && !statFile(place.path, target)) throw missing(place, context);
  if (!glob) return { target, wants: () => true };
  const negated = glob.startsWith("!");
  const pattern = glob.slice(negated ? 1 : 0).normalize();
  const whole = pattern.endsWith("/") ? `${pattern}**` : pattern;
  // Routes are named `(shop)` and `[...slug]`, so each bracket may also mean itself.
  const isMatch = picomatch([whole, whole.replace(/(?<!\\)[()[\]]/g, "\\$&")], { dot: true });
  const matches = (file: string): boolean => isMatch(file.normalize());
  const fromTarget = (file: string): string => relative(place.path, resolve(context.workspace, file));
  const fromWorkspace = (file: string): string => (pattern.startsWith("/") ? resolve(context.workspace, file) : file);
  const fits = (file: string): boolean =>
    pattern.includes("/")
      ? matches(fromWorkspace(file)) || (target !== "." && matches(fromTarget(file)))
      : matches(basename(file));
  return { target, wants: (file) => fits(file) !== negated };
}

/** Ripgrep takes a bare `-` for its input, even after `--`. */
export const asOperand = (target: string): string => (target === "-" ? "./-" : target);

export const withoutDot = (file: string): string => (file.startsWith("./") ? file.slice(2) : file);
