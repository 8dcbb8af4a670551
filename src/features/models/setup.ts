import type { Session } from "../../session/commands/session.ts";
import { tidyUrl } from "../../settings/address.ts";
import { type Connection, connect, withModel } from "../../settings/connection.ts";
import { PRESETS } from "../../settings/presets.ts";
import { saveEndpoint } from "../../settings/save-endpoint.ts";
import { texts as settingsTexts } from "../../settings/texts.ts";
import { phraseOf } from "../../util/phrase.ts";
import { checkEndpoint } from "../doctor/endpoint.ts";
import { FINDING_MARKS } from "../doctor/texts.ts";
import { pickModel } from "./pick-model.ts";
import { texts } from "./texts.ts";

interface SetupOptions {
  isFirstRun?: boolean;
  /** If this is given, the setup menu also offers the demo. */
  startDemo?(): void;
}

/** Asks for an endpoint, checks it and saves it. Cancelling a step goes back to the list of providers. */
export async function setUp(session: Session, { isFirstRun, startDemo }: SetupOptions = {}): Promise<void> {
  const { conversation, prompter, language, workspace } = session;
  const demo = { label: texts.demo[language], note: texts.demoNote[language], value: "demo", key: "d" };
  for (;;) {
    const preset = await prompter.pick({
      title: texts.title[language],
      text: isFirstRun ? texts.intro[language] : undefined,
      choices: [
        ...(startDemo ? [demo] : []),
        { label: texts.otherUrl[language], note: texts.otherNote[language], value: "" },
        ...PRESETS.map(({ name, region, url }) => ({
          label: region ? texts.inRegion[region](name)[language] : name,
          note: url,
          value: url,
        })),
      ],
    });
    if (preset === demo.value) return startDemo?.();
    if (preset === undefined) return isFirstRun ? prompter.say(texts.later) : undefined;
    const connection = await askForConnection(session, preset).catch((error) =>
      prompter.say(phraseOf(error), "failed"),
    );
    if (!connection || !(await checkConnection(session, connection))) continue;
    conversation.connect(connection);
    return prompter.say(texts.saved(saveEndpoint(workspace.settings.reinsHome, connection.endpoint)), "plain");
  }
}

async function askForConnection(
  { prompter, language, workspace }: Session,
  preset: string,
): Promise<Connection | undefined> {
  let url: string | undefined = preset || (await prompter.ask({ title: texts.askUrl[language] }));
  while (url !== undefined && !tidyUrl(url))
    url = await prompter.ask({ title: settingsTexts.badUrl(texts.thatText)[language], initial: url });
  if (url === undefined) return undefined;
  const key = await prompter.ask({ title: texts.askKey(new URL(tidyUrl(url) ?? "").host)[language], hidden: true });
  if (key === undefined) return undefined;
  const origin = texts.entered;
  const connection = connect(
    { baseUrl: { value: url, origin }, apiKey: key ? { value: key, origin } : undefined },
    { ...workspace.settings.config.model, headers: undefined },
  );
  const model = await pickModel(prompter, connection);
  return model ? withModel(connection, model) : undefined;
}

/** True if the check passed, or if the user wants to save the endpoint anyway. */
async function checkConnection(session: Session, connection: Connection): Promise<boolean> {
  const { conversation, prompter, language, workspace } = session;
  let passed = true;
  const check = async (signal: AbortSignal): Promise<void> => {
    let tight = false;
    for await (const { level, phrase } of checkEndpoint(connection, workspace.settings.reinsHome, signal)) {
      prompter.say(`${FINDING_MARKS[level]} ${phrase[language]}`, level, tight);
      tight = true;
      passed = level !== "failed";
    }
  };
  const finished = await prompter
    .during(texts.checking, () => conversation.exclusively(check))
    .then(
      () => true,
      () => false,
    );
  if (finished && passed) return true;
  const saveAnyway = await prompter.pick({
    title: (finished ? texts.notPassed : texts.notFinished)[language],
    choices: [
      { label: texts.startOver[language], value: false },
      { label: texts.saveAnyway[language], value: true },
    ],
  });
  return saveAnyway ?? false;
}
