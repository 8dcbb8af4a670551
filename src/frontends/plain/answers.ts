import type { ApprovalRequest } from "../../core/approval.ts";
import { isYes } from "../../session/commands/output.ts";
import type { CardReply, Choice, Question } from "../../session/commands/prompter.ts";
import type { Card } from "../../views/card.ts";

/** Maps each word that the user may type to the matching key on the approval card. */
const KEYS_BY_WORD = new Map(
  Object.entries({ always: "a", sandbox: "s", all: "l", rehearse: "r", diff: "d", diffs: "d", edit: "e" }),
);

/** An input method may type letters and digits at full width. */
const normalize = (typed: string): string => typed.normalize("NFKC").toLowerCase();

/**
 * Parses the answer to an approval question. Anything but a clear yes counts as no, and any further words are the
 * reason.
 */
export function parseCardReply(typed: string, card: Card, { effect }: ApprovalRequest): CardReply {
  const word = normalize(typed);
  if (isYes(typed)) return { answer: { allowed: true } };
  const key = KEYS_BY_WORD.get(word) ?? word;
  const chosen = card.choices.find((choice) => choice.key === key && choice.prompt !== "tell");
  if (chosen) return chosen;
  // Accept "r" even if rehearsal was not offered, so that the user is told why it is unavailable.
  if (key === "r" && effect.kind === "command") return { prompt: "rehearse" };
  // If there is no rule to save, "always" allows only this call.
  if (key === "a") return { answer: { allowed: true } };
  return { answer: { allowed: false, comment: typed.replace(/^(no?|t|ｎ)([\s,:，：]+|$)/i, "") || undefined } };
}

/** Finds the choice that the user typed: by its number, its key, its label, or a unique prefix of its label. */
export function parseChoice<Value>(typed: string, { choices, other }: Question<Value>): Choice<Value> | undefined {
  const word = normalize(typed);
  if (/^\d+$/.test(word)) return choices[Number(word) - 1];
  const exact = choices.find(({ key, label }) => key === word || normalize(label) === word);
  if (exact) return exact;
  if (other) return other(typed);
  const starting = choices.filter(({ label }) => normalize(label).startsWith(word));
  return starting.length === 1 ? starting[0] : undefined;
}

/** Reads `1 3-5`, `all` or `none`. Undefined if any part names no choice. */
export function parseChoices<Value>(typed: string, choices: Choice<Value>[]): Choice<Value>[] | undefined {
  const text = normalize(typed);
  if (text === "all") return choices;
  if (text === "none") return [];
  const chosen = new Set<Choice<Value>>();
  for (const part of text.split(/[\s,、]+/).filter(Boolean)) {
    const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(part) ?? [];
    const first = Number(from);
    const last = Number(to);
    if (!(first >= 1 && first <= last && last <= choices.length)) return undefined;
    for (const choice of choices.slice(first - 1, last)) chosen.add(choice);
  }
  return choices.filter((choice) => chosen.has(choice));
}
