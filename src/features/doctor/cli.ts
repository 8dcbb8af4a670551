import { checkEndpoint, type Finding } from "../../agent/diagnostics/endpoint.ts";
import { surveyGuidance } from "../../agent/diagnostics/guidance.ts";
import { checkMachine } from "../../agent/diagnostics/machine.ts";
import { describeStorage } from "../../agent/diagnostics/storage.ts";
import { FINDING_MARKS, doctor as phrases } from "../../i18n/doctor.ts";
import { compose, type Phrase, phraseOf, UserError } from "../../i18n/phrase.ts";
import type { Invocation } from "../../session/cli-command.ts";
import { printLine } from "../../session/output.ts";
import { warningsOf } from "../../session/warnings.ts";
import { loadSettings, type Options } from "../../settings/settings.ts";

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
  yield await describeStorage(settings);
  for (const phrase of warningsOf(settings)) yield { level: "warning", phrase };
  for (const { title, lines, hasProblem } of await surveyGuidance(settings))
    yield { level: hasProblem ? "warning" : "ok", phrase: compose((each) => `${title[each]}\n${lines[each]}`) };
  const { connection } = settings;
  if (connection instanceof UserError) return yield failed(connection.phrase);

  const { endpoint, origins } = connection;
  const url = new URL(endpoint.baseUrl);
  yield ok(phrases.baseUrl(endpoint.baseUrl.replace(url.search, ""), origins.baseUrl));
  yield ok(phrases.key(origins.apiKey));
  if (origins.model) yield ok(phrases.model(endpoint.model, origins.model));
  yield* checkEndpoint(connection, settings.reinsHome, new AbortController().signal);
  yield* checkMachine(settings);
}
