import { listModels } from "../../agent/models.ts";
import { phraseOf } from "../../i18n/phrase.ts";
import { setup as phrases } from "../../i18n/setup.ts";
import type { Choice, Prompter } from "../../session/prompter.ts";
import type { Connection } from "../../settings/connection.ts";

/** The user can also type an id, because not every endpoint lists its models. */
export async function pickModel(
  prompter: Prompter,
  connection: Connection,
  endpoints: Choice<string>[] = [],
): Promise<string | undefined> {
  const { language } = prompter;
  let problem: string | undefined;
  prompter.flash(phrases.listing);
  const ids = await listModels(connection).catch((error) => {
    problem = phraseOf(error)[language];
    return [];
  });
  const choices = [...endpoints, ...ids.map((id) => ({ label: id, value: id }))];
  return prompter.pick({
    title: phrases.chooseModel[language],
    text: problem && `${problem}\n${phrases.typeModel[language]}`,
    choices,
    selected: choices.findIndex(({ value }) => value === connection.endpoint.model),
    filtered: true,
    other: (typed) => ({ label: typed, note: phrases.asTyped[language], value: typed }),
  });
}
