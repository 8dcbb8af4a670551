import { accessSync, constants } from "node:fs";
import { checkEndpoint, type Finding } from "../agent/checkup.ts";
import { messageOf } from "../core/text.ts";
import { makePrivateFolder } from "../host/files.ts";
import { Processes } from "../host/processes.ts";
import { Sandbox } from "../host/sandbox.ts";
import { proxyFor } from "../model/http/proxy.ts";
import { loadSettings, type Options, type Settings } from "../settings/settings.ts";
import { consent } from "../words/consent.ts";
import { FINDING_MARKS, doctor as words } from "../words/doctor.ts";
import { type Phrase, Problem, phraseOf } from "../words/phrase.ts";
import type { Invocation } from "./arguments.ts";
import { warningsOf } from "./headless.ts";
import { say } from "./output.ts";

const ok = (phrase: Phrase): Finding => ({ level: "ok", phrase });
const failed = (phrase: Phrase): Finding => ({ level: "failed", phrase });

/** Stops at the first thing that is wrong, since what follows depends on it. */
export async function doctor({ options, language }: Invocation): Promise<number> {
  for await (const { level, phrase } of findings(options)) {
    say(`${FINDING_MARKS[level]} ${phrase[language].replaceAll("\n", "\n  ")}`);
    if (level === "failed") return 1;
  }
  say(words.allWell[language]);
  return 0;
}

async function* findings(options: Options): AsyncGenerator<Finding> {
  const settings = await loadSettings(options).catch((error: unknown) => new Problem(phraseOf(error)));
  if (settings instanceof Problem) return yield failed(settings.phrase);
  for (const phrase of warningsOf(settings)) yield { level: "warning", phrase };
  const { connection } = settings;
  if (connection instanceof Problem) return yield failed(connection.phrase);

  const { endpoint, origins } = connection;
  const url = new URL(endpoint.baseUrl);
  const proxy = proxyFor(url);
  yield ok(words.baseUrl(endpoint.baseUrl.replace(url.search, ""), origins.baseUrl));
  yield ok(words.key(origins.apiKey));
  if (origins.model) yield ok(words.model(endpoint.model, origins.model));
  if (proxy) yield ok(words.proxy(proxy.host));
  yield* checkEndpoint(connection, settings.reinsHome, new AbortController().signal);
  yield* checkMachine(settings);
}

async function* checkMachine({ workspace, reinsHome, env }: Settings): AsyncGenerator<Finding> {
  const processes = new Processes();
  const programs = { bash: async () => "bash", ripgrep: async () => (await import("@vscode/ripgrep")).rgPath };
  for (const [name, locate] of Object.entries(programs)) {
    try {
      const { code } = await (
        await processes.start({
          argv: [await locate(), "--version"],
          cwd: workspace,
          env,
          onStdout() {},
          onStderr() {},
        })
      ).exited;
      yield code === 0 ? ok(words.runs(name)) : failed(words.doesNotRun(name, `exit ${code}`));
    } catch (error) {
      yield failed(words.doesNotRun(name, messageOf(error)));
    }
  }
  try {
    makePrivateFolder(reinsHome);
    accessSync(reinsHome, constants.W_OK);
    yield ok(words.writable(reinsHome));
  } catch (error) {
    yield failed(words.notWritable(reinsHome, messageOf(error)));
  }
  const sandbox = new Sandbox(workspace, reinsHome, processes);
  const cause = await sandbox.check();
  sandbox.close();
  yield cause ? { level: "warning", phrase: consent.noSandbox(cause) } : ok(words.sandbox);
}
