import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ResultPromise } from "execa";
import { withSlashes } from "../../util/paths.ts";
import { UserError } from "../../util/phrase.ts";
import { isFile, SHELL } from "../platform.ts";
import { type LaunchOptions, spawnProgram } from "../processes/execa.ts";
import { texts } from "../texts.ts";
import { findGitBash, inGitBash } from "./git-bash.ts";
import { dedupeVariables, findProgram } from "./programs.ts";
import { track } from "./trees.ts";

let gitBash: string | undefined;

export function launchOnWindows([name = "", ...args]: string[], options: LaunchOptions): ResultPromise {
  const env = dedupeVariables(options.env);
  if (name === SHELL && args.includes("-c"))
    return startScript(args.slice(args.indexOf("-c") + 1), { ...options, env });
  const file = findProgram(name, options.cwd ?? ".", env, isFile);
  if (!file) throw Object.assign(new Error(`spawn ${name} ENOENT`), { code: "ENOENT" });
  // execa runs a batch file, such as `npx.cmd`, through cmd.exe, and quotes the arguments as cmd.exe requires.
  const child = spawnProgram(file, args, { ...options, env });
  track(child);
  return child;
}

/** If bash is missing, no other shell is used, because the policy judged the line as bash syntax. */
function startScript(scriptAndArgs: string[], options: LaunchOptions): ResultPromise {
  gitBash ??= findGitBash(process.env, isFile);
  if (!gitBash) throw new UserError(texts.noGitBash);
  const group = { root: gitBash, file: withSlashes(join(tmpdir(), `reins-group-${randomUUID()}`)) };
  const { file, args, env } = inGitBash(gitBash, scriptAndArgs, options.env, group.file);
  const child = spawnProgram(file, args, { ...options, env });
  track(child, group);
  return child;
}
