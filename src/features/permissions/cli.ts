import { settings as phrases } from "../../i18n/settings.ts";
import type { Invocation } from "../../session/cli-command.ts";
import { printLine } from "../../session/output.ts";
import { loadSettings } from "../../settings/settings.ts";
import { showHidden } from "../../views/card.ts";

export async function trust({ options, language }: Invocation): Promise<number> {
  const { trust: folder, workspace } = await loadSettings(options);
  if (folder.items.length === 0) {
    printLine(phrases.nothingToTrust[language]);
    return 0;
  }
  folder.grant();
  printLine(
    [
      workspace,
      phrases.wouldLoad[language],
      ...folder.items.map((item) => `  ${showHidden(item)}`),
      phrases.trusted[language],
    ].join("\n"),
  );
  return 0;
}
