import type { Session } from "../../session/commands/session.ts";
import type { Language } from "../../util/phrase.ts";
import { rowLine } from "../../views/row-summary.ts";
import type { Row } from "../../views/rows.ts";
import { Trace } from "../../views/trace.ts";
import { texts } from "./texts.ts";

export function showTrace({ conversation, prompter, screen, language }: Session): void {
  if (screen) screen.toggleTrace();
  else prompter.say(formatTrace(Trace.of(conversation.read()), language) || texts.emptyTrace);
}

export const formatTrace = ({ rows }: Trace, language: Language): string =>
  rows.flatMap((row) => [rowLine(row, language), ...rawErrorOf(row)]).join("\n");

const rawErrorOf = (row: Row): string[] =>
  row.kind === "end" && row.event.reason === "error" && row.event.failure.raw ? [`     ${row.event.failure.raw}`] : [];
