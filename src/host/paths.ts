import { hash } from "node:crypto";
import { existsSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

const MOST_LINKS = 40;

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** Where a path really leads, also when its end does not exist yet or is a link to nothing. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (links > MOST_LINKS || dirname(path) === path) throw error;
  }
  const place = join(realPath(dirname(path), links), basename(path));
  const target = linkTarget(place);
  return target === undefined ? place : realPath(resolve(dirname(place), target), links + 1);
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

export const resolveTyped = (folder: string, path: string): string =>
  resolve(folder, path.replace(/^~(?=\/|$)/, homedir));

/** The names in a folder, sorted; none if it cannot be listed. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** From the repository's root down to `folder`; just `folder` outside a repository. */
export function foldersFromRoot(folder: string): string[] {
  const chain = [folder];
  for (let top = folder; !existsSync(join(top, ".git")); top = dirname(top)) {
    if (dirname(top) === top) return [folder];
    chain.unshift(dirname(top));
  }
  return chain;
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
