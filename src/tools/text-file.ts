import { type Stats, statSync } from "node:fs";
import { MISSING, tolerate } from "../system/errors.ts";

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
