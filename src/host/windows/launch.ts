import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import crossSpawn from "cross-spawn";
import { withSlashes } from "../../core/paths.ts";
import { UserError } from "../../i18n/phrase.ts";
import { platform } from "../../i18n/platform.ts";
import { isFile, SHELL } from "../platform.ts";
import { findGitBash, inGitBash } from "./git-bash.ts";
import { findProgram, withoutTwins } from "./programs.ts";
import { track } from "./trees.ts";

let gitBash: string | undefined;

export function launchOnWindows([name = "", ...args]: string[], options: SpawnOptions): ChildProcess {
  const env = withoutTwins(options.env ?? process.env);
  if (name === SHELL && args.includes("-c"))
    return startScript(args.slice(args.indexOf("-c") + 1), { ...options, env });
  const file = findProgram(name, String(options.cwd ?? "."), env, isFile);
  if (!file) throw Object.assign(new Error(`spawn ${name} ENOENT`), { code: "ENOENT" });
  // A batch file, such as `npx.cmd`, needs cmd and its way of quoting.
  const child = /\.(exe|com)$/i.test(file)
    ? spawn(file, args, { ...options, env })
    : crossSpawn(file, args, { ...options, env });
  track(child);
  return child;
}

/** No other shell stands in for a missing bash: the line was judged as bash. */
function startScript(scriptAndArgs: string[], options: SpawnOptions & { env: NodeJS.ProcessEnv }): ChildProcess {
  gitBash ??= findGitBash(process.env, isFile);
  if (!gitBash) throw new UserError(platform.noGitBash);
  const group = { root: gitBash, file: withSlashes(join(tmpdir(), `reins-group-${randomUUID()}`)) };
  const { file, args, env } = inGitBash(gitBash, scriptAndArgs, options.env, group.file);
  const child = spawn(file, args, { ...options, env });
  track(child, group);
  return child;
}
