import { hash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { isInside } from "../../util/paths.ts";
import { hasCode, tolerate, UNREACHABLE } from "../errors.ts";

const MAX_LINKS = 40;

/** Resolves symlinks. Unlike `realpath`, it also works if the path does not exist yet or is a dangling link. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!hasCode(error, UNREACHABLE) || links > MAX_LINKS) throw error;
  }
  // The root itself is missing, as with a Windows drive that does not exist.
  if (dirname(path) === path) return path;
  const place = join(realPath(dirname(path), links), basename(path));
  const target = linkTarget(place);
  return target === undefined ? place : realPath(resolve(dirname(place), target), links + 1);
}

/** Like `realPath`, but returns the path unchanged if it cannot be resolved, as with a circular link. */
export const resolveLinks = (path: string): string => tolerate(UNREACHABLE, () => realPath(path)) ?? path;

export const isHomeOrAbove = (folder: string): boolean => isInside(realPath(homedir()), folder);

export const linkTarget = (path: string): string | undefined =>
  tolerate([...UNREACHABLE, "EINVAL"], () => readlinkSync(path));

/** The sorted names in a folder. Empty if the folder is missing or this user may not list it. */
export const namesIn = (folder: string): string[] => tolerate(UNREACHABLE, () => readdirSync(folder).sort()) ?? [];

/**
 * Finds an existing path whose Unicode form differs. macOS saves accented letters decomposed, but people type them
 * composed.
 */
export function asSaved(path: string): string {
  if (path.normalize("NFD") === path.normalize("NFC") || existsSync(path)) return path;
  const folder = asSaved(dirname(path));
  const name = basename(path);
  const names = namesIn(folder);
  return join(
    folder,
    names.includes(name) ? name : (names.find((each) => each.normalize() === name.normalize()) ?? name),
  );
}

/** Where everything stored about one workspace lives. */
export const storeOf = (reinsHome: string, workspace: string): string =>
  join(
    reinsHome,
    "workspaces",
    `${
      basename(workspace)
        .replace(/[^\w-]/g, "")
        .slice(0, 24) || "folder"
    }-${hash("sha256", workspace).slice(0, 12)}`,
  );

export interface FolderEntry {
  name: string;
  kind: "file" | "folder" | "link";
}

/** The entries of a folder. Empty if the path is not a folder or this user may not list it. */
export const entriesIn = (folder: string): FolderEntry[] =>
  (tolerate(UNREACHABLE, () => readdirSync(folder, { withFileTypes: true })) ?? []).map((entry) => {
    if (entry.isSymbolicLink()) return { name: entry.name, kind: "link" };
    return { name: entry.name, kind: entry.isDirectory() ? "folder" : "file" };
  });

export const statsAt = (path: string | Buffer): Stats | undefined =>
  tolerate(UNREACHABLE, () => lstatSync(path, { throwIfNoEntry: false }));
