import { originOf } from "../../agent/why.ts";
import { printLine } from "../../frontends/output.ts";
import { resolveTyped } from "../../host/platform.ts";
import { loadSettings } from "../../settings/settings.ts";
import { explainOrigin } from "../../views/why.ts";
import type { Invocation } from "../arguments.ts";

export async function why({ text, options, language }: Invocation): Promise<number> {
  const settings = await loadSettings(options);
  // Editors and compilers add a column.
  const [, file = "", line] = /^(.*?)[:：](\d+)(?::\d+)?:?$/s.exec(text) ?? [];
  const origin = originOf(resolveTyped(settings.workspace, file), Number(line), settings);
  printLine(explainOrigin(origin, language).trim());
  return 0;
}
