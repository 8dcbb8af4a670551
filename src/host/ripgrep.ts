import { existsSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { inheritedIgnores } from "./ignores.ts";
import { finished, type Processes } from "./processes.ts";

export interface Query {
  workspace: string;
  args: string[];
  /** What ends each record of the output. */
  separator: string;
  /** Returns false once it has seen enough. */
  onRecord(record: string): boolean;
}

const TIMEOUT_MS = 30_000;

/** Runs ripgrep with no user or repository configuration. Resolves to whether it got to the end. */
export async function ripgrep(
  { workspace, args, separator, onRecord }: Query,
  processes: Processes,
  signal: AbortSignal,
): Promise<boolean> {
  const { rgPath } = await import("@vscode/ripgrep");
  const ownIgnores = existsSync(`${workspace}/.gitignore`) ? ["--ignore-file=.gitignore"] : [];
  const parents = inheritedIgnores(workspace)?.length ? [] : ["--no-ignore-parent", ...ownIgnores];
  const enough = new AbortController();
  const decoder = new StringDecoder();
  let [partial, complaint] = ["", ""];
  const running = await processes.start({
    argv: [
      rgPath,
      "--no-config",
      "--no-ignore-global",
      "--no-require-git",
      "--no-messages",
      "--hidden",
      "--glob=!.git",
      ...parents,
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
  const timer = setTimeout(() => enough.abort(), TIMEOUT_MS);
  const { code } = await finished(running, AbortSignal.any([signal, enough.signal])).finally(() => clearTimeout(timer));
  signal.throwIfAborted();
  if (code === 2 && complaint) throw new Error(complaint.trim().replace(/^rg: /, ""));
  return !enough.signal.aborted;
}
