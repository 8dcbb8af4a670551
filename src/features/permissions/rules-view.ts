import type { Verdict } from "../../core/approval.ts";
import { joined, showHidden } from "../../util/format.ts";
import { type Language, UserError } from "../../util/phrase.ts";
import { explainJudgement, showRules } from "../../views/texts/consent.ts";
import { texts } from "./texts.ts";

/** What the rules command needs of a workspace. */
interface RuleBook {
  rules: readonly string[];
  settings: { allow: string[]; deny: string[] };
  saveRule(typed: string): string;
  removeRule(rule: string): void;
}

interface Judge {
  judge(line: string): Verdict;
}

/** The rules that come from flags and settings, which cannot be changed here. */
export function fixedRules({ settings: { allow, deny } }: RuleBook, language: Language): string[] {
  return [
    ...(allow.length > 0 ? [texts.alsoAllowed(showRules(allow))[language]] : []),
    ...(deny.length > 0 ? [texts.alsoDenied(deny.join(", "))[language]] : []),
  ];
}

/** Carries out `/rules`, `/rules add RULE`, `/rules remove RULE` or `/rules test LINE`, and reports the result. */
export function runRulesCommand(argument: string, book: RuleBook, judge: Judge, language: Language): string {
  const [, verb, rest = ""] = /^(add|remove|test)\s+(\S.*)/is.exec(argument.trim()) ?? [];
  switch (verb?.toLowerCase()) {
    case "add":
      return savedText(book.saveRule(rest), language);
    case "remove":
      if (!book.rules.includes(rest)) throw new UserError(texts.notSaved(rest));
      book.removeRule(rest);
      return texts.removed(showRules([rest]))[language];
    case "test":
      return showHidden(verdictText(rest, judge.judge(rest), language));
  }
  if (argument.trim()) throw new UserError(texts.usage);
  const saved = book.rules.map((rule) => joined([rule, showRules([rule])[language]]));
  return [
    ...(saved.length > 0 ? saved : [texts.none[language]]),
    ...fixedRules(book, language),
    texts.usage[language],
  ].join("\n");
}

function savedText(rule: string, language: Language): string {
  const isUnchecked = !/^(like|host|tool):| \$$/.test(rule);
  const lines = [texts.saved(showRules([rule])), ...(isUnchecked ? [texts.unchecked(rule)] : [])];
  return lines.map((line) => line[language]).join("\n");
}

function verdictText(line: string, verdict: Verdict, language: Language): string {
  const { action, reason, parts = [], rules } = verdict;
  const whole = parts.some((part) => part.reason === reason) ? [] : [explainJudgement(verdict)[language]];
  const details = [
    ...parts.map((part) => joined([parts.length > 1 && part.text, explainJudgement(part)[language]])),
    ...whole,
    ...(action === "ask" && rules ? [texts.wouldCover(rules.join("  "))[language]] : []),
  ];
  return [`${texts.actions[action][language]} ${line}`, ...details.map((detail) => `  ${detail}`)].join("\n");
}
