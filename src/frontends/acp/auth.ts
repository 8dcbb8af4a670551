import { type AuthMethod, type ClientCapabilities, RequestError } from "@agentclientprotocol/sdk";
import type { Invocation } from "../../session/commands/cli-command.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import type { Connection } from "../../settings/connection.ts";
import { loadSettings, type Settings } from "../../settings/settings.ts";
import { type Language, type Phrase, UserError } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

/** This error code makes an editor offer the login methods. */
const AUTH_REQUIRED = -32000;
export const SAVED_LOGIN = "settings";

/** Reins has no accounts. Logging in means setting up an endpoint, a key and a model. */
export function authMethods(capabilities: ClientCapabilities | undefined, language: Language): AuthMethod[] {
  const saved = { id: SAVED_LOGIN, name: texts.savedLogin[language], description: texts.savedLoginNote[language] };
  if (!capabilities?.auth?.terminal) return [saved];
  const name = texts.terminalLogin[language];
  const description = texts.terminalLoginNote[language];
  return [{ type: "terminal", id: "setup", name, description, args: ["--setup"] }, saved];
}

export const authRequired = (why: Phrase, language: Language): RequestError =>
  new RequestError(AUTH_REQUIRED, why[language]);

export function requireLogin({ connection }: Settings, language: Language): Connection {
  if (connection instanceof UserError) throw authRequired(connection.phrase, language);
  if (!connection.endpoint.model) throw authRequired(sessionTexts.noModel("REINS_MODEL"), language);
  return connection;
}

/**
 * Runs the setup in the terminal that an editor opens for login. Exit code 0 tells the editor that the login worked.
 */
export async function logInAtTerminal({ options, language }: Invocation): Promise<number> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) throw new UserError(texts.needsTerminal, 2);
  const { runSetup } = await import("../tui/run.tsx");
  return (await runSetup(await loadSettings(options), language)) ? 0 : 1;
}
