import type { Invocation } from "../../session/commands/cli-command.ts";
import { printError, printLine } from "../../session/commands/output.ts";
import { warningsOf } from "../../session/commands/warnings.ts";
import { listModels } from "../../session/models.ts";
import { connectionOf, loadSettings } from "../../settings/settings.ts";
import { texts } from "./texts.ts";

export async function models({ options, language }: Invocation): Promise<number> {
  const settings = await loadSettings(options);
  for (const warning of warningsOf(settings)) printError(warning[language]);
  const ids = await listModels(connectionOf(settings));
  if (ids.length === 0) printError(texts.noModels[language]);
  else printLine(ids.join("\n"));
  return 0;
}
