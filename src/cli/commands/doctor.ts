import { accessSync, constants } from "node:fs";
import { checkEndpoint, type Finding } from "../../agent/diagnostics/endpoint.ts";
import { messageOf } from "../../core/text.ts";
import { makePrivateFolder } from "../../host/files.ts";
import { Processes } from "../../host/processes.ts";
import { Sandbox } from "../../host/sandbox/sandbox.ts";
import { consent } from "../../i18n/consent.ts";
import { FINDING_MARKS, doctor as phrases } from "../../i18n/doctor.ts";
import { type Phrase, phraseOf, UserError } from "../../i18n/phrase.ts";
import { proxyFor } from "../../model/http/proxy.ts";
import { loadSettings, type Options, type Settings } from "../../settings/settings.ts";
import type { Invocation } from "../arguments.ts";
import { warningsOf } from "../chat/headless.ts";
import { printLine } from "../output.ts";

const ok = (phrase: Phrase): Finding => ({ level: "ok", phrase });
const failed = (phrase: Phrase): Finding => ({ level: "failed", phrase });

/** Stops at the first thing that is wrong, since what follows depends on it. */
export async function doctor({ options, language }: Invocation): Promise<number> {
  for await (const { level, phrase } of findings(options)) {
    printLine(`${FINDING_MARKS[level]} ${phrase[language].replaceAll("\n", "\n  ")}`);
    if (level === "failed") return 1;
  }
  printLine(phrases.allWell[language]);
  return 0;
}

async function* findings(options: Options): AsyncGenerator<Finding> {
  const settings = await loadSettings(options).catch((error: unknown) => new UserError(phraseOf(error)));
  if (settings instanceof UserError) return yield failed(settings.phrase);
  for (const phrase of warningsOf(settings)) yield { level: "warning", phrase };
  const { connection } = settings;
  if (connection instanceof UserError) return yield failed(connection.phrase);

  const { endpoint, origins } = connection;
  const url = new URL(endpoint.baseUrl);
  const proxy = proxyFor(url);
  yield ok(phrases.baseUrl(endpoint.baseUrl.replace(url.search, ""), origins.baseUrl));
  yield ok(phrases.key(origins.apiKey));
  if (origins.model) yield ok(phrases.model(endpoint.model, origins.model));
  if (proxy) yield ok(phrases.proxy(proxy.host));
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
      yield code === 0 ? ok(phrases.runs(name)) : failed(phrases.doesNotRun(name, `exit ${code}`));
    } catch (error) {
      yield failed(phrases.doesNotRun(name, messageOf(error)));
    }
  }
  try {
    makePrivateFolder(reinsHome);
    accessSync(reinsHome, constants.W_OK);
    yield ok(phrases.writable(reinsHome));
  } catch (error) {
    yield failed(phrases.notWritable(reinsHome, messageOf(error)));
  }
  const sandbox = new Sandbox(workspace, reinsHome, processes);
  const cause = await sandbox.check();
  sandbox.close();
  yield cause ? { level: "warning", phrase: consent.noSandbox(cause) } : ok(phrases.sandbox);
}
