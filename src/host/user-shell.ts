import { basename } from "node:path";
import { SHELL, shellArgv } from "./platform.ts";

const POSIX = 'exec >&3 2>&3 3>&-; eval "$REINS_LINE"';
const SCRIPTS = new Map([
  ["bash", POSIX],
  ["zsh", POSIX],
  ["fish", "eval $REINS_LINE >&3 2>&3"],
]);

/** Runs a line as the user's terminal would, with their aliases and functions. What their start-up files print is not shown. */
export function inUserShell(line: string, env: NodeJS.ProcessEnv): { argv: string[]; env: NodeJS.ProcessEnv } {
  const own = SCRIPTS.get(basename(env.SHELL ?? ""));
  const shell = own && env.SHELL ? env.SHELL : SHELL;
  const argv = [...shellArgv('exec "$0" -ic "$1" 3>&1 >/dev/null 2>&1'), shell, own ?? POSIX];
  return { argv, env: { REINS_LINE: line } };
}
