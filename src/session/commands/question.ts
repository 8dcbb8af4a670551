import type { Asker, ModelQuestion } from "../../core/question.ts";
import { t } from "../../util/phrase.ts";
import type { Choice, Prompter } from "./prompter.ts";

const TITLE = t("The model asks you", "模型向你提问");
const OTHER_ANSWER = t("Another answer…", "其他回答…");
const OTHER = Symbol("other");
/** A choice longer than this is truncated in the list, so all choices are then also shown in full above the list. */
const MAX_LABEL_LENGTH = 70;

type Answer = string | typeof OTHER;

/** Puts the model's questions to the user, in any front end. Cancelling a free answer brings the choices back. */
export const createAsker =
  (getPrompter: () => Prompter): Asker =>
  async (question, signal) => {
    const prompter = getPrompter();
    const hasChoices = question.options.length > 0;
    do {
      const chosen: Answer[] | undefined = hasChoices ? await choose(prompter, question, signal) : [OTHER];
      if (!chosen) return undefined;
      const answers = chosen.filter((answer) => answer !== OTHER);
      if (!chosen.includes(OTHER)) return answers;
      const typed = await prompter.ask({ title: question.question, isFromModel: !hasChoices }, signal);
      if (typed) return [...answers, typed];
    } while (hasChoices && !signal.aborted);
    return undefined;
  };

async function choose(prompter: Prompter, asked: ModelQuestion, signal: AbortSignal): Promise<Answer[] | undefined> {
  const { language } = prompter;
  const { question, options, multiple } = asked;
  const choices: Choice<Answer>[] = options.map((option) => ({ label: option, value: option }));
  choices.push({ label: OTHER_ANSWER[language], value: OTHER });
  const isCut = options.some((option) => Buffer.byteLength(option) > MAX_LABEL_LENGTH);
  const text = [question, ...(isCut ? options.map((option) => `- ${option}`) : [])].join("\n");
  const list = { title: TITLE[language], text, choices, isFromModel: true };
  if (multiple) return prompter.pickMany(list, signal);
  const other = (typed: string): Choice<Answer> => ({ label: typed, value: typed });
  const answer = await prompter.pick({ ...list, other }, signal);
  return answer === undefined ? undefined : [answer];
}
