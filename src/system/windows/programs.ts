import { win32 } from "node:path";

type Env = NodeJS.ProcessEnv;
type Exists = (path: string) => boolean;

const STARTABLE = [".com", ".exe", ".bat", ".cmd"];

/** Windows ignores the case of a variable's name. A copy of the environment does not, and mostly has `Path`. */
export const variable = (env: Env, name: string): string | undefined =>
  Object.entries(env).findLast(([key]) => key.toUpperCase() === name.toUpperCase())?.[1];

/** With each name once, as it was set last. Of `Path` and `PATH`, Node would pass on the first in the alphabet. */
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
 * The file that a program's name stands for. Windows itself would look in the current folder first, and so run a
 * downloaded project's own `git.exe`.
 */
export function findProgram(name: string, cwd: string, env: Env, exists: Exists): string | undefined {
  const places = /[\\/]/.test(name) ? [cwd] : foldersOnPath(env);
  const endings = STARTABLE.includes(win32.extname(name).toLowerCase()) ? [""] : STARTABLE;
  const candidates = places.flatMap((folder) => endings.map((ending) => win32.resolve(folder, name + ending)));
  // A script that is named by its path is started by its first line.
  return [...candidates, ...(/[\\/]/.test(name) ? [win32.resolve(cwd, name)] : [])].find(exists);
}
