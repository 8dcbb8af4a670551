import { storedConversations } from "../../agent/stored-conversations.ts";
import { formatTime } from "../../i18n/format.ts";
import { stored } from "../../i18n/stored.ts";
import { loadSettings } from "../../settings/settings.ts";
import type { Invocation } from "../arguments.ts";
import { printError, printLine } from "../output.ts";

export async function sessions({ options, language }: Invocation): Promise<number> {
  const listings = storedConversations(await loadSettings(options)).list();
  if (listings.length === 0) printError(stored.noConversations[language]);
  else printLine(listings.map(({ id, changedAt, title }) => `${id}  ${formatTime(changedAt)}  ${title}`).join("\n"));
  return 0;
}
