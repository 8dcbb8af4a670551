import { listModels } from "../../agent/models.ts";
import { printError, printLine } from "../../frontends/output.ts";
import { warningsOf } from "../../frontends/print/headless.ts";
import { cli } from "../../i18n/cli.ts";
import { connectionOf, loadSettings } from "../../settings/settings.ts";
import type { Invocation } from "../arguments.ts";

export async function models({ options, language }: Invocation): Promise<number> {
  const settings = await loadSettings(options);
  for (const warning of warningsOf(settings)) printError(warning[language]);
  const ids = await listModels(connectionOf(settings));
  if (ids.length === 0) printError(cli.noModels[language]);
  else printLine(ids.join("\n"));
  return 0;
}
