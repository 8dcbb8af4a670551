import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { quoteWord } from "../../util/shell-words.ts";

export interface Exit {
  code?: number;
  signal?: string;
}

export interface Script {
  script: string;
  folder: string;
  /** Environment variables for this command, in addition to those that every command gets. */
  variables?: Record<string, string>;
}

export interface Supervised {
  /** The command's process id and process group, as the supervisor sees them. Undefined if it never started. */
  started: Promise<number | undefined>;
  ended: Promise<Exit>;
  /** Counts the command as killed. Use it if the command has killed the shell that would report its end. */
  abandon(): void;
}

/** Reads up to a NUL character, whatever the user's locale and idle timeout are. */
const READ = "IFS= TMOUT=0 LC_ALL=C read -r -d ''";

/**
 * A new shell that waits for one command and runs it. It is one line, so that bash's messages count the command's own
 * lines. Its names have a prefix, so that they replace none of the user's.
 */
const WORKER = [
  `{ ${READ} reins_id && ${READ} reins_setup && ${READ} reins_script; } <&3 || { printf 'closed\\0'; exit; }`,
  'echo "started $$ $reins_id" >&4',
  "exec 3<&- 4>&- </dev/null",
  'eval "$reins_setup" || exit',
  "SECONDS=0",
  'eval "unset reins_id reins_setup reins_script; $reins_script"',
].join("; ");

/** Appears in the command line of the supervisor and its reporters, and of no worker. */
export const SUPERVISOR_MARK = "reins_report";

/**
 * A shell that starts commands for Reins, because forking Node takes longer than most commands. It always keeps one
 * worker started ahead, in a process group of its own. The worker's parent reports how it ended. The next worker starts
 * as soon as this one has redirected its output, which ends the supervisor's `read`.
 */
export const SUPERVISOR = `
  ${SUPERVISOR_MARK}() {
    set -m
    trap 'LC_ALL=C jobs -l >&4' CHLD
    reins_work &
    set +m +o posix
    trap '' HUP INT TERM
    exec 3<&- >&4 2>/dev/null
    wait $!
    echo "ended $! $?"
  }
  reins_work() { exec "$BASH" --norc -c ${quoteWord(WORKER)} bash; }
  [ -e /dev/fd/0 ] || exit
  exec 3<&0 4>&1
  echo ready
  until ${READ} reins_state < <(${SUPERVISOR_MARK}); do :; done`;

const SIGNAL_EXIT = 128;
/** A line of `jobs -l` about a process that a signal ended. Its exit code alone could also be the process's own choice. */
const SIGNAL_NOTICE = /^\[\d+\]\S* +(\d+) (?!Exit|Done|Running|Stopped)/;

/** The shell commands that prepare a command's folder and variables. */
export const listSetup = ({ folder, variables = {} }: Script): string[] => [
  `cd -- ${quoteWord(folder)}`,
  "unset OLDPWD",
  ...Object.entries(variables).map(([name, value]) => `export ${name}=${quoteWord(value)}`),
];

interface Command {
  pid?: number;
  onStarted(pid?: number): void;
  onEnded(exit: Exit): void;
}

/** Talks to a process that runs `SUPERVISOR`. */
export class Supervisor {
  /** Why the supervisor takes no more commands. Undefined while it runs. */
  ended?: string;
  readonly ready: Promise<void>;
  readonly #commands = new Map<number, Command>();
  #lastId = 0;
  readonly #signalled = new Set<number>();

  constructor(private readonly child: ChildProcess) {
    let complaint = "";
    child.stdin?.on("error", () => {});
    child.stderr?.on("data", (chunk) => {
      complaint = (complaint + chunk).slice(0, 1000);
    });
    this.ready = new Promise((resolve, reject) => {
      let rest = "";
      child.stdout?.on("data", (chunk) => {
        const lines = (rest + chunk).split("\n");
        rest = lines.pop() ?? "";
        for (const line of lines) this.#read(line);
        if (lines.includes("ready")) resolve();
      });
      child.on("exit", (code) => {
        this.ended = `the shell ended with exit code ${code}`;
        for (const [id, { pid }] of this.#commands) if (pid === undefined) this.#end(id, { signal: "SIGKILL" });
      });
      child.on("close", () => {
        this.ended = complaint.trim() || this.ended;
        for (const id of this.#commands.keys()) this.#end(id, { signal: "SIGKILL" });
        reject(new Error(this.ended));
      });
    });
  }

  get pid(): number {
    return this.child.pid as number;
  }

  get isBusy(): boolean {
    return this.#commands.size > 0;
  }

  /** Starts a command. `output` and `input` are paths that the supervisor can open. */
  run(launch: Script, output: string, input?: string): Supervised {
    const setup = [`exec >${output} 2>&1`, ...listSetup(launch), ...(input ? [`exec <${input}`] : [])].join(" && ");
    if (`${setup}${launch.script}`.includes("\0")) throw new Error("the command holds a NUL character.");
    if (this.ended) throw new Error(this.ended);
    const id = ++this.#lastId;
    this.child.stdin?.write(`${id}\0${setup}\0${launch.script}\0`);
    const command: Command = { onStarted() {}, onEnded() {} };
    const started = new Promise<number | undefined>((resolve) => {
      command.onStarted = resolve;
    });
    const ended = new Promise<Exit>((resolve) => {
      command.onEnded = resolve;
    });
    this.#commands.set(id, command);
    this.holdProcess();
    return { started, ended, abandon: () => this.#end(id, { signal: "SIGKILL" }) };
  }

  close(): void {
    this.child.stdin?.end();
  }

  /** Keeps Reins from exiting while a command runs, and only then. */
  holdProcess(): void {
    const { child } = this;
    const verb = this.isBusy ? "ref" : "unref";
    for (const part of [child, child.stdin, child.stdout, child.stderr] as Socket[]) if (!part.destroyed) part[verb]();
  }

  #read(line: string): void {
    const [, verb, pid, number] = /^(started|ended) (\d+) (\d+)$/.exec(line) ?? [];
    if (verb === "started") this.#start(Number(number), Number(pid));
    else if (verb === "ended") this.#report(Number(pid), Number(number));
    const [, signalled] = SIGNAL_NOTICE.exec(line) ?? [];
    if (signalled) this.#signalled.add(Number(signalled));
  }

  #start(id: number, pid: number): void {
    const command = this.#commands.get(id);
    if (!command) return;
    command.pid = pid;
    command.onStarted(pid);
  }

  #report(pid: number, code: number): void {
    const signals = this.#signalled.delete(pid) ? Object.entries(constants.signals) : [];
    const [signal] = signals.find(([, number]) => number === code - SIGNAL_EXIT) ?? [];
    for (const [id, command] of this.#commands) if (command.pid === pid) this.#end(id, signal ? { signal } : { code });
  }

  #end(id: number, exit: Exit): void {
    const command = this.#commands.get(id);
    this.#commands.delete(id);
    this.holdProcess();
    command?.onStarted();
    command?.onEnded(exit);
  }
}
