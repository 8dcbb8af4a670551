import { existsSync, type Stats, statSync } from "node:fs";
import { dirname } from "node:path";
import { MISSING, tolerate } from "../system/errors.ts";
import { shortPath, withSlashes } from "../util/paths.ts";

export const stampOf = ({ size, mtimeMs }: Stats): string => `${size} ${mtimeMs}`;

export const statIfThere = (path: string): Stats | undefined => tolerate(MISSING, () => statSync(path));

/**
 * Returns a file's stats, or undefined if it does not exist. Anything but a regular file is an error: opening a pipe
 * would wait for ever.
 */
export function statFile(path: string, name: string): Stats | undefined {
  const stats = statIfThere(path);
  if (stats?.isDirectory()) throw new Error(`${name} is a folder, not a file.`);
  if (stats && !stats.isFile()) throw new Error(`${name} is a pipe, socket or device, not a regular file.`);
  return stats;
}

export const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

export function checkRoomFor(path: string, given: string, workspace: string): void {
  if (withSlashes(given).endsWith("/"))
    throw new Error(`${given} names a folder. Give a file in it; its folders are made with it.`);
  const above = nearestExisting(path);
  if (!statSync(above).isDirectory())
    throw new Error(`${shortPath(above, workspace)} is a file, so nothing can be inside it. Use another path.`);
}
