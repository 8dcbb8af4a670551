import type { Invocation } from "../../session/commands/cli-command.ts";
import { printLine } from "../../session/commands/output.ts";
import { warningsOf } from "../../session/commands/warnings.ts";
import { loadSettings, type Options } from "../../settings/settings.ts";
import { compose, phraseOf, UserError } from "../../util/phrase.ts";
import { checkEndpoint } from "./endpoint.ts";
import type { Finding } from "./finding.ts";
import { failed, ok, warning } from "./finding.ts";
import { surveyGuidance } from "./guidance.ts";
import { checkMachine } from "./machine.ts";
import { describeStorage } from "./storage.ts";
import { FINDING_MARKS, texts } from "./texts.ts";

/** Runs `reins doctor`. It stops at the first failed check, because later checks depend on earlier ones. */
export async function doctor({ options, language }: Invocation): Promise<number> {
  for await (const { level, phrase } of findings(options)) {
    printLine(`${FINDING_MARKS[level]} ${phrase[language].replaceAll("\n", "\n  ")}`);
    if (level === "failed") return 1;
  }
  printLine(texts.allWell[language]);
  return 0;
}

async function* findings(options: Options): AsyncGenerator<Finding> {
  const settings = await loadSettings(options).catch((error: unknown) => new UserError(phraseOf(error)));
  if (settings instanceof UserError) return yield failed(settings.phrase);
  yield await describeStorage(settings);
  for (const phrase of warningsOf(settings)) yield warning(phrase);
  for (const { title, lines, hasProblem } of await surveyGuidance(settings))
    yield { level: hasProblem ? "warning" : "ok", phrase: compose((each) => `${title[each]}\n${lines[each]}`) };
  const { connection } = settings;
  if (connection instanceof UserError) return yield failed(connection.phrase);

  const { endpoint, origins } = connection;
  const url = new URL(endpoint.baseUrl);
  yield ok(texts.baseUrl(endpoint.baseUrl.replace(url.search, ""), origins.baseUrl));
  yield ok(texts.key(origins.apiKey));
  if (origins.model) yield ok(texts.model(endpoint.model, origins.model));
  yield* checkEndpoint(connection, settings.reinsHome, new AbortController().signal);
  yield* checkMachine(settings);
}
