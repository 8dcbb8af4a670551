import { randomBytes } from "node:crypto";
import { closeSync, constants, fstatSync, mkdirSync, openSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { SharedFolder } from "../../../sandbox/sandbox.ts";
import { tolerate, UNREACHABLE, UNWRITABLE } from "../../../system/errors.ts";
import { statsAt } from "../../../system/files/paths.ts";
import { withSlashes } from "../../../util/paths.ts";
import { quoteWord } from "../../../util/shell-words.ts";
import { printable } from "../../../util/text.ts";
import type { CheckSite } from "./find.ts";
import { BROKEN_PIPE, type Observation } from "./judge.ts";

export interface Probed extends Observation {
  site: CheckSite;
  /** The folder in which the check ran. Absent if the shell did not report it. */
  folder?: string;
  /**
   * When the check started, by the file system's clock, so that it can be compared exactly with the times of changed
   * files.
   */
  startedAt: number;
  endedAt: number;
}

/** Only this much is read from the end of a check's output, which is where summaries are. */
const MAX_OUTPUT_BYTES = 2 ** 20;

/**
 * Makes the shell report on each check of a command line. The line is rewritten so that each check leaves its own exit
 * status in a temporary folder, whatever pipe or `||` follows it. The line's own status and output stay the same.
 */
export class Probe {
  readonly #id = `reins-check-${randomBytes(6).toString("hex")}`;
  readonly #folder: string;
  readonly #innerFolder: string;
  #output: Buffer[] = [];
  #outputBytes = 0;

  /** `sandbox` is absent if the command runs outside the sandbox. */
  constructor(
    private readonly sites: CheckSite[],
    sandbox: { temp: SharedFolder } | undefined,
  ) {
    const temp = sandbox?.temp ?? { outside: tmpdir(), inside: tmpdir() };
    this.#folder = join(temp.outside, this.#id);
    this.#innerFolder = quoteWord(withSlashes(join(temp.inside, this.#id)));
    mkdirSync(this.#folder, { mode: 0o700 });
  }

  /**
   * Rewrites the command line so that each check reports its status. No lines are added, so line numbers in errors stay
   * correct.
   */
  rewrite(line: string): string {
    const inserts = this.sites.flatMap((site, index) => {
      if (site.isUnobserved) return [];
      const [before, after] = wrap(site, index);
      // A check that is the whole line is wrapped outside the checks that it contains.
      const rank = site.isWholeLine ? 1 : 0;
      return [
        { at: site.start, text: before, rank: -rank },
        { at: site.end, text: after, rank },
      ];
    });
    let rewritten = line;
    for (const { at, text } of inserts.sort((a, b) => b.at - a.at || b.rank - a.rank))
      rewritten = rewritten.slice(0, at) + text + rewritten.slice(at);
    return inserts.length > 0 ? `${this.#defineFunctions()} ${rewritten}` : line;
  }

  readonly addOutput = (chunk: Buffer): void => {
    this.#output.push(chunk);
    this.#outputBytes += chunk.length;
    if (this.#outputBytes < 8 * MAX_OUTPUT_BYTES) return;
    this.#output = [Buffer.from(Buffer.concat(this.#output).subarray(-4 * MAX_OUTPUT_BYTES))];
    this.#outputBytes = 4 * MAX_OUTPUT_BYTES;
  };

  /** Reads the results after the command has ended. A check that the command line never reached is left out. */
  collect(): Probed[] {
    const output = Buffer.concat(this.#output).toString();
    const probed = this.sites.flatMap((site, index) => this.#read(site, index, output) ?? []);
    this.discard();
    return probed;
  }

  discard(): void {
    this.#output = [];
    tolerate([...UNWRITABLE, "ENOTEMPTY"], () => rmSync(this.#folder, { recursive: true, force: true }));
  }

  /**
   * Defines the shell functions that print a mark before and after a check's output. The marks are terminal escapes,
   * which are dropped from all output. `set -x` must not trace the functions, so they are called with stderr discarded,
   * and with the real stream as descriptor 3.
   */
  #defineFunctions(): string {
    const file = `${this.#innerFolder}/"$1"`;
    const mark = (edge: string): string => `[ -z "\${2-}" ] || printf '\\033]${this.#id};${edge}%s\\007' "$1" >&3`;
    return [
      `__reins_start() { { pwd -W || pwd -P; } >>${file}.start || :; ${mark("start")}; };`,
      `__reins_end() { local status=$?; echo $status >>${file}.end || :; ${mark("end")};`,
      `[ ! -f "\${3-}" ] || command -p tail -c ${MAX_OUTPUT_BYTES} <"$3" >>${file}.out || :; return $status; };`,
      `__reins_copy() { command -p tee -a ${file}.out || echo ${BROKEN_PIPE} >>${file}.end || :; };`,
    ].join(" ");
  }

  #read(site: CheckSite, index: number, output: string): Probed | undefined {
    const path = join(this.#folder, String(index));
    const startedAt = statsAt(`${path}.start`)?.birthtimeMs || statsAt(`${path}.start`)?.ctimeMs;
    const own = this.#findOwnOutput(index, output);
    // A check may have run even if it left no status file, because the command may have emptied the temporary folder.
    const mayHaveRun = site.isUnobserved || own !== undefined || !statsAt(this.#folder);
    if (startedAt === undefined && !mayHaveRun) return undefined;
    const readLines = (ending: string): string[] => readEnd(`${path}.${ending}`).split("\n").filter(Boolean);
    const folders = readLines("start");
    // A check in a loop runs several times, and its worst exit status is used.
    const statuses = readLines("end").map(Number);
    const failure = statuses.find((status) => status !== 0);
    const hasEnded = statuses.length > 0 && statuses.length >= folders.length;
    const isCopied = Boolean(statsAt(`${path}.out`));
    return {
      site,
      folder: folders[0],
      status: failure ?? (hasEnded ? 0 : undefined),
      outputs: [readEnd(`${path}.out`), own ?? (site.isUnobserved ? output : "")].map(clean),
      isRepeated: folders.length > 1,
      isOutputHidden:
        Boolean(site.isRedirected || site.redirectsOutput || site.isPiped) && !(isCopied && seesAll(site)),
      startedAt: startedAt ?? 0,
      endedAt: statsAt(`${path}.end`)?.ctimeMs ?? 0,
    };
  }

  #findOwnOutput(index: number, output: string): string | undefined {
    const start = output.indexOf(`\x1b]${this.#id};start${index}\x07`);
    const end = output.lastIndexOf(`\x1b]${this.#id};end${index}\x07`);
    if (start < 0 && end < 0) return undefined;
    return output.slice(Math.max(0, start), end < 0 ? undefined : end);
  }
}

const seesAll = ({ redirectsOutput, outputFile }: CheckSite): boolean => !redirectsOutput || outputFile !== undefined;

const clean = (output: string): string => printable(output.replaceAll("\r", "\n"));

/**
 * Returns the shell code to put before and after a check. `A && B || B` keeps `set -e` from exiting before the status
 * is saved.
 */
function wrap({ isRedirected, isPiped, isWholeLine, outputFile }: CheckSite, index: number): [string, string] {
  const call = (name: string, last = ""): string =>
    `{ __reins_${name} ${index} "${isRedirected ? "" : "mark"}" ${last}; } 3>&2 2>/dev/null`;
  const end = call("end", outputFile);
  const before = `{ ${call("start")}; ${isWholeLine ? "( " : ""}`;
  const after = `${isWholeLine ? "\n)" : ""} && ${end} || ${end}; }`;
  if (!isPiped) return [before, after];
  // `tail` and `grep` may drop the test summary, so the output is copied before the pipe. The space keeps `$(` from
  // becoming `$((`.
  return [
    ` ( ${before}`,
    `${after} | { __reins_copy ${index}; } 2>/dev/null; { exit "\${PIPESTATUS[0]}"; } 2>/dev/null )`,
  ];
}

/**
 * Reads the end of a file. Links and named pipes are not opened, because a sandboxed command could have put them there.
 */
function readEnd(path: string): string {
  const flags = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);
  const file = tolerate([...UNREACHABLE, "ENXIO"], () => openSync(path, flags));
  if (file === undefined) return "";
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) return "";
    const bytes = Buffer.alloc(Math.min(stats.size, MAX_OUTPUT_BYTES));
    readSync(file, bytes, { position: stats.size - bytes.length });
    return bytes.toString();
  } finally {
    closeSync(file);
  }
}
