import { parseAmount } from "../../session/commands/cli-options.ts";
import type { Session } from "../../session/commands/session.ts";
import { UserError } from "../../util/phrase.ts";
import { withoutQuotes } from "../../util/shell-words.ts";
import { budgetOf } from "./budget.ts";
import { changeLimits, limitsOf } from "./limits.ts";
import { listLimits } from "./status.ts";
import { texts } from "./texts.ts";

const isOff = (argument: string): boolean => /^(off|none)$/i.test(argument);

function report({ conversation, prompter, language }: Session): void {
  prompter.say(listLimits(conversation.agent, language).join("\n") || texts.none);
}

export function setUntil(session: Session, command: string): void {
  const unquoted = /^`([^`]+)`$/.exec(command)?.[1] ?? withoutQuotes(command);
  if (unquoted) changeLimits(session.conversation.agent, { until: isOff(command) ? undefined : unquoted });
  report(session);
}

/** Sets a list of path patterns. Spaces separate the patterns, except within quotes. */
export const setPaths =
  (key: "protect" | "only") =>
  (session: Session, argument: string): void => {
    const { agent } = session.conversation;
    const typed = [...argument.matchAll(/(["'])(.+?)\1|\S+/g)].map(
      (match) => match[2] ?? match[0].replace(/^@|,$/g, ""),
    );
    const globs = [...new Set([...limitsOf(agent)[key], ...typed.filter(Boolean)])];
    if (argument) changeLimits(agent, { [key]: isOff(argument) ? [] : globs });
    if (isOff(argument)) session.prompter.say(texts.lifted(key));
    report(session);
  };

function readAmount(argument: string): number | undefined {
  const amount = parseAmount(argument);
  if (amount === undefined && !isOff(argument)) throw new UserError(texts.badAmount(argument), 2);
  return amount;
}

export function setMaxCost(session: Session, argument: string): void {
  if (argument) budgetOf(session.conversation.agent.project).resetCost(readAmount(argument));
  report(session);
}

export function setMaxMinutes(session: Session, argument: string): void {
  if (argument) budgetOf(session.conversation.agent.project).resetTime(readAmount(argument));
  report(session);
}
