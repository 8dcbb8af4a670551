import { createInterface } from "node:readline";
import type { Rehearsal } from "../../core/events.ts";
import { type Answer, type ApprovalRequest, untilAborted } from "../../core/tool.ts";
import { consent } from "../../i18n/consent.ts";
import type { Language } from "../../i18n/phrase.ts";
import { rehearsal as rehearsals } from "../../i18n/rehearsal.ts";
import { type Card, type Choice, cardFor, cardText, rehearseFor } from "../../views/card.ts";
import { sectionsOf } from "../../views/rehearsal.ts";
import { sectionsAsText } from "../../views/section.ts";
import { printLine } from "../output.ts";

export interface Lines {
  /** Undefined once the user has left, by word or by ending the input. */
  next(signal?: AbortSignal): Promise<string | undefined>;
  /** `folders` are the workspace and those that count as it. */
  approve(request: ApprovalRequest, folders: string[], signal: AbortSignal): Promise<Answer>;
}

/** Standard input as a person's messages and answers, one a line. */
export function readLines(language: Language): Lines {
  const lines = createInterface({ input: process.stdin, terminal: false, crlfDelay: Infinity })[Symbol.asyncIterator]();
  // A line that an interrupted question was waiting for goes to whoever asks next.
  let pending: Promise<IteratorResult<string>> | undefined;
  let left = false;
  const next: Lines["next"] = async (signal = new AbortController().signal) => {
    if (left) return undefined;
    if (process.stdin.isTTY) process.stdout.write("> ");
    pending ??= lines.next();
    const line: string | undefined = (await untilAborted(pending, signal)).value?.trim();
    pending = undefined;
    left = line === undefined || /^\/?(exit|quit)$/i.test(line);
    return left ? undefined : line;
  };
  const approve: Lines["approve"] = async (request, folders, signal) => {
    const first = cardFor(request, folders, language);
    const rehearse = (): ReturnType<typeof rehearseFor> => {
      if (request.rehearse) printLine(rehearsals.running[language]);
      return rehearseFor(first, request, { signal, show() {} }, language);
    };
    let shown: { card: Card; rehearsal?: Rehearsal } = request.rehearseFirst ? await rehearse() : { card: first };
    for (;;) {
      const { card, rehearsal } = shown;
      const more = card.choices.filter(({ reaches, key }) => reaches || key === "r" || key === "d");
      const labels = more.map(({ key, label }) => (language === "zh" ? `${key}（${label}）` : `${key} (${label})`));
      printLine(`${card.question}\n${cardText(card)}\n${consent.plainChoices(labels)[language]}`);
      const typed = (await next(signal)) ?? "n";
      const word = typed.normalize("NFKC").toLowerCase();
      if (request.effect.kind === "command" && /^r(ehearse)?$/.test(word)) shown = await rehearse();
      else if (rehearsal && /^d(iffs?)?$/.test(word)) printLine(sectionsAsText(sectionsOf(rehearsal, language)));
      else return answerIn(typed, more);
    }
  };
  return { next, approve };
}

/** Anything but a clear yes is a no, and any further words are the reason. */
function answerIn(typed: string, more: Choice[]): Answer {
  // An input method may type the letters at full width.
  const word = typed.normalize("NFKC");
  if (/^(y|yes|是|同意)$/i.test(word)) return { allowed: true };
  const key = word.toLowerCase().replace(/^(a)lways$|^(s)andbox$|^al(l)$/, "$1$2$3");
  const chosen = more.find((choice) => choice.key === key)?.answer;
  if (chosen) return chosen;
  // Where there is no rule to save, it is a yes for this once.
  if (key === "a") return { allowed: true };
  return { allowed: false, comment: typed.replace(/^(no?|t|ｎ)([\s,:，：]+|$)/i, "") || undefined };
}
