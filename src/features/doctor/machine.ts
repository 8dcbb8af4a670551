import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { EMPTY_LAYOUT } from "../../sandbox/layout.ts";
import { Sandbox } from "../../sandbox/sandbox.ts";
import { texts as sandboxTexts } from "../../sandbox/texts.ts";
import type { Settings } from "../../settings/settings.ts";
import { makePrivateFolder } from "../../system/files/files.ts";
import { loadLocks } from "../../system/files/locks.ts";
import { PLATFORM, SHELL, shellArgv } from "../../system/platform.ts";
import { Processes } from "../../system/processes/processes.ts";
import { findRipgrep } from "../../system/processes/ripgrep.ts";
import { texts as systemTexts } from "../../system/texts.ts";
import { phraseOf, UserError } from "../../util/phrase.ts";
import { messageOf } from "../../util/text.ts";
import { rehearsalTexts } from "../../views/texts/rehearsal.ts";
import { texts as rehearsalProblems } from "../rehearsal/texts.ts";
import type { Finding } from "./finding.ts";
import { failed, ok, warning } from "./finding.ts";
import { texts } from "./texts.ts";

const PROGRAMS = {
  [SHELL]: async () => shellArgv(":"),
  ripgrep: async () => [await findRipgrep(), "--version"],
};

/** Checks that this machine has what Reins needs. */
export async function* checkMachine(settings: Settings): AsyncGenerator<Finding> {
  const { workspace, reinsHome, env } = settings;
  const processes = new Processes();
  for (const [name, locate] of Object.entries(PROGRAMS)) {
    try {
      const argv = await locate();
      const running = await processes.start({ argv, cwd: workspace, env, onStdout() {}, onStderr() {} });
      const { code } = await running.exited;
      yield code === 0 ? ok(texts.runs(name)) : failed(systemTexts.doesNotRun(name, `exit ${code}`));
    } catch (error) {
      yield failed(error instanceof UserError ? error.phrase : systemTexts.doesNotRun(name, messageOf(error)));
    }
  }
  try {
    loadLocks();
  } catch (error) {
    yield failed(phraseOf(error));
  }
  try {
    makePrivateFolder(reinsHome);
    accessSync(reinsHome, constants.W_OK);
    yield ok(texts.writable(reinsHome));
  } catch (error) {
    yield failed(texts.notWritable(reinsHome, messageOf(error)));
  }
  const cause = await Sandbox.check(processes);
  yield cause ? warning(sandboxTexts.none(cause)) : ok(texts.sandbox);
  if (PLATFORM !== "linux") yield warning(rehearsalTexts.linuxOnly);
  else if (cause) yield warning(rehearsalProblems.needsSandbox);
  else yield await tryRehearsal(settings, processes);
}

async function tryRehearsal(settings: Settings, processes: Processes): Promise<Finding> {
  const { workspace, store } = settings;
  const setting = {
    ...settings,
    roots: [workspace],
    layout: { ...EMPTY_LAYOUT, roots: [workspace] },
    layers: join(store, "rehearsals"),
    processes,
    isPrivate: () => true,
  };
  const { rehearse } = await import("../rehearsal/rehearse.ts");
  return rehearse({ kind: "command", line: "true" }, setting, { signal: new AbortController().signal, show() {} }).then(
    () => ok(texts.rehearsalWorks),
    (error) => warning(phraseOf(error)),
  );
}
