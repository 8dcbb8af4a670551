import { originOf } from "../../agent/why.ts";
import { resolveTyped } from "../../host/platform.ts";
import { UserError } from "../../i18n/phrase.ts";
import type { Invocation } from "../../session/cli-command.ts";
import { printLine } from "../../session/output.ts";
import { loadSettings } from "../../settings/settings.ts";
import { explainOrigin } from "../../views/why.ts";
import { texts } from "./texts.ts";

export async function why({ text, options, language }: Invocation): Promise<number> {
  // Editors and compilers add a column.
  const [, file = "", line] = /^(.*?)[:：](\d+)(?::\d+)?:?$/s.exec(text) ?? [];
  if (!file) throw new UserError(texts.needsLine(/[./\\]/.test(text) ? text : "src/cart.ts"), 2);
  const settings = await loadSettings(options);
  const origin = originOf(resolveTyped(settings.workspace, file), Number(line), settings);
  printLine(explainOrigin(origin, language).trim());
  return 0;
}
