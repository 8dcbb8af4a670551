import { listModels } from "../agent/models.ts";
import { connectionOf, loadSettings } from "../settings/settings.ts";
import type { Invocation } from "./arguments.ts";
import { warningsOf } from "./headless.ts";
import { complain, say } from "./output.ts";

export async function models({ options, language }: Invocation): Promise<number> {
  const settings = await loadSettings(options);
  for (const warning of warningsOf(settings)) complain(warning[language]);
  for (const id of await listModels(connectionOf(settings))) say(id);
  return 0;
}
