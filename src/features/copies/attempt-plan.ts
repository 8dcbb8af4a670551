import { UserError } from "../../util/phrase.ts";
import { attemptTexts as texts } from "./attempt-texts.ts";

const MAX_ATTEMPTS = 5;
const USUAL_ATTEMPTS = "2";
const COUNT_OR_MODELS = /^(\d+|[\w.:@/+-]+([,，][\w.:@/+-]+)+)(\s+|$)/;

/** One entry for each attempt: its model, or undefined for the conversation's own. */
export function parseAttempts(typed: string): (string | undefined)[] {
  const text = typed.normalize("NFKC").trim();
  const isCount = /^\d+$/.test(text);
  const models = text.split(",").map((name) => name.trim());
  const count = isCount ? Number(text) : models.length;
  if (count < 2 || count > MAX_ATTEMPTS || models.includes(""))
    throw new UserError(texts.badCount(typed, MAX_ATTEMPTS), 2);
  return isCount ? Array.from({ length: count }, () => undefined) : models;
}

/** Splits what follows `/try` into the attempts and the task. */
export function splitTry(argument: string): { attempts: string; task: string } {
  const [whole = "", attempts = USUAL_ATTEMPTS] = COUNT_OR_MODELS.exec(argument) ?? [];
  return { attempts, task: argument.slice(whole.length).trim() };
}
