import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { distance } from "fastest-levenshtein";
import type { ResolvedPath } from "../core/tool.ts";
import { walkVisible } from "../system/files/ignores.ts";
import { namesIn } from "../system/files/paths.ts";
import { isInside, shortPath, withSlashes } from "../util/paths.ts";
import { asTyped } from "../util/text.ts";
import type { ToolContext } from "./context.ts";
import { statIfThere } from "./text-file.ts";

// Error messages about wrong paths. Each includes what the model needs for its next call, which saves a request.

const MAX_SUGGESTED = 3;
const MAX_LISTED = 30;
const MAX_SEARCHED_FOLDERS = 200;

const loosely = (name: string): string => asTyped(name).toLowerCase();

export function rejectFolder({ path }: ResolvedPath, context: ToolContext): void {
  if (!statIfThere(path)?.isDirectory()) return;
  const listing = describeEntries(path, context) ?? "Use list_files to see what is in it.";
  throw new Error(`${shortPath(path, context.workspace)} is a folder. Call again with the path of a file. ${listing}`);
}

/** The "does not exist" error for a path. It suggests similar names, or else lists the nearest folder. */
export function missing({ path }: ResolvedPath, context: ToolContext): Error {
  const { workspace } = context;
  if (!existsSync(workspace)) return new Error(`the workspace ${workspace} no longer exists. Tell the user.`);
  const problem = `${shortPath(path, workspace)} does not exist.`;
  const folder = nearestExisting(path);
  const similar = isInside(folder, workspace) ? findSimilarNames(path, folder) : [];
  const elsewhere = findElsewhere(basename(path), context);
  const suggested = (elsewhere.length > 0 ? elsewhere : similar).slice(0, MAX_SUGGESTED);
  if (suggested.length > 0)
    return new Error(`${problem} Did you mean ${suggested.map((each) => shortPath(each, workspace)).join(" or ")}?`);
  const listing = isInside(folder, workspace) ? describeEntries(folder, context) : undefined;
  return new Error(`${problem} ${listing ?? `Find it with list_files and the glob "${basename(path)}".`}`);
}

/** The entries of `folder` that are close to the first missing part of `path`. */
function findSimilarNames(path: string, folder: string): string[] {
  const wanted = loosely(relative(folder, path).split(sep)[0] ?? "");
  const stem = (name: string): string => name.replace(/(?<=.)\.[^.]*$/, "");
  return namesIn(folder)
    .map((name) => ({ name, gap: stem(loosely(name)) === stem(wanted) ? 0 : distance(loosely(name), wanted) }))
    .filter(({ gap }) => gap <= Math.max(2, wanted.length / 3))
    .sort((a, b) => a.gap - b.gap)
    .map(({ name }) => join(folder, name));
}

/** Finds files of this name in other folders. A very common name, such as index.ts, gives no suggestions. */
function findElsewhere(name: string, { workspace, mayShow }: ToolContext): string[] {
  const found: string[] = [];
  let folders = 0;
  for (const { path, entries } of walkVisible(
    workspace,
    workspace,
    (each) => each.kind === "folder" || each.name === name,
  )) {
    const file = join(path, name);
    if (entries.some((each) => each.name === name) && mayShow({ path: file, named: file })) found.push(file);
    folders++;
    if (folders === MAX_SEARCHED_FOLDERS) break;
  }
  return found.length > MAX_SUGGESTED ? [] : found;
}

function describeEntries(folder: string, { workspace, mayShow }: ToolContext): string | undefined {
  if (!mayShow({ path: folder, named: folder })) return undefined;
  const [top] = walkVisible(folder, workspace, () => true);
  const pathOf = (name: string): string => shortPath(join(folder, name), workspace);
  const paths = (top?.entries ?? []).map(({ name, kind }) => pathOf(name) + (kind === "folder" ? "/" : "")).sort();
  if (paths.length === 0) return undefined;
  const more = paths.length > MAX_LISTED ? [`[${paths.length - MAX_LISTED} more. Use list_files for them.]`] : [];
  const owner = folder === workspace ? "The workspace" : shortPath(folder, workspace);
  return [`${owner} holds:`, ...paths.slice(0, MAX_LISTED), ...more].join("\n");
}

/**
 * A model may put an invented start, such as `/workspace/` or just `/`, before a file of the workspace. It is corrected
 * here, since the user would otherwise be asked about a path outside the workspace that does not exist.
 */
export function rejectInventedRoot({ named }: ResolvedPath, { workspace }: ToolContext): void {
  if (isInside(named, workspace) || existsSync(named)) return;
  const folder = dirname(named);
  if (existsSync(folder) && dirname(folder) !== folder) return;
  const parts = named.split(sep).slice(1);
  const endings = parts.map((_, index) => parts.slice(index).join("/"));
  const meant = endings.find((ending) => existsSync(join(workspace, ending)));
  if (meant) throw new Error(`${named} does not exist. Paths start at the workspace. Did you mean ${meant}?`);
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

export function checkRoomFor(path: string, given: string, workspace: string): void {
  if (withSlashes(given).endsWith("/"))
    throw new Error(`${given} names a folder. Give a file in it; its folders are made with it.`);
  const above = nearestExisting(path);
  if (!statSync(above).isDirectory())
    throw new Error(`${shortPath(above, workspace)} is a file, so nothing can be inside it. Use another path.`);
}
