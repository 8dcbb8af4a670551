import { storedConversations } from "../../agent/stored-conversations.ts";
import { formatTime } from "../../i18n/format.ts";
import { stored } from "../../i18n/stored.ts";
import type { Invocation } from "../../session/cli-command.ts";
import { printError, printLine } from "../../session/output.ts";
import { loadSettings } from "../../settings/settings.ts";
import { findExcerpts } from "./excerpts.ts";

export async function sessions({ options, flags, language }: Invocation): Promise<number> {
  const conversations = storedConversations(await loadSettings(options));
  const wanted = flags.get("search")?.trim().toLowerCase();
  const lines = conversations.list().flatMap(({ id, changedAt, title }) => {
    const line = `${id}  ${formatTime(changedAt)}  ${title}`;
    if (!wanted || title.toLowerCase().includes(wanted)) return line;
    const [excerpt] = findExcerpts(conversations.read(id), wanted);
    return excerpt ? `${line}\n    ${excerpt}` : [];
  });
  if (lines.length > 0) printLine(lines.join("\n"));
  else printError((wanted ? stored.noneHolds(wanted) : stored.noConversations)[language]);
  return wanted && lines.length === 0 ? 1 : 0;
}
