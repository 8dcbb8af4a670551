import { devNull } from "node:os";
import { join, resolve } from "node:path";
import { messageOf } from "../../util/text.ts";
import { readTextFile } from "../files/files.ts";
import { programPath } from "../platform.ts";
import { runProgramSync } from "../processes/execa.ts";
import { finished, type Launch, type Processes } from "../processes/processes.ts";
import { findRepository } from "./repository.ts";

// All of Reins's own git calls go through this file. A downloaded repository can name programs in its git config, and
// none of them may run.

export interface GitOptions {
  cwd: string;
  /** Names the repository directly. By default, git looks for it from `cwd`. */
  gitFolder?: string;
  /** Overrides the work tree that the repository's settings name. */
  workTree?: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
  /** An index file to use instead of the repository's index. */
  indexFile?: string;
  settings?: Record<string, string>;
  /**
   * Lets the repository's git filters run. Use this only for a commit that the user has asked for, which runs the
   * repository's hooks and filters anyway.
   */
  runsFilters?: boolean;
}

export interface GitResult {
  /** False if git failed, was stopped or is not installed. */
  ok: boolean;
  stdout: Buffer;
  /** The first line of git's error message. */
  error: string;
}

const SAFE_SETTINGS = [
  "core.fsmonitor=false",
  `core.hooksPath=${devNull}`,
  "core.alternateRefsCommand=",
  "protocol.allow=never",
  "log.showSignature=false",
  "submodule.recurse=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "core.quotePath=false",
  "color.ui=false",
  "color.status=false",
];
const SAFE_ENV = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "", GIT_TERMINAL_PROMPT: "0" };
/** Inspecting a submodule would use the submodule's own config, which could run programs. */
const SKIP_SUBMODULES = "--ignore-submodules=dirty";
const DIFF_FLAGS = ["--no-color", "--no-ext-diff", "--no-textconv", "--submodule=short", SKIP_SUBMODULES];
const SAFE_FLAGS = new Map([
  ["status", [SKIP_SUBMODULES]],
  ...["diff", "diff-files", "diff-index", "diff-tree", "log", "show"].map((name) => [name, DIFF_FLAGS] as const),
]);
const MAY_DEFINE_FILTER = /\[\s*(filter|include|lfs)/i;
const MAX_OUTPUT_BYTES = 2 ** 28;

/** Runs git. `args` start with the subcommand. This does not throw if git fails or is missing. */
export async function runGit(
  args: string[],
  options: GitOptions & Pick<Launch, "beforeFirstRequest"> & { processes: Processes },
  signal: AbortSignal = new AbortController().signal,
): Promise<GitResult> {
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  try {
    const running = await options.processes.start({
      argv: ["git", ...buildArguments(args, options)],
      cwd: options.cwd,
      env: buildEnv(options),
      input: options.input,
      beforeFirstRequest: options.beforeFirstRequest,
      onStdout: (chunk) => stdout.push(chunk),
      onStderr: (chunk) => stderr.push(chunk),
    });
    const { code } = await finished(running, signal);
    return { ok: code === 0, stdout: Buffer.concat(stdout), error: firstLine(Buffer.concat(stderr)) };
  } catch (error) {
    return failure(error);
  }
}

/** Runs git synchronously, for work that must not be interleaved with anything else, such as planning an undo. */
export function runGitSync(args: string[], options: GitOptions): GitResult {
  try {
    return spawnGit(buildArguments(args, options), options);
  } catch (error) {
    return failure(error);
  }
}

function spawnGit(args: string[], options: GitOptions): GitResult {
  const program = programPath("git");
  if (!program) throw new Error("git is not installed");
  const { code, stdout, stderr, error } = runProgramSync(program, args, {
    cwd: options.cwd,
    env: buildEnv(options),
    input: options.input ?? "",
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  if (error) throw error;
  return { ok: code === 0, stdout, error: firstLine(stderr) };
}

function buildArguments([subcommand = "", ...rest]: string[], options: GitOptions): string[] {
  const filters = listRepositoryFilters(options).flatMap((name) =>
    ["clean=", "smudge=", "process=", "required=false"].map((setting) => `filter.${name}.${setting}`),
  );
  const own = Object.entries(options.settings ?? {}).map(([key, value]) => `${key}=${value}`);
  const settings = [...own, ...SAFE_SETTINGS, ...filters].flatMap((setting) => ["-c", setting]);
  const flags = SAFE_FLAGS.get(subcommand) ?? [];
  return [...locate(options), ...settings, "--no-optional-locks", "--no-pager", subcommand, ...flags, ...rest];
}

/** The filters that the repository's own settings define. The user's global ones, such as Git LFS, keep working. */
function listRepositoryFilters(options: GitOptions): string[] {
  if (options.runsFilters || !mayDefineFilter(options)) return [];
  const query = ["config", "-z", "--show-scope", "--name-only", "--list"];
  const { ok, stdout, error } = spawnGit([...locate(options), ...query], { ...options, input: "" });
  if (!ok) throw new Error(error);
  const names = new Set<string>();
  for (const [, scope, key = ""] of stdout.toString().matchAll(/([^\0]*)\0([^\0]*)\0/g)) {
    if (scope === "system" || scope === "global") continue;
    // Treat Git LFS extensions as filters too, because Git LFS runs the programs that a repository names there.
    const name = /^lfs\.extension\./.test(key) ? "lfs" : /^filter\.(.*)\.\w+$/s.exec(key)?.[1];
    if (name !== undefined && /[=\ufffd]/.test(name)) throw new Error(`the git filter "${name}" cannot be disabled`);
    if (name !== undefined) names.add(name);
  }
  return [...names];
}

/**
 * A quick check for whether the repository may define a git filter. Most repositories define no filter, and reading two
 * files is much faster than running git.
 */
function mayDefineFilter({ cwd, gitFolder }: GitOptions): boolean {
  const own = gitFolder ?? findRepository(cwd)?.gitFolder ?? cwd;
  const common = readTextFile(join(own, "commondir"))?.trim() ?? ".";
  const files = [resolve(own, common, "config"), join(own, "config.worktree")];
  return files.some((path) => MAY_DEFINE_FILTER.test(readTextFile(path) ?? ""));
}

const locate = ({ gitFolder, workTree }: GitOptions): string[] => [
  ...(gitFolder ? [`--git-dir=${gitFolder}`] : []),
  ...(workTree ? [`--work-tree=${workTree}`] : []),
];

/**
 * Builds git's environment. Variables inherited from a git hook are removed, because they would point git at another
 * repository.
 */
function buildEnv({ env = process.env, indexFile }: GitOptions): NodeJS.ProcessEnv {
  const elsewhere = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_COMMON_DIR: undefined };
  return { ...env, ...elsewhere, GIT_INDEX_FILE: indexFile, ...SAFE_ENV };
}

const firstLine = (bytes: Buffer): string => bytes.toString().trim().split("\n")[0] ?? "";

const failure = (error: unknown): GitResult => ({ ok: false, stdout: Buffer.alloc(0), error: messageOf(error) });
