import { storedConversations } from "../../agent/stored-conversations.ts";
import type { Event } from "../../core/events.ts";
import { printError, printLine } from "../../frontends/output.ts";
import { formatTime, oneLine } from "../../i18n/format.ts";
import { stored } from "../../i18n/stored.ts";
import { loadSettings } from "../../settings/settings.ts";
import { Chat, textOf } from "../../views/chat.ts";
import type { Invocation } from "../arguments.ts";

const AROUND = { before: 30, length: 100 };

export async function sessions({ options, flags, language }: Invocation): Promise<number> {
  const conversations = storedConversations(await loadSettings(options));
  const wanted = flags.search?.trim().toLowerCase();
  const lines = conversations.list().flatMap(({ id, changedAt, title }) => {
    const line = `${id}  ${formatTime(changedAt)}  ${title}`;
    if (!wanted || title.toLowerCase().includes(wanted)) return line;
    const excerpt = excerptOf(conversations.read(id), wanted);
    return excerpt ? `${line}\n    ${excerpt}` : [];
  });
  if (lines.length > 0) printLine(lines.join("\n"));
  else printError((wanted ? stored.noneHolds(wanted) : stored.noConversations)[language]);
  return wanted && lines.length === 0 ? 1 : 0;
}

function excerptOf(events: Event[], wanted: string): string | undefined {
  for (const text of Chat.of(events).items.map(textOf)) {
    const at = text.toLowerCase().indexOf(wanted);
    if (at >= 0)
      return (at > AROUND.before ? "…" : "") + oneLine(text.slice(Math.max(0, at - AROUND.before)), AROUND.length);
  }
  return undefined;
}
