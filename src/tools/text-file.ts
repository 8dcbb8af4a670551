import { existsSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { distance } from "fastest-levenshtein";
import type { ResolvedPath } from "../core/tool.ts";
import { MISSING, tolerate } from "../system/errors.ts";
import { namesIn } from "../system/files/paths.ts";
import { isInside, shortPath, withSlashes } from "../util/paths.ts";
import { asTyped } from "../util/text.ts";
import type { ToolContext } from "./context.ts";

export const stampOf = ({ size, mtimeMs }: Stats): string => `${size} ${mtimeMs}`;

export const statIfThere = (path: string): Stats | undefined => tolerate(MISSING, () => statSync(path));

/** Undefined if nothing is there. Anything but a regular file is an error: opening a pipe would wait for ever. */
export function statFile(path: string, name: string): Stats | undefined {
  const stats = statIfThere(path);
  if (stats?.isDirectory()) throw new Error(`${name} is a folder. Use list_files to see what is in it.`);
  if (stats && !stats.isFile()) throw new Error(`${name} is a pipe, socket or device, not a regular file.`);
  return stats;
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

export function checkRoomFor(path: string, given: string, workspace: string): void {
  if (withSlashes(given).endsWith("/"))
    throw new Error(`${given} names a folder. Give a file in it; its folders are made with it.`);
  const above = nearestExisting(path);
  if (!statSync(above).isDirectory())
    throw new Error(`${shortPath(above, workspace)} is a file, so nothing can be inside it. Use another path.`);
}

/** The "does not exist" error for a path. It suggests names that are similar to the first missing part of the path. */
export function missing({ path }: ResolvedPath, { workspace }: ToolContext): Error {
  if (!existsSync(workspace)) return new Error(`the workspace ${workspace} no longer exists. Tell the user.`);
  const folder = nearestExisting(path);
  const loosely = (name: string): string => asTyped(name).toLowerCase();
  const wanted = loosely(relative(folder, path).split(sep)[0] ?? "");
  const stem = (name: string): string => name.replace(/(?<=.)\.[^.]*$/, "");
  const near = (isInside(folder, workspace) ? namesIn(folder) : [])
    .map((name) => ({
      name,
      gap: stem(loosely(name)) === stem(wanted) ? 0 : distance(loosely(name), wanted),
    }))
    .filter(({ gap }) => gap <= Math.max(2, wanted.length / 3))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, 3)
    .map(({ name }) => shortPath(join(folder, name), workspace));
  const next =
    near.length > 0
      ? `Did you mean ${near.join(" or ")}?`
      : `Find it with list_files and the glob "${basename(path)}".`;
  return new Error(`${shortPath(path, workspace)} does not exist. ${next}`);
}
