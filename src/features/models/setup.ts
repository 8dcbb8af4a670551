import { checkEndpoint } from "../../agent/diagnostics/endpoint.ts";
import { FINDING_MARKS } from "../../i18n/doctor.ts";
import { phraseOf } from "../../i18n/phrase.ts";
import { settings as settingPhrases } from "../../i18n/settings.ts";
import { setup as phrases } from "../../i18n/setup.ts";
import type { Session } from "../../session/session.ts";
import { tidyUrl } from "../../settings/address.ts";
import { type Connection, connect, withModel } from "../../settings/connection.ts";
import { PRESETS } from "../../settings/presets.ts";
import { saveEndpoint } from "../../settings/save-endpoint.ts";
import { pickModel } from "./pick-model.ts";

interface SetupOptions {
  isFirstRun?: boolean;
  /** If given, the demo is offered too. */
  startDemo?(): void;
}

/** Asks for an endpoint, checks it and saves it. Cancelling a step goes back to the list of providers. */
export async function setUp(session: Session, { isFirstRun, startDemo }: SetupOptions = {}): Promise<void> {
  const { conversation, prompter, language, workspace } = session;
  const demo = { label: phrases.demo[language], note: phrases.demoNote[language], value: "demo", key: "d" };
  for (;;) {
    const preset = await prompter.pick({
      title: phrases.title[language],
      text: isFirstRun ? phrases.intro[language] : undefined,
      choices: [
        ...(startDemo ? [demo] : []),
        { label: phrases.otherUrl[language], note: phrases.otherNote[language], value: "" },
        ...PRESETS.map(({ name, region, url }) => ({
          label: region ? phrases.inRegion[region](name)[language] : name,
          note: url,
          value: url,
        })),
      ],
    });
    if (preset === demo.value) return startDemo?.();
    if (preset === undefined) return isFirstRun ? prompter.say(phrases.later) : undefined;
    const connection = await askForConnection(session, preset).catch((error) =>
      prompter.say(phraseOf(error), "failed"),
    );
    if (!connection || !(await checkConnection(session, connection))) continue;
    conversation.connect(connection);
    return prompter.say(phrases.saved(saveEndpoint(workspace.settings.reinsHome, connection.endpoint)), "plain");
  }
}

async function askForConnection(
  { prompter, language, workspace }: Session,
  preset: string,
): Promise<Connection | undefined> {
  let url: string | undefined = preset || (await prompter.ask({ title: phrases.askUrl[language] }));
  while (url !== undefined && !tidyUrl(url))
    url = await prompter.ask({ title: settingPhrases.badUrl(phrases.thatText)[language], initial: url });
  if (url === undefined) return undefined;
  const key = await prompter.ask({ title: phrases.askKey(new URL(tidyUrl(url) ?? "").host)[language], hidden: true });
  if (key === undefined) return undefined;
  const origin = phrases.entered;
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
    .during(phrases.checking, () => conversation.exclusively(check))
    .then(
      () => true,
      () => false,
    );
  if (finished && passed) return true;
  const saveAnyway = await prompter.pick({
    title: (finished ? phrases.notPassed : phrases.notFinished)[language],
    choices: [
      { label: phrases.startOver[language], value: false },
      { label: phrases.saveAnyway[language], value: true },
    ],
  });
  return saveAnyway ?? false;
}
