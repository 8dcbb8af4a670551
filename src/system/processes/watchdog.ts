import type { Socket } from "node:net";
import { PLATFORM } from "../platform.ts";
import { spawnProgram } from "./execa.ts";

/**
 * A shell snippet that prints each process that belongs to one of `groups`, as a member, by its session or as a
 * descendant.
 */
const FIND_MEMBERS = `
  BEGIN { split(groups, ids); for (i in ids) leader[ids[i]] }
  { parent[$1] = $2; if ($3 in leader || $4 in leader) found[$1] }
  END {
    do {
      grew = 0
      for (pid in parent) if (!(pid in found) && parent[pid] in found) { found[pid]; grew = 1 }
    } while (grew)
    for (pid in found) print pid
  }`;

/**
 * The watchdog's shell script. Each input line lists the running process groups. The input closes when Reins exits for
 * any reason. The groups are signalled even if `ps` is missing. SIGTERM is sent first, so that git can remove its lock
 * files.
 */
const SCRIPT = `
  while read -r line; do groups=$line; done
  [ -n "$groups" ] || exit 0
  targets=$(ps -A -o pid= -o ppid= -o pgid= -o sess= | awk -v groups="$groups" "$1")
  for group in $groups; do targets="$targets -$group"; done
  for target in $targets; do kill -s TERM -- "$target"; done
  sleep 0.5
  for target in $targets; do kill -s KILL -- "$target"; done`;

/** A small shell that ends Reins's programs if Reins is killed, and so cannot end them itself. */
export class Watchdog {
  #input?: Socket;

  /**
   * Starts the watchdog if it is not running, and replaces its list of process groups. On Windows, Node's job object
   * does this work.
   */
  watch(groups: Iterable<number>): void {
    if (PLATFORM === "win32") return;
    if (!this.#input?.writable) this.#input = start();
    this.#input?.write(`${[...groups].join(" ")}\n`);
  }

  get isRunning(): boolean {
    return this.#input !== undefined;
  }

  /** Lets the watchdog exit without ending any process. */
  close(): void {
    this.#input?.end("\n");
    this.#input = undefined;
  }
}

/** Returns undefined if the shell cannot be started now. The next call to `watch` tries again. */
function start(): Socket | undefined {
  const shell = spawnProgram("/bin/sh", ["-c", SCRIPT, "reins-watchdog", FIND_MEMBERS], {
    cwd: "/",
    // The user's PATH may lead into a workspace, whose programs must not run here.
    env: { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" },
    // The watchdog runs in its own session, so that it survives a signal to Reins's whole process group.
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  if (shell.pid === undefined) return undefined;
  shell.unref();
  return (shell.stdin as Socket).on("error", () => {}).unref();
}
