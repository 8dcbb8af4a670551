import { existsSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { shortPath } from "../core/paths.ts";
import type { Place } from "../core/tool.ts";
import { missing } from "./text-file.ts";
import type { Workbench } from "./workbench.ts";

export interface Scope {
  /** What to hand to ripgrep. */
  target: string;
  wants(file: string): boolean;
}

/**
 * Where `search` and `list_files` look. The glob is applied here, because ripgrep's own would bring ignored files back.
 * One without a slash matches names at any depth.
 */
export function scopeOf(place: Place, glob: string | undefined, bench: Workbench): Scope {
  if (!existsSync(place.path)) throw missing(place, bench);
  const target = shortPath(place.path, bench.workspace);
  if (!glob) return { target, wants: () => true };
  const negated = glob.startsWith("!");
  const pattern = glob.slice(negated ? 1 : 0);
  const matches = picomatch(pattern.endsWith("/") ? `${pattern}**` : pattern, { dot: true });
  const fromTarget = (file: string): string => relative(place.path, resolve(bench.workspace, file));
  const fits = (file: string): boolean =>
    pattern.includes("/") ? matches(file) || (target !== "." && matches(fromTarget(file))) : matches(basename(file));
  return { target, wants: (file) => fits(file) !== negated };
}

export const withoutDot = (file: string): string => (file.startsWith("./") ? file.slice(2) : file);
