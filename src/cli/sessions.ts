import { Conversations } from "../host/conversations.ts";
import { loadSettings } from "../settings/settings.ts";
import { formatTime } from "../words/format.ts";
import { stored } from "../words/stored.ts";
import type { Invocation } from "./arguments.ts";
import { complain, say } from "./output.ts";

export async function sessions({ options, language }: Invocation): Promise<number> {
  const listings = new Conversations((await loadSettings(options)).store).list();
  if (listings.length === 0) complain(stored.noConversations[language]);
  else say(listings.map(({ id, changedAt, title }) => `${id}  ${formatTime(changedAt)}  ${title}`).join("\n"));
  return 0;
}
