import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { ignoresDownTo, inheritedIgnores } from "../files/ignores.ts";
import { importModule } from "../import-module.ts";
import { finished, type Processes } from "./processes.ts";
import { startTimeout } from "./timeouts.ts";

export interface Query {
  workspace: string;
  /** The last is the file or folder to look in. */
  args: string[];
  /** What ends each record of the output. */
  separator: string;
  /** Returns false once it has seen enough. */
  onRecord(record: string): boolean;
}

/** Ripgrep rejected the query, for example because of an invalid pattern. */
export class QueryError extends Error {}

const TIMEOUT_MS = 30_000;

/** Runs ripgrep with no user or repository configuration. Resolves to false if the search was stopped early. */
export async function ripgrep(query: Query, processes: Processes, signal: AbortSignal): Promise<boolean> {
  const { workspace, args } = query;
  const runWith = (...flags: string[]): Promise<boolean> =>
    run({ ...query, args: [...flags, ...args] }, processes, signal);
  if (inheritedIgnores(workspace)?.length) return runWith();
  // Ripgrep reads the ignore files of either all parent folders or none, so the relevant patterns are passed
  // explicitly.
  const patterns = ignoresDownTo(args.at(-1) ?? ".", workspace);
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
      "--no-require-git",
      "--no-messages",
      "--path-separator=/",
      "--hidden",
      "--glob=!.git",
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
  // 1 is "nothing found", and a silent 2 is "some file could not be read".
  if (!enough.signal.aborted && (code === undefined || code > 2))
    throw new Error(
      `ripgrep failed (${killedBy ?? `exit code ${code}`}). ${complaint.trim()} Tell the user to run reins doctor.`,
    );
  return !enough.signal.aborted;
}

export async function findRipgrep(): Promise<string> {
  return (await importModule<typeof import("@vscode/ripgrep")>("@vscode/ripgrep")).rgPath;
}
