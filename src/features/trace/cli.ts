import { writeFileSync } from "node:fs";
import manifest from "../../../package.json" with { type: "json" };
import { messageOf } from "../../core/text.ts";
import { resolveTyped } from "../../host/platform.ts";
import { UserError } from "../../i18n/phrase.ts";
import type { Invocation } from "../../session/cli-command.ts";
import { printError, printLine } from "../../session/output.ts";
import { readStored } from "../../session/stored.ts";
import { texts } from "../../session/texts.ts";
import { toHtml } from "../../views/html.ts";
import { toOtlp } from "../../views/otlp.ts";
import { Trace } from "../../views/trace.ts";
import { formatTrace } from "./commands.ts";

export async function trace(invocation: Invocation): Promise<number> {
  const { flags, language } = invocation;
  const { settings, id, title, events } = await readStored(invocation);
  const folded = Trace.of(events);

  const save = (typed: string, content: string): void => {
    const path = resolveTyped(settings.startFolder, typed);
    try {
      writeFileSync(path, content);
    } catch (error) {
      throw new UserError(texts.cannotWrite(path, messageOf(error)));
    }
    printError(texts.wrote(path)[language]);
  };
  const html = flags.get("html");
  const otlp = flags.get("otlp");
  if (html) save(html, toHtml(folded, { id, title }, language));
  if (otlp) save(otlp, JSON.stringify(toOtlp(folded, id, manifest.version)));
  if (!html && !otlp) printLine(formatTrace(folded, language));
  return 0;
}
