import { homedir } from "node:os";
import { join, relative, sep } from "node:path";

/** Compares by component, so `/work-other` is not inside `/work`. A folder is inside itself. */
export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`);
}

/** Relative inside the workspace and absolute outside it. */
export const shortPath = (path: string, workspace: string): string =>
  isInside(path, workspace) ? relative(workspace, path) || "." : path;

export const withTilde = (path: string): string =>
  isInside(path, homedir()) ? join("~", relative(homedir(), path)) : path;
