import { basename } from "node:path";
import type { Platform } from "../../util/paths.ts";
import { PLATFORM, SHELL, shellArgv } from "../platform.ts";

/** The script turns job control off, so that the command stays in the process group that Reins ends. */
const POSIX = 'set +m; exec <&4 >&3 2>&3 3>&- 4<&-; eval "$REINS_LINE"';
const SCRIPTS = new Map([
  ["bash", POSIX],
  ["zsh", POSIX],
  ["fish", "eval $REINS_LINE <&4 >&3 2>&3"],
]);

const QUIET_START: Partial<Record<Platform, NodeJS.ProcessEnv>> = {
  // Clear this variable, or macOS Terminal's startup files would treat the shell as a terminal tab and print session
  // messages.
  darwin: { TERM_SESSION_ID: "" },
  // Without this, a login shell of MSYS2 goes to the home folder.
  win32: { CHERE_INVOKING: "1" },
};

/** Runs a line as the user's terminal would, with their aliases and functions. What their start-up files print is not shown. */
export function inUserShell(
  line: string,
  env: NodeJS.ProcessEnv,
  platform = PLATFORM,
): { argv: string[]; env: NodeJS.ProcessEnv } {
  // On Windows the shell is always Git Bash, the only shell whose processes Reins can find again.
  const own = platform === "win32" ? "" : (env.SHELL ?? "");
  const shell = SCRIPTS.has(basename(own)) ? own : SHELL;
  const name = basename(shell);
  // The terminals of these systems start bash as a login shell, so aliases are kept in `.bash_profile`.
  const flags = name === "bash" && (platform === "darwin" || platform === "win32") ? "-lic" : "-ic";
  const argv = [
    ...shellArgv(`exec "$0" ${flags} "$1" 3>&1 4<&0 </dev/null >/dev/null 2>&1`),
    shell,
    SCRIPTS.get(name) ?? POSIX,
  ];
  return { argv, env: { ...QUIET_START[platform], REINS_LINE: line } };
}
