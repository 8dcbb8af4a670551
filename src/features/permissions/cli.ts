import type { Invocation } from "../../session/commands/cli-command.ts";
import { printLine } from "../../session/commands/output.ts";
import { loadSettings } from "../../settings/settings.ts";
import { showHidden } from "../../util/format.ts";
import { texts } from "./texts.ts";

export async function trust({ options, language }: Invocation): Promise<number> {
  const { trust: folder, workspace } = await loadSettings(options);
  if (folder.items.length === 0) {
    printLine(texts.nothingToTrust[language]);
    return 0;
  }
  folder.grant();
  printLine(
    [
      workspace,
      texts.wouldLoad[language],
      ...folder.items.map((item) => `  ${showHidden(item)}`),
      texts.trusted[language],
    ].join("\n"),
  );
  return 0;
}
