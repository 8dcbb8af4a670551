import { createInterface } from "node:readline";
import { type Answer, type Approver, untilAborted } from "../../core/tool.ts";
import { consent } from "../../i18n/consent.ts";
import type { Language } from "../../i18n/phrase.ts";
import { cardFor, cardText } from "../../views/card.ts";
import { printLine } from "../output.ts";

export interface Lines {
  /** Undefined once the user has left, by word or by ending the input. */
  next(signal?: AbortSignal): Promise<string | undefined>;
  approve: Approver;
}

/** Standard input as a person's messages and answers, one a line. */
export function readLines(workspace: string, language: Language): Lines {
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
  const approve: Approver = async (request, signal) => {
    const card = cardFor(request, workspace, language);
    printLine(
      `${card.question}\n${cardText(card)}\n${consent.plainChoices(request.verdict.rules !== undefined)[language]}`,
    );
    return answerIn((await next(signal)) ?? "n");
  };
  return { next, approve };
}

/** Anything but a clear yes is a no, and any further words are the reason. */
function answerIn(typed: string): Answer {
  // An input method may type the letters at full width.
  const word = typed.normalize("NFKC");
  if (/^(y|yes|是|同意)$/i.test(word)) return { allowed: true };
  if (/^(a|always)$/i.test(word)) return { allowed: true, always: true };
  return { allowed: false, comment: typed.replace(/^(no?|t|ｎ)([\s,:，：]+|$)/i, "") || undefined };
}
