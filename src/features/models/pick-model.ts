import type { Choice, Prompter } from "../../session/commands/prompter.ts";
import { listModels } from "../../session/models.ts";
import type { Connection } from "../../settings/connection.ts";
import { phraseOf } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

/** Asks the user to choose a model. The user can also type an id, because not every endpoint lists its models. */
export async function pickModel(
  prompter: Prompter,
  connection: Connection,
  endpoints: Choice<string>[] = [],
): Promise<string | undefined> {
  const { language } = prompter;
  let problem: string | undefined;
  prompter.flash(texts.listing);
  const ids = await listModels(connection).catch((error) => {
    problem = phraseOf(error)[language];
    return [];
  });
  const choices = [...endpoints, ...ids.map((id) => ({ label: id, value: id }))];
  return prompter.pick({
    title: texts.chooseModel[language],
    text: problem && `${problem}\n${texts.typeModel[language]}`,
    choices,
    selected: choices.findIndex(({ value }) => value === connection.endpoint.model),
    filtered: true,
    other: (typed) => ({ label: typed, note: texts.asTyped[language], value: typed }),
  });
}
