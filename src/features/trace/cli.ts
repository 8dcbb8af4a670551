import { writeFileSync } from "node:fs";
import manifest from "../../../package.json" with { type: "json" };
import type { Invocation } from "../../session/commands/cli-command.ts";
import { printError, printLine } from "../../session/commands/output.ts";
import { readStored } from "../../session/commands/stored.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { resolveTyped } from "../../system/platform.ts";
import { UserError } from "../../util/phrase.ts";
import { messageOf } from "../../util/text.ts";
import { Trace } from "../../views/trace.ts";
import { formatTrace } from "./commands.ts";
import { toHtml } from "./html.ts";
import { toOtlp } from "./otlp.ts";

export async function trace(invocation: Invocation): Promise<number> {
  const { flags, language } = invocation;
  const { settings, id, title, events } = await readStored(invocation);
  const folded = Trace.of(events);

  const save = (typed: string, content: string): void => {
    const path = resolveTyped(settings.startFolder, typed);
    try {
      writeFileSync(path, content);
    } catch (error) {
      throw new UserError(sessionTexts.cannotWrite(path, messageOf(error)));
    }
    printError(sessionTexts.wrote(path)[language]);
  };
  const html = flags.get("html");
  const otlp = flags.get("otlp");
  if (html) save(html, toHtml(folded, { id, title }, language));
  if (otlp) save(otlp, JSON.stringify(toOtlp(folded, id, manifest.version)));
  if (!html && !otlp) printLine(formatTrace(folded, language));
  return 0;
}
