import { writeFileSync } from "node:fs";
import manifest from "../../../package.json" with { type: "json" };
import { messageOf } from "../../core/text.ts";
import { printError, printLine } from "../../frontends/output.ts";
import { resolveTyped } from "../../host/platform.ts";
import { cli } from "../../i18n/cli.ts";
import { UserError } from "../../i18n/phrase.ts";
import { toHtml } from "../../views/html.ts";
import { toOtlp } from "../../views/otlp.ts";
import { rowLine } from "../../views/row-summary.ts";
import type { Row } from "../../views/rows.ts";
import { Trace } from "../../views/trace.ts";
import type { Invocation } from "../arguments.ts";
import { readStored } from "./stored.ts";

export async function trace(invocation: Invocation): Promise<number> {
  const { flags, language } = invocation;
  const { settings, id, title, events } = await readStored(invocation);
  const folded = Trace.of(events);

  const save = (typed: string, content: string): void => {
    const path = resolveTyped(settings.startFolder, typed);
    try {
      writeFileSync(path, content);
    } catch (error) {
      throw new UserError(cli.cannotWrite(path, messageOf(error)));
    }
    printError(cli.wrote(path)[language]);
  };
  if (flags.html) save(flags.html, toHtml(folded, { id, title }, language));
  if (flags.otlp) save(flags.otlp, JSON.stringify(toOtlp(folded, id, manifest.version)));
  if (!flags.html && !flags.otlp)
    printLine(folded.rows.flatMap((row) => [rowLine(row, language), ...rawErrorOf(row)]).join("\n"));
  return 0;
}

const rawErrorOf = (row: Row): string[] =>
  row.kind === "end" && row.event.reason === "error" && row.event.failure.raw ? [`     ${row.event.failure.raw}`] : [];
