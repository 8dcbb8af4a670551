import { homedir } from "node:os";
import { type PlatformPath, posix, win32 } from "node:path";

// `platform` is this machine's unless it is given, so that every platform's rules can be tested on any.

export type Platform = NodeJS.Platform;

export const HERE: Platform = process.platform;

/** macOS shows these folders at the top as well. */
const MAC_ALIASES = /^(\/system\/volumes\/data)?(\/private(?=\/(tmp|var|etc)(\/|$)))?(?=\/)/;

export const pathsOf = (platform: Platform = HERE): PlatformPath => (platform === "win32" ? win32 : posix);

/** Windows takes either slash. Bash, globs, git and stored records take only this one. */
export const withSlashes = (path: string, platform: Platform = HERE): string =>
  platform === "win32" ? path.replaceAll("\\", "/") : path;

/** The way from a folder to a path, in forward slashes. To another drive there is none, and it is the whole path. */
export const wayTo = (path: string, folder: string, platform: Platform = HERE): string =>
  withSlashes(pathsOf(platform).relative(folder, path), platform);

/** Compares by component, so `/work-other` is not inside `/work`. A folder is inside itself. */
export function isInside(path: string, folder: string, platform: Platform = HERE): boolean {
  if (platform === "win32" && rootOf(path) !== rootOf(folder)) return false;
  const way = wayTo(path, folder, platform);
  return way !== ".." && !way.startsWith("../");
}

/** A Windows path's drive or share, in a form that compares with `===`. */
export const rootOf = (path: string): string => win32.parse(win32.resolve(path)).root.toLowerCase();

/** The same for all names that some disk takes for one: by letter case, Unicode form, or what HFS+ passes over. */
export function folded(name: string): string {
  if (/^[ -~]*$/.test(name)) return name.toLowerCase();
  const visible = name.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "");
  // Only by way of the capitals does `ſ` become `s`.
  return visible.toLowerCase().toUpperCase().toLowerCase().normalize();
}

/** For a guard: true also where only a disk that folds names would say so. Any system can mount such a disk. */
export function mayBeInside(path: string, folder: string, platform: Platform = HERE): boolean {
  const loose = (each: string): string =>
    platform === "darwin" ? folded(each).replace(MAC_ALIASES, "") : folded(each);
  return isInside(loose(path), loose(folder), platform);
}

/** Relative inside the workspace and absolute outside it. */
export const shortPath = (path: string, workspace: string, platform: Platform = HERE): string =>
  isInside(path, workspace, platform) ? wayTo(path, workspace, platform) || "." : withSlashes(path, platform);

export const withTilde = (path: string): string =>
  isInside(path, homedir()) ? posix.join("~", wayTo(path, homedir())) : path;
