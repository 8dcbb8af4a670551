import type { Invocation } from "../../session/commands/cli-command.ts";
import { printLine } from "../../session/commands/output.ts";
import { loadSettings } from "../../settings/settings.ts";
import { resolveTyped } from "../../system/platform.ts";
import { UserError } from "../../util/phrase.ts";
import { texts } from "./texts.ts";
import { originOf } from "./why.ts";
import { explainOrigin } from "./why-view.ts";

export async function why({ text, options, language }: Invocation): Promise<number> {
  // Parse FILE:LINE, and ignore the column that editors and compilers add.
  const [, file = "", line] = /^(.*?)[:：](\d+)(?::\d+)?:?$/s.exec(text) ?? [];
  if (!file) throw new UserError(texts.needsLine(/[./\\]/.test(text) ? text : "src/cart.ts"), 2);
  const settings = await loadSettings(options);
  const origin = originOf(resolveTyped(settings.workspace, file), Number(line), settings);
  printLine(explainOrigin(origin, language).trim());
  return 0;
}
