import { join } from "node:path";
import { parse } from "dotenv";
import type { Secrets } from "../../secrets/secrets.ts";
import type { Checkout } from "../../session/checkout.ts";
import { readEntries, targetOf } from "../../settings/server-file.ts";
import type { Settings } from "../../settings/settings.ts";
import { readTextFile } from "../../system/files/files.ts";
import { phraseOf } from "../../util/phrase.ts";
import { common } from "../../views/texts/common.ts";
import type { ExtensionContext } from "../plugins/plugins.ts";
import { configOf, isDisabled, type ServerConfig, unusedFields } from "./config.ts";
import { texts } from "./texts.ts";
import { fillVariables } from "./variables.ts";

export interface McpContext extends ExtensionContext {
  secrets: Secrets;
  /** Returns the open checkout of this folder, if that is in a workspace copy. */
  findCopy?(workspace: string): Checkout | undefined;
  /** A `fetch` that uses the user's proxy settings. */
  fetch(url: string | URL, init?: RequestInit): Promise<Response>;
}

/** A server's configuration entry. */
export interface ServerEntry {
  name: string;
  /** The file that defines the server. Absent if an editor passed the server over ACP. */
  file?: string;
  /** The server's command line or URL, as written in the entry. */
  target: string;
  disabled: boolean;
  unusedFields: string[];
  /** Returns the validated configuration. Throws if the entry is invalid. */
  config(): ServerConfig;
}

/**
 * Lists the server entries of the user, the project and the editor, in that order. If two have the same name, the later
 * wins.
 */
export function entriesOf(settings: Settings, context: McpContext, more: Record<string, ServerConfig>): ServerEntry[] {
  const written = settings.mcpFiles.flatMap((file) => {
    try {
      return readEntries(file).map(
        ({ name, entry }): ServerEntry => ({
          name,
          file,
          target: targetOf(entry),
          disabled: isDisabled(entry),
          unusedFields: unusedFields(entry),
          config: () => configOf(filledIn(name, entry, file, settings, context), settings.workspace),
        }),
      );
    } catch (error) {
      context.warn(common.notLoaded(file, phraseOf(error)));
      return [];
    }
  });
  const passed = Object.entries(more).map(
    ([name, config]): ServerEntry => ({
      name,
      target: targetOf(config),
      disabled: false,
      unusedFields: [],
      config: () => config,
    }),
  );
  return [...new Map([...written, ...passed].map((entry) => [entry.name, entry])).values()];
}

/**
 * Expands the variables in an entry. The user's own entry may use any variable. A project's entry may use only the API
 * keys that commands also get.
 */
function filledIn(
  name: string,
  entry: unknown,
  file: string,
  settings: Settings,
  { warn, secrets }: McpContext,
): unknown {
  const { reinsHome, wholeEnv, workspace } = settings;
  const isOwn = file === join(reinsHome, "mcp.json");
  const env = isOwn ? { ...parse(readTextFile(join(reinsHome, ".env")) ?? ""), ...wholeEnv } : settings.env;
  const { filled, missing, used } = fillVariables(entry, env, workspace);
  secrets.addEnvironment(used);
  for (const variable of missing)
    warn(variable in wholeEnv ? texts.keyWithheld(name, variable) : texts.variableUnset(name, variable));
  return filled;
}
