import { existsSync, readFileSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { isInside } from "../../util/paths.ts";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { findRepository, foldersFromRoot } from "../git/repository.ts";
import type { FolderEntry } from "./paths.ts";
import { entriesIn } from "./paths.ts";

const MAX_FOLDERS_FOR_REPOSITORIES = 1000;

/** One `.gitignore`, with the folder that its patterns start from. */
interface IgnoreFile {
  folder: string;
  /** The file's patterns. Absent if the file is empty or missing. */
  patterns?: Ignore;
}

/** Patterns are read as raw bytes, like the paths that they are matched against. */
const readIgnoreText = (path: string | Buffer): string =>
  tolerate([...UNREACHABLE, "EISDIR"], () => readFileSync(path, "latin1").replace(/^\xef\xbb\xbf/, "")) ?? "";

const ignoreFile = (folder: string, text: string): IgnoreFile => ({
  folder,
  patterns: text ? ignore({ ignorecase: false, allowRelativePaths: true }).add(text) : undefined,
});

/** The deepest ignore file with a matching pattern decides. */
function isIgnored(path: string, isFolder: boolean, files: readonly IgnoreFile[]): boolean {
  for (const { folder, patterns } of files.toReversed()) {
    if (!patterns) continue;
    const { ignored, unignored } = patterns.test(relative(folder, path) + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

export const escapeGlob = (path: string): string => path.replace(/[\\*?[\]{}]/g, "\\$&");

export const toRaw = (path: string | Buffer): string => Buffer.from(path).toString("latin1");

/**
 * The ignore files between the repository's root and the workspace. Returns undefined if they would hide the workspace
 * itself, such as an ignored scratch folder, because a user who works there wants to see its files.
 */
export function inheritedIgnores(workspace: string): IgnoreFile[] | undefined {
  const above = foldersFromRoot(workspace).slice(0, -1);
  const files = above.map((folder) => ignoreFile(toRaw(folder), readIgnoreText(join(folder, ".gitignore"))));
  return isIgnored(toRaw(join(workspace, "any-file")), false, files) ? undefined : files;
}

/**
 * Merges the ignore files from the workspace down to the target's parent into one, with patterns relative to the
 * workspace.
 */
export function ignoresDownTo(target: string, workspace: string): string {
  const path = resolve(workspace, target);
  if (path === workspace || !isInside(path, workspace)) return "";
  const names = relative(workspace, path).split(sep);
  const root = findRepository(path)?.root ?? workspace;
  const texts = names.map((_, depth) => {
    const folder = names.slice(0, depth);
    // An ignore file does not reach into a nested repository.
    if (!isInside(join(workspace, ...folder), root)) return "";
    const prefix = folder.map((name) => `/${escapeGlob(toRaw(name))}`).join("");
    // A pattern is relative to its `.gitignore` only if it has a slash before its last character. Others match at any
    // depth.
    return readIgnoreText(join(workspace, ...folder, ".gitignore")).replace(
      /^(?!#)(?=.*\/\S)(!?)\/?/gm,
      (_start, negation) => `${negation}${prefix}/`,
    );
  });
  return texts.filter(Boolean).join("\n");
}

/** Yields each folder below `start`, breadth first, with the wanted entries that no `.gitignore` hides. */
export function* walkVisible(
  start: string,
  workspace: string,
  wants: (entry: FolderEntry) => boolean,
): Generator<{ path: string; entries: FolderEntry[] }> {
  const between = ignoreFile(toRaw(workspace), ignoresDownTo(start, workspace));
  const isNested = isInside(findRepository(start)?.root ?? sep, workspace);
  const inherited = isNested ? [] : (inheritedIgnores(workspace) ?? []);
  const queue = [{ path: start, outer: isInside(start, workspace) ? [...inherited, between] : [] }];
  for (const { path, outer } of queue) {
    const all = entriesIn(path);
    const above = all.some(({ name }) => name === ".git") ? [] : outer;
    const hasOwn = all.some(({ name }) => name === ".gitignore");
    const files = hasOwn ? [...above, ignoreFile(toRaw(path), readIgnoreText(join(path, ".gitignore")))] : above;
    const prefix = toRaw(path) + sep;
    const entries = all.filter(
      ({ name, kind }) =>
        wants({ name, kind }) && name !== ".git" && !isIgnored(prefix + toRaw(name), kind === "folder", files),
    );
    yield { path, entries };
    for (const { name, kind } of entries) if (kind === "folder") queue.push({ path: join(path, name), outer: files });
  }
}

/** The outermost repositories below `start` that a `.gitignore` above them could reach into. */
export function findNestedRepositories(start: string, workspace: string): string[] {
  const hasRules = existsSync(join(start, ".gitignore")) || ignoresDownTo(start, workspace) !== "";
  if (!hasRules || !isInside(start, workspace)) return [];
  const roots: string[] = [];
  let folders = 0;
  for (const { path } of walkVisible(start, workspace, ({ kind }) => kind === "folder")) {
    if (!roots.some((root) => isInside(path, root)) && existsSync(join(path, ".git"))) roots.push(path);
    folders++;
    if (folders === MAX_FOLDERS_FOR_REPOSITORIES) break;
  }
  return roots;
}
