import type { Agent } from "../../session/agent.ts";
import type { Language } from "../../util/phrase.ts";
import { budgetOf } from "./budget.ts";
import { limitsOf } from "./limits.ts";
import { texts } from "./texts.ts";

/** Returns a short description of each active limit. */
export function listLimits(agent: Agent, language: Language): string[] {
  const { until } = limitsOf(agent);
  const { protect, only } = agent.permissions;
  const { maxCost, maxMinutes } = budgetOf(agent.project);
  const list = (globs: typeof protect): string => globs.map(({ typed }) => typed).join(" ");
  const phrases = [
    until !== undefined && texts.until(until),
    protect.length > 0 && texts.protect(list(protect)),
    only.length > 0 && texts.only(list(only)),
    maxCost !== undefined && texts.maxCost(maxCost),
    maxMinutes !== undefined && texts.maxMinutes(maxMinutes),
  ];
  return phrases.flatMap((phrase) => (phrase ? phrase[language] : []));
}
