import { type AuthMethod, type ClientCapabilities, RequestError } from "@agentclientprotocol/sdk";
import { acp as phrases } from "../../i18n/acp.ts";
import { type Language, type Phrase, UserError } from "../../i18n/phrase.ts";
import { settings as settingPhrases } from "../../i18n/settings.ts";
import type { Invocation } from "../../session/cli-command.ts";
import type { Connection } from "../../settings/connection.ts";
import { loadSettings, type Settings } from "../../settings/settings.ts";

/** By this code an editor knows to offer the methods. */
const AUTH_REQUIRED = -32000;
export const SAVED_LOGIN = "settings";

/** Reins has no account. To log in is to have an endpoint, a key and a model. */
export function authMethods(capabilities: ClientCapabilities | undefined, language: Language): AuthMethod[] {
  const saved = { id: SAVED_LOGIN, name: phrases.savedLogin[language], description: phrases.savedLoginNote[language] };
  if (!capabilities?.auth?.terminal) return [saved];
  const name = phrases.terminalLogin[language];
  const description = phrases.terminalLoginNote[language];
  return [{ type: "terminal", id: "setup", name, description, args: ["--setup"] }, saved];
}

export const authRequired = (why: Phrase, language: Language): RequestError =>
  new RequestError(AUTH_REQUIRED, why[language]);

export function requireLogin({ connection }: Settings, language: Language): Connection {
  if (connection instanceof UserError) throw authRequired(connection.phrase, language);
  if (!connection.endpoint.model) throw authRequired(settingPhrases.noModel("REINS_MODEL"), language);
  return connection;
}

/** What an editor runs in a terminal for the first method. Exit code 0 tells it that the login worked. */
export async function logInAtTerminal({ options, language }: Invocation): Promise<number> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) throw new UserError(phrases.needsTerminal, 2);
  const { runSetup } = await import("../tui/run.tsx");
  return (await runSetup(await loadSettings(options), language)) ? 0 : 1;
}
