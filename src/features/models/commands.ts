import { closest } from "fastest-levenshtein";
import { isSameModel } from "../../model/facts.ts";
import type { Session } from "../../session/commands/session.ts";
import { EFFORTS, listModels } from "../../session/models.ts";
import { type Connection, NoEndpoint, withEffort, withModel } from "../../settings/connection.ts";
import { listEndpointNames, parseModelName } from "../../settings/model-name.ts";
import { connectionOf, type Settings } from "../../settings/settings.ts";
import { UserError } from "../../util/phrase.ts";
import { pickModel } from "./pick-model.ts";
import { setUp } from "./setup.ts";
import { texts } from "./texts.ts";

const DEFAULT_ENDPOINT = "default";
const LIST_TIMEOUT_MS = 3000;

/** Before the first message: asks for the endpoint or the model, if the settings lack one. */
export async function connectIfNeeded(session: Session, startDemo?: () => void): Promise<void> {
  const { connection } = session.workspace.settings;
  if (connection instanceof UserError) {
    if (!(connection instanceof NoEndpoint)) session.prompter.say(connection.phrase, "failed");
    await setUp(session, { isFirstRun: true, startDemo });
  } else if (!connection.endpoint.model) {
    await chooseModel(session, "");
  }
}

/**
 * Sets the reasoning effort, which lasts until Reins exits. Any word is accepted, because an endpoint may have other
 * levels.
 */
export async function chooseEffort({ conversation, prompter, language }: Session, argument: string): Promise<void> {
  const { connection } = conversation.requireModel();
  const choices = EFFORTS.map((value) => ({
    label: value,
    note: value === "default" ? texts.defaultEffort[language] : "",
    value,
  }));
  const selected = EFFORTS.indexOf(connection.endpoint.reasoningEffort ?? "default");
  const title = texts.chooseEffort[language];
  const effort = argument.toLowerCase() || (await prompter.pick({ title, choices, selected }));
  if (!effort) return;
  conversation.connect(withEffort(connection, effort));
  prompter.flash(EFFORTS.includes(effort) ? texts.effortIs(effort) : texts.unusualEffort(effort));
}

/** `argument` is `ID`, `ID@NAME` or `@NAME`, where NAME is one of the user's endpoints. */
export async function chooseModel(session: Session, argument: string): Promise<void> {
  const { conversation, prompter } = session;
  const { settings } = session.workspace;
  const names = listEndpoints(settings);
  const { id, endpoint } = parseModelName(argument, names);
  if (!endpoint && /^@[^@/]+$/.test(argument)) throw new UserError(texts.noSuchEndpoint(argument.slice(1)));
  const connection = endpoint ? connectTo(settings, endpoint) : conversation.model?.connection;
  if (!connection) return setUp(session);

  let model = endpoint ? id || connection.endpoint.model : id;
  if (!model) {
    const endpoints = names.map((name) => ({
      label: `@${name}`,
      note: settings.config.endpoints?.[name]?.base_url,
      value: `@${name}`,
    }));
    const picked = await pickModel(prompter, connection, endpoints);
    if (!picked) return;
    if (parseModelName(picked, names).endpoint) return chooseModel(session, picked);
    model = picked;
  }
  conversation.connect(withModel(connection, model));
  const { host } = new URL(connection.endpoint.baseUrl);
  prompter.say(texts.switched(model, endpoint ? `${host} (@${endpoint})` : host));
  if (id) await warnIfUnlisted(session, connection, model);
}

/** An unlisted model is still used, because many endpoints serve more than they list. */
async function warnIfUnlisted({ prompter }: Session, connection: Connection, model: string): Promise<void> {
  const ids = await listModels(connection, AbortSignal.timeout(LIST_TIMEOUT_MS)).catch(() => []);
  if (ids.length > 0 && !ids.some((id) => isSameModel(id, model)))
    prompter.say(texts.unlisted(model, closest(model, ids)), "warning");
}

/** If there are named endpoints, `@default` is listed too, to switch back to the default one. */
function listEndpoints({ config, connection }: Settings): string[] {
  const names = listEndpointNames(config);
  const hasDefault = names.length > 0 && !(connection instanceof UserError);
  return hasDefault ? [...new Set([...names, DEFAULT_ENDPOINT])] : names;
}

const connectTo = (settings: Settings, name: string): Connection =>
  listEndpointNames(settings.config).includes(name) ? settings.named(name) : connectionOf(settings);
