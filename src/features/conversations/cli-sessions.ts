import type { Invocation } from "../../session/commands/cli-command.ts";
import { printError, printLine } from "../../session/commands/output.ts";
import { storedConversations } from "../../session/storage/stored-conversations.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { loadSettings } from "../../settings/settings.ts";
import { formatTime } from "../../util/format.ts";
import { findExcerpts } from "./excerpts.ts";
import { texts } from "./texts.ts";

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
  else printError((wanted ? texts.noneHolds(wanted) : sessionTexts.noConversations)[language]);
  return wanted && lines.length === 0 ? 1 : 0;
}
