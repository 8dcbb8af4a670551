import picomatch from "picomatch";
import { isInside, pathsOf, wayTo, withSlashes } from "./paths.ts";

/** A pattern for paths, as in `.gitignore`: one with no slash matches a name at any depth, and a folder includes its contents. */
export interface PathGlob {
  /** The pattern as the user wrote it, for use in messages. */
  typed: string;
  matches(path: string): boolean;
}

/** A relative pattern starts at each of `bases`. `/path` is absolute, and `~/path` starts at `home`. */
export function parseGlob(typed: string, bases: string[], home: string): PathGlob {
  const pattern = withSlashes(typed.trim()).replace(/(?<=.)\/+$/, "");
  const { root } = pathsOf().parse(pattern);
  if (root) return matchFrom(typed, [root], pattern.slice(root.length));
  if (/^~(\/|$)/.test(pattern)) return matchFrom(typed, [home], pattern.slice(2));
  if (!pattern.includes("/") && pattern !== ".") return matchFrom(typed, bases, `**/${pattern}`);
  const [dots = ""] = /^(\.\.?(\/|$))*/.exec(pattern) ?? [];
  const starts = bases.map((base) => pathsOf().resolve(base, dots));
  return matchFrom(typed, starts, pattern.slice(dots.length));
}

function matchFrom(typed: string, bases: string[], pattern: string): PathGlob {
  // Web frameworks use folder names such as `(shop)` and `[id]`, so brackets are also matched literally.
  const forms = [pattern, pattern.replace(/(?<!\\)[()[\]]/g, "\\$&")].map((form) => form.normalize() || "**");
  const isMatch = picomatch([...forms, ...forms.map((form) => `${form}/**`)], {
    dot: true,
    nocase: true,
    nonegate: true,
  });
  const matchesFrom = (base: string, path: string): boolean => {
    if (path.startsWith(`${base}/`)) return isMatch(path.slice(base.length + 1));
    return isInside(path, base) && isMatch(wayTo(path, base));
  };
  return { typed, matches: (path) => bases.some((base) => matchesFrom(base.normalize(), path.normalize())) };
}

export const findGlob = (globs: readonly PathGlob[], ...paths: string[]): PathGlob | undefined =>
  globs.find((glob) => paths.some(glob.matches));
