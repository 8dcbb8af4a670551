import { listModels } from "../agent/models.ts";
import { connectionOf, loadSettings } from "../settings/settings.ts";
import { cli } from "../words/cli.ts";
import type { Invocation } from "./arguments.ts";
import { warningsOf } from "./headless.ts";
import { complain, say } from "./output.ts";

export async function models({ options, language }: Invocation): Promise<number> {
  const settings = await loadSettings(options);
  for (const warning of warningsOf(settings)) complain(warning[language]);
  const ids = await listModels(connectionOf(settings));
  if (ids.length === 0) complain(cli.noModels[language]);
  else say(ids.join("\n"));
  return 0;
}
