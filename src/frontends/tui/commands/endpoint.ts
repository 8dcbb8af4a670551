import { checkEndpoint } from "../../../agent/diagnostics/endpoint.ts";
import { EFFORTS, listModels } from "../../../agent/models.ts";
import { commands } from "../../../i18n/commands.ts";
import { MODE_MEANINGS } from "../../../i18n/consent.ts";
import { FINDING_MARKS } from "../../../i18n/doctor.ts";
import { phraseOf, UserError } from "../../../i18n/phrase.ts";
import { settings as settingPhrases } from "../../../i18n/settings.ts";
import { setup as phrases } from "../../../i18n/setup.ts";
import { tidyUrl } from "../../../settings/address.ts";
import { type Connection, connect } from "../../../settings/connection.ts";
import { PRESETS } from "../../../settings/presets.ts";
import { saveEndpoint } from "../../../settings/save-endpoint.ts";
import { checkedMode } from "../../../settings/settings.ts";
import type { Choice } from "../state/picker.ts";
import type { Ui } from "../state/ui.ts";
import { SAFE_MODES, setMode } from "./turns.ts";

const withModel = (connection: Connection, model: string): Connection => ({
  ...connection,
  endpoint: { ...connection.endpoint, model },
});

export async function chooseMode(ui: Ui, typed: string): Promise<void> {
  const { language } = ui;
  const choices = SAFE_MODES.map((mode) => ({ label: mode, note: MODE_MEANINGS[mode][language], value: mode }));
  const selected = SAFE_MODES.indexOf(ui.conversation.mode);
  const mode = typed ? checkedMode(typed) : await ui.pick({ title: commands.chooseMode[language], choices, selected });
  if (mode) setMode(ui, mode);
}

/** For this run. An endpoint may know other levels, so any word is passed on. */
export async function chooseEffort(ui: Ui, typed: string): Promise<void> {
  const { conversation, language } = ui;
  const { connection } = conversation.requireModel();
  const choices = EFFORTS.map((value) => ({
    label: value,
    note: value === "default" ? commands.ownEffort[language] : "",
    value,
  }));
  const selected = EFFORTS.indexOf(connection.endpoint.reasoningEffort ?? "default");
  const effort = typed.toLowerCase() || (await ui.pick({ title: commands.notes.effort[language], choices, selected }));
  if (!effort) return;
  const reasoningEffort = effort === "default" ? undefined : effort;
  conversation.connect({ ...connection, endpoint: { ...connection.endpoint, reasoningEffort } });
  ui.flash(EFFORTS.includes(effort) ? commands.effortIs(effort) : commands.unusualEffort(effort));
}

/** `typed` is `ID`, `ID@NAME` or `@NAME`, where NAME is one of the user's endpoints. */
export async function chooseModel(ui: Ui, typed: string): Promise<void> {
  const { conversation } = ui;
  const { settings } = ui.workspace;
  const endpoints = new Map(
    Object.keys(settings.config.endpoints ?? {}).map((name) => [name, () => settings.named(name)]),
  );
  const { connection: usual } = settings;
  if (endpoints.size > 0 && "endpoint" in usual && !endpoints.has("default")) endpoints.set("default", () => usual);
  const [, id = typed, name = ""] = /^(.*)@([^@]+)$/.exec(typed) ?? [];
  const named = endpoints.get(name)?.();
  if (!named && name && !id) throw new UserError(commands.noSuchEndpoint(name));
  const connection = named ?? conversation.model?.connection;
  if (!connection) return setUp(ui, false);

  const wanted = named ? id || named.endpoint.model : typed;
  const others = [...endpoints.keys()].map((other) => ({
    label: `@${other}`,
    note: settings.config.endpoints?.[other]?.base_url,
    value: `@${other}`,
  }));
  const model = wanted || (await pickModel(ui, connection, others));
  if (!model) return;
  if (!wanted && endpoints.has(model.slice(1)) && model.startsWith("@")) return chooseModel(ui, model);
  conversation.connect(withModel(connection, model));
  ui.say(commands.switched(model, new URL(connection.endpoint.baseUrl).host + (named ? ` (@${name})` : "")));
}

/** An endpoint that lists nothing still lets the user type an id. */
async function pickModel(ui: Ui, connection: Connection, others: Choice<string>[] = []): Promise<string | undefined> {
  const { language } = ui;
  let problem: string | undefined;
  ui.flash(phrases.listing);
  const ids = await listModels(connection).catch((error) => {
    problem = phraseOf(error)[language];
    return [];
  });
  ui.flashed = undefined;
  const choices = [...others, ...ids.map((id) => ({ label: id, value: id }))];
  return ui.pick({
    title: phrases.chooseModel[language],
    text: problem && `${problem}\n${phrases.typeModel[language]}`,
    choices,
    selected: choices.findIndex(({ value }) => value === connection.endpoint.model),
    filtered: true,
    other: (typed) => ({ label: typed, note: phrases.asTyped[language], value: typed }),
  });
}

/** From nothing to a checked and saved endpoint. Esc goes back to the start, and from there out. */
export async function setUp(ui: Ui, firstRun: boolean): Promise<void> {
  const { conversation, language } = ui;
  const { reinsHome } = ui.workspace.settings;
  for (;;) {
    const preset = await ui.pick({
      title: phrases.title[language],
      text: firstRun ? phrases.intro[language] : undefined,
      choices: [
        ...(firstRun
          ? [{ label: phrases.demo[language], note: phrases.demoNote[language], value: "demo", key: "d" }]
          : []),
        { label: phrases.otherUrl[language], note: phrases.otherNote[language], value: "" },
        ...PRESETS.map(({ name, region, url }) => ({
          label: region ? phrases.inRegion[region](name)[language] : name,
          note: url,
          value: url,
        })),
      ],
    });
    if (preset === "demo") return ui.leave("demo");
    if (preset === undefined) return firstRun ? ui.say(phrases.later) : undefined;
    const connection = await describe(ui, preset).catch((error) => ui.say(phraseOf(error), "failed"));
    if (!connection || !(await passes(ui, connection))) continue;
    conversation.connect(connection);
    return ui.say(phrases.saved(saveEndpoint(reinsHome, connection.endpoint)), "plain");
  }
}

async function describe(ui: Ui, preset: string): Promise<Connection | undefined> {
  const { language } = ui;
  let url: string | undefined = preset || (await ui.ask({ title: phrases.askUrl[language] }));
  while (url !== undefined && !tidyUrl(url))
    url = await ui.ask({ title: settingPhrases.badUrl(phrases.thatText)[language], initial: url });
  if (url === undefined) return undefined;
  const key = await ui.ask({ title: phrases.askKey(new URL(tidyUrl(url) ?? "").host)[language], hidden: true });
  if (key === undefined) return undefined;
  const origin = phrases.entered;
  const connection = connect(
    { baseUrl: { value: url, origin }, apiKey: key ? { value: key, origin } : undefined },
    { ...ui.workspace.settings.config.model, headers: undefined },
  );
  const model = await pickModel(ui, connection);
  return model ? withModel(connection, model) : undefined;
}

async function passes(ui: Ui, connection: Connection): Promise<boolean> {
  const { conversation, language } = ui;
  let passed = true;
  const check = async (signal: AbortSignal): Promise<void> => {
    let tight = false;
    for await (const { level, phrase } of checkEndpoint(connection, ui.workspace.settings.reinsHome, signal)) {
      ui.say(`${FINDING_MARKS[level]} ${phrase[language]}`, level, tight);
      tight = true;
      passed = level !== "failed";
    }
  };
  const finished = await ui
    .during(phrases.checking, () => conversation.exclusively(check))
    .then(
      () => true,
      () => false,
    );
  const choices = [
    { label: phrases.startOver[language], value: false },
    { label: phrases.saveAnyway[language], value: true },
  ];
  return (
    (finished && passed) ||
    ((await ui.pick({ title: (finished ? phrases.notPassed : phrases.notFinished)[language], choices })) ?? false)
  );
}
