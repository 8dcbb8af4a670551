import { closeSync, cpSync, type Dirent, lstatSync, mkdirSync, openSync, readdirSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { readOwnAttributes } from "../../system/files/attributes.ts";
import { statsAt } from "../../system/files/paths.ts";
import { isInCache } from "../folders.ts";

/** Whether a path inside a generated folder is a cache, which tools rewrite as they run. */
export const isInnerCache = (path: string): boolean => isInCache(path) || /^\.tmp(\/|$)/.test(path);

/** Whether an overlay's upper layer holds a change to anything but a cache. */
export function holdsChanges(layer: string): boolean {
  const entries = tolerate(UNREACHABLE, () => readdirSync(layer, { recursive: true, withFileTypes: true })) ?? [];
  const isChange = (entry: Dirent): boolean =>
    !entry.isDirectory() && !isInnerCache(relative(layer, join(entry.parentPath, entry.name)));
  return entries.some(isChange);
}

/** Whether a folder of a layer hides the folder below it, because that was removed and then made again. */
function isOpaque(folder: string): boolean {
  const file = openSync(folder, "r");
  try {
    const attributes = readOwnAttributes(file);
    return ["user", "trusted"].some((kind) => attributes.get(`${kind}.overlay.opaque`)?.toString() === "y");
  } finally {
    closeSync(file);
  }
}

/** Repeats the changes of an overlay's upper layer in a real folder. In a layer, a device marks a removed path. */
export function replayLayer(layer: string, folder: string): void {
  const stats = lstatSync(layer);
  const addsToFolder = stats.isDirectory() && statsAt(folder)?.isDirectory() && !isOpaque(layer);
  if (!addsToFolder) rmSync(folder, { recursive: true, force: true });
  if (stats.isFile() || stats.isSymbolicLink()) cpSync(layer, folder, { verbatimSymlinks: true });
  if (!stats.isDirectory()) return;
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(layer)) replayLayer(join(layer, name), join(folder, name));
}
