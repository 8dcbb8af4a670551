import { loadSettings } from "../settings/settings.ts";
import { showHidden } from "../views/card.ts";
import { settings as words } from "../words/settings.ts";
import type { Invocation } from "./arguments.ts";
import { say } from "./output.ts";

export async function trust({ options, language }: Invocation): Promise<number> {
  const { trust: folder, workspace } = await loadSettings(options);
  if (folder.items.length === 0) {
    say(words.nothingToTrust[language]);
    return 0;
  }
  folder.grant();
  say(
    [
      workspace,
      words.wouldLoad[language],
      ...folder.items.map((item) => `  ${showHidden(item)}`),
      words.trusted[language],
    ].join("\n"),
  );
  return 0;
}
