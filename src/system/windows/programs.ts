import { win32 } from "node:path";

type Env = NodeJS.ProcessEnv;
type Exists = (path: string) => boolean;

const STARTABLE = [".com", ".exe", ".bat", ".cmd"];

/**
 * Reads a variable ignoring case, as Windows does. A copy of the environment is case-sensitive, and usually has `Path`.
 */
export const variable = (env: Env, name: string): string | undefined =>
  Object.entries(env).findLast(([key]) => key.toUpperCase() === name.toUpperCase())?.[1];

/**
 * Keeps only the last value of each variable, ignoring case. Given `Path` and `PATH`, Node would pass on the one that
 * sorts first.
 */
export function dedupeVariables(env: Env): Env {
  const byName = new Map(Object.entries(env).map((entry) => [entry[0].toUpperCase(), entry]));
  return Object.fromEntries(byName.values());
}

export const foldersOnPath = (env: Env): string[] =>
  (variable(env, "PATH") ?? "")
    .split(";")
    .map((folder) => folder.replaceAll('"', ""))
    .filter((folder) => win32.isAbsolute(folder));

/**
 * Resolves a program's name to a file. Windows itself would search the current folder first, and so could run a
 * `git.exe` from a downloaded project.
 */
export function findProgram(name: string, cwd: string, env: Env, exists: Exists): string | undefined {
  const places = /[\\/]/.test(name) ? [cwd] : foldersOnPath(env);
  const endings = STARTABLE.includes(win32.extname(name).toLowerCase()) ? [""] : STARTABLE;
  const candidates = places.flatMap((folder) => endings.map((ending) => win32.resolve(folder, name + ending)));
  // A script that is given by its path is started through its `#!` line.
  return [...candidates, ...(/[\\/]/.test(name) ? [win32.resolve(cwd, name)] : [])].find(exists);
}
