import { win32 } from "node:path";
import { dedupeVariables, foldersOnPath, variable } from "./programs.ts";

type Env = NodeJS.ProcessEnv;

/** The default install locations, each as an environment variable and a path below that variable's folder. */
const USUAL_PLACES: [variable: string, below: string][] = [
  ["ProgramFiles", "Git"],
  ["ProgramW6432", "Git"],
  ["LOCALAPPDATA", "Programs\\Git"],
  ["USERPROFILE", "scoop\\apps\\git\\current"],
];
/** The folders that Git for Windows' own launcher adds to PATH. */
const TOOL_FOLDERS = ["mingw64\\bin", "clangarm64\\bin", "usr\\bin"];
/** Runs the script after unsetting Reins's two helper variables, so that the script's programs do not inherit them. */
const RUN_SCRIPT = 'echo $$ >"$REINS_GROUP"; eval "unset REINS_GROUP REINS_SCRIPT; $REINS_SCRIPT"';

export const toolIn = (root: string, name: string): string => win32.join(root, "usr", "bin", name);

/** The folder that Git for Windows is installed in. The `bash.exe` in System32 is WSL's, which sees other paths. */
export function findGitBash(env: Env, exists: (path: string) => boolean): string | undefined {
  const around = (folder: string): string[] => [win32.resolve(folder, ".."), win32.resolve(folder, "..", "..")];
  const onPath = foldersOnPath(env);
  const usual = USUAL_PLACES.flatMap(([name, below]) => {
    const folder = variable(env, name);
    return folder ? win32.join(folder, below) : [];
  });
  const besideGit = onPath.filter((folder) => exists(win32.join(folder, "git.exe"))).flatMap(around);
  return [...besideGit, ...usual, ...onPath.flatMap(around)].find(
    (root) => exists(toolIn(root, "bash.exe")) && exists(toolIn(root, "msys-2.0.dll")),
  );
}

/**
 * Builds the command that runs a script. The script is passed in a variable, because as an argument it would lose every
 * second backslash, and bash would run a different line from the one that was approved. Bash writes the id of its
 * process group to `groupFile`.
 */
export function inGitBash(
  root: string,
  [script = "", ...args]: string[],
  env: Env,
  groupFile: string,
): { file: string; args: string[]; env: Env } {
  const own = {
    PATH: [...TOOL_FOLDERS.map((folder) => win32.join(root, folder)), variable(env, "PATH") ?? ""].join(";"),
    MSYSTEM: variable(env, "MSYSTEM") ?? "MINGW64",
    // The policy assumes that `~` means this folder.
    HOME: variable(env, "HOME") ?? variable(env, "USERPROFILE"),
    REINS_SCRIPT: script,
    REINS_GROUP: groupFile,
  };
  return {
    file: toolIn(root, "bash.exe"),
    args: ["-c", RUN_SCRIPT, ...args],
    env: dedupeVariables({ ...env, ...own }),
  };
}

/** The Windows ids of a process group's members, from the table that Git Bash's `ps` prints. */
export function membersOf(group: number, table: string): number[] {
  const rows = [...table.matchAll(/^[A-Z ]? *\d+ +\d+ +(\d+) +(\d+) /gm)];
  return rows.filter(([, pgid]) => group > 0 && Number(pgid) === group).map(([, , winpid]) => Number(winpid));
}
