import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { isInside, shortPath } from "../../util/paths.ts";
import { escapeGlob, findNestedRepositories, ignoresDownTo, inheritedIgnores } from "../files/ignores.ts";
import { findRepository } from "../git/repository.ts";
import { importModule } from "../import-module.ts";
import { finished, type Processes } from "./processes.ts";
import { startTimeout } from "./timeouts.ts";

export interface Query {
  workspace: string;
  /** Ripgrep's arguments. The last one is the file or folder to search. */
  args: string[];
  /** What ends each record of the output. */
  separator: string;
  /** Called for each record of the output. Return false to stop the search. */
  onRecord(record: string): boolean;
}

/** Ripgrep rejected the query, for example because of an invalid pattern. */
export class QueryError extends Error {}

const TIMEOUT_MS = 30_000;
/** Ripgrep's own choice is one thread for each core. On two cores, four threads take about a third less time. */
const MIN_THREADS = 4;

/** Runs ripgrep with no user or repository configuration. Resolves to false if the search was stopped early. */
export async function ripgrep(query: Query, processes: Processes, signal: AbortSignal): Promise<boolean> {
  const { workspace, args } = query;
  const target = resolve(workspace, args.at(-1) ?? ".");
  const repository = findRepository(target);
  const runWith = (...flags: string[]): Promise<boolean> =>
    run({ ...query, args: [...flags, ...args] }, processes, signal);
  // In a repository, ripgrep follows git: an ignore file does not reach into a nested repository.
  if (repository?.root === target) return runWith("--no-ignore-parent");
  if (repository && (isInside(repository.root, workspace) || inheritedIgnores(workspace))) return runWith();
  if (repository) return withIgnoresOfWorkspace(target, workspace, runWith);

  // Outside a repository, ripgrep does not notice one below it. So each of those is searched on its own.
  const nested = findNestedRepositories(target, workspace).map((root) => shortPath(root, workspace));
  const exclusions = nested.map((root) => `--glob=!/${escapeGlob(root)}/`);
  const runOuter = (...flags: string[]): Promise<boolean> => runWith("--no-require-git", ...exclusions, ...flags);
  if (!(await withIgnoresOfWorkspace(target, workspace, runOuter))) return false;
  for (const root of nested)
    if (!(await ripgrep({ ...query, args: [...args.slice(0, -1), root] }, processes, signal))) return false;
  return true;
}

async function withIgnoresOfWorkspace(
  target: string,
  workspace: string,
  runWith: (...flags: string[]) => Promise<boolean>,
): Promise<boolean> {
  // Ripgrep reads the ignore files of either all parent folders or none, so the relevant patterns are passed
  // explicitly.
  const patterns = ignoresDownTo(target, workspace);
  if (!patterns) return runWith("--no-ignore-parent");
  const folder = mkdtempSync(join(tmpdir(), "reins-ignore-"));
  try {
    writeFileSync(join(folder, "patterns"), patterns, "latin1");
    return await runWith("--no-ignore-parent", `--ignore-file=${join(folder, "patterns")}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function run(
  { workspace, args, separator, onRecord }: Query,
  processes: Processes,
  signal: AbortSignal,
): Promise<boolean> {
  const rgPath = await findRipgrep();
  const enough = new AbortController();
  const decoder = new StringDecoder();
  let partial = "";
  let complaint = "";
  const running = await processes.start({
    argv: [
      rgPath,
      "--no-config",
      "--no-ignore-global",
      "--no-messages",
      "--path-separator=/",
      "--hidden",
      "--glob=!.git",
      ...(availableParallelism() < MIN_THREADS ? [`--threads=${MIN_THREADS}`] : []),
      ...args,
    ],
    cwd: workspace,
    env: {},
    onStdout(chunk) {
      if (enough.signal.aborted) return;
      const records = (partial + decoder.write(chunk)).split(separator);
      partial = records.pop() ?? "";
      if (!records.every(onRecord)) enough.abort();
    },
    onStderr(chunk) {
      complaint += chunk;
    },
  });
  const cancelTimeout = startTimeout(TIMEOUT_MS, () => enough.abort());
  const { code, signal: killedBy } = await finished(running, AbortSignal.any([signal, enough.signal])).finally(
    cancelTimeout,
  );
  signal.throwIfAborted();
  if (code === 2 && complaint) throw new QueryError(complaint.trim().replace(/^rg: /, ""));
  // Exit code 1 means that nothing was found. Exit code 2 with no message means that some file could not be read.
  if (!enough.signal.aborted && (code === undefined || code > 2))
    throw new Error(
      `ripgrep failed (${killedBy ?? `exit code ${code}`}). ${complaint.trim()} Tell the user to run reins doctor.`,
    );
  return !enough.signal.aborted;
}

export async function findRipgrep(): Promise<string> {
  return (await importModule<typeof import("@vscode/ripgrep")>("@vscode/ripgrep")).rgPath;
}
