import { listCommands, usageOf } from "../../session/commands/command-list.ts";
import type { Session } from "../../session/commands/session.ts";
import { formatKey, normalizeKey } from "../../settings/keys.ts";
import { t } from "../../util/phrase.ts";
import { alignColumns } from "../../views/columns.ts";
import { type Section, textSection } from "../../views/section.ts";
import { KEYS } from "./keys.ts";

const texts = { help: t("Help", "帮助"), commands: t("Commands", "命令"), ownKeys: t("Your keys", "你设置的按键") };

export function showHelp(session: Session): Promise<void> {
  const { language, prompter, screen } = session;
  const table = (title: string, rows: [string, string][]): Section => textSection(title, alignColumns(rows).join("\n"));
  const keyTables = KEYS.map(({ title, keys }) =>
    table(
      title[language],
      keys.map(([key, meaning]) => [key, meaning[language]]),
    ),
  );
  const own = Object.entries(session.workspace.settings.config.keys ?? {});
  const ownRows = own.map(([action, key = ""]): [string, string] => [formatKey(normalizeKey(key)), action]);
  if (own.length > 0) keyTables.unshift(table(texts.ownKeys[language], ownRows));
  const commands = table(
    texts.commands[language],
    listCommands(session).map((command) => [usageOf(command), command.description]),
  );
  return prompter.page(texts.help[language], screen ? [...keyTables, commands] : [commands]);
}
