import { homedir } from "node:os";
import { isAbsolute, type PlatformPath, posix, win32 } from "node:path";

// Path helpers. In each, `platform` defaults to the current one. It is a parameter so that every platform's rules can
// be tested anywhere.

export type Platform = NodeJS.Platform;

export const HERE: Platform = process.platform;

/** On macOS, these path prefixes are aliases: `/private/tmp` and `/tmp` are the same folder. */
const MAC_ALIASES = /^(\/system\/volumes\/data)?(\/private(?=\/(tmp|var|etc)(\/|$)))?(?=\/)/;

export const pathsOf = (platform: Platform = HERE): PlatformPath => (platform === "win32" ? win32 : posix);

/**
 * Converts to forward slashes. Windows accepts both kinds, but bash, globs, git and stored records need forward
 * slashes.
 */
export const withSlashes = (path: string, platform: Platform = HERE): string =>
  platform === "win32" ? path.replaceAll("\\", "/") : path;

/** The path relative to `folder`, with forward slashes. If it is on another drive, the absolute path is returned. */
export const wayTo = (path: string, folder: string, platform: Platform = HERE): string =>
  withSlashes(pathsOf(platform).relative(folder, path), platform);

export const isTopOfDisk = (path: string): boolean => pathsOf(HERE).dirname(path) === path;

/** Compares by component, so `/work-other` is not inside `/work`. A folder is inside itself. */
export function isInside(path: string, folder: string, platform: Platform = HERE): boolean {
  if (platform === "win32" && rootOf(path) !== rootOf(folder)) return false;
  const way = wayTo(path, folder, platform);
  return way !== ".." && !way.startsWith("../");
}

/** Whether one of two folders is inside the other. */
export const overlaps = (a: string, b: string): boolean => isInside(a, b) || isInside(b, a);

/** A Windows path's drive or share, in a form that compares with `===`. */
export const rootOf = (path: string): string => win32.parse(win32.resolve(path)).root.toLowerCase();

/**
 * Normalizes letter case, Unicode form and the characters that HFS+ ignores, so that equivalent file names are equal.
 */
export function folded(name: string): string {
  if (/^[ -~]*$/.test(name)) return name.toLowerCase();
  const visible = name.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "");
  // Converting to upper case and back is needed to turn `ſ` into `s`.
  return visible.toLowerCase().toUpperCase().toLowerCase().normalize();
}

/**
 * Like `isInside`, but ignores letter case. Safety checks use it, because any system can mount a case-insensitive disk.
 */
export function mayBeInside(path: string, folder: string, platform: Platform = HERE): boolean {
  const loose = (each: string): string =>
    platform === "darwin" ? folded(each).replace(MAC_ALIASES, "") : folded(each);
  return isInside(loose(path), loose(folder), platform);
}

/** Returns a relative path if the path is inside the workspace, and an absolute path otherwise. */
export const shortPath = (path: string, workspace: string, platform: Platform = HERE): string =>
  isInside(path, workspace, platform) ? wayTo(path, workspace, platform) || "." : withSlashes(path, platform);

export const withTilde = (path: string): string =>
  isAbsolute(path) && isInside(path, homedir()) ? posix.join("~", wayTo(path, homedir())) : path;
