import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../core/text.ts";
import { makePrivateFolder } from "../../host/files.ts";
import { loadLocks } from "../../host/locks.ts";
import { PLATFORM, SHELL, shellArgv } from "../../host/platform.ts";
import { Processes } from "../../host/processes.ts";
import { findRipgrep } from "../../host/ripgrep.ts";
import { EMPTY_LAYOUT } from "../../host/sandbox/layout.ts";
import { Sandbox } from "../../host/sandbox/sandbox.ts";
import { doctor } from "../../i18n/doctor.ts";
import { type Phrase, phraseOf, UserError } from "../../i18n/phrase.ts";
import { rehearsal } from "../../i18n/rehearsal.ts";
import { sandbox as phrases } from "../../i18n/sandbox.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Finding } from "./endpoint.ts";

const ok = (phrase: Phrase): Finding => ({ level: "ok", phrase });
const failed = (phrase: Phrase): Finding => ({ level: "failed", phrase });

const PROGRAMS = {
  [SHELL]: async () => shellArgv(":"),
  ripgrep: async () => [await findRipgrep(), "--version"],
};

/** Tries what Reins needs of the machine. */
export async function* checkMachine(settings: Settings): AsyncGenerator<Finding> {
  const { workspace, reinsHome, env } = settings;
  const processes = new Processes();
  for (const [name, locate] of Object.entries(PROGRAMS)) {
    try {
      const argv = await locate();
      const running = await processes.start({ argv, cwd: workspace, env, onStdout() {}, onStderr() {} });
      const { code } = await running.exited;
      yield code === 0 ? ok(doctor.runs(name)) : failed(doctor.doesNotRun(name, `exit ${code}`));
    } catch (error) {
      yield failed(error instanceof UserError ? error.phrase : doctor.doesNotRun(name, messageOf(error)));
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
    yield ok(doctor.writable(reinsHome));
  } catch (error) {
    yield failed(doctor.notWritable(reinsHome, messageOf(error)));
  }
  const cause = await Sandbox.check(processes);
  yield cause ? { level: "warning", phrase: phrases.none(cause) } : ok(doctor.sandbox);
  if (PLATFORM !== "linux") yield { level: "warning", phrase: rehearsal.linuxOnly };
  else yield cause ? { level: "warning", phrase: rehearsal.needsSandbox } : await tryRehearsal(settings, processes);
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
  const { rehearse } = await import("../../host/rehearsal/rehearse.ts");
  return rehearse({ kind: "command", line: "true" }, setting, { signal: new AbortController().signal, show() {} }).then(
    () => ok(rehearsal.works),
    (error) => ({ level: "warning", phrase: phraseOf(error) }),
  );
}
