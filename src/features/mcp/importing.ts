import { join } from "node:path";
import {
  entriesInTables,
  readEntries,
  readLooseJson,
  targetOf,
  type WrittenEntry,
} from "../../settings/server-file.ts";
import type { Settings } from "../../settings/settings.ts";
import { readStrictText } from "../../system/files/files.ts";
import { parseToml, TomlError } from "../../system/files/toml.ts";
import { type Phrase, phraseOf } from "../../util/phrase.ts";
import type { JsonObject } from "../../util/text.ts";
import { isObject } from "../../util/text.ts";
import { common } from "../../views/texts/common.ts";
import { unusedFields } from "./config.ts";
import { type ForeignFile, projectsForeignFiles, usersForeignFiles } from "./foreign-files.ts";
import { texts } from "./texts.ts";

/** Another assistant's server that the user can copy. */
export interface Offer {
  name: string;
  entry: JsonObject;
  /** The config file that the server's entry would be copied to. */
  to: string;
  /** What the server runs and which values it receives. The values of variables and headers are not shown. */
  description: Phrase;
}

/** The servers that Reins does not have yet. A project's servers are copied to its `.mcp.json`, which needs trust. */
export function findOffers(settings: Settings, withProject: boolean, warn: (phrase: Phrase) => void): Offer[] {
  const { reinsHome, workspace } = settings;
  const own = offersFor(join(reinsHome, "mcp.json"), usersForeignFiles(settings), workspace, warn);
  if (!withProject) return own;
  return [...own, ...offersFor(join(workspace, ".mcp.json"), projectsForeignFiles(settings), workspace, warn)];
}

function offersFor(to: string, files: ForeignFile[], workspace: string, warn: (phrase: Phrase) => void): Offer[] {
  const taken = new Map(readEntries(to).map(({ name, entry }) => [name, targetOf(entry)]));
  const offers: Offer[] = [];
  for (const file of files) {
    for (const { name: given, entry } of entriesIn(file, workspace, warn)) {
      const target = targetOf(entry);
      // If the name is already in use, append the other assistant's name, so that both servers are kept.
      const names = [given, `${given}-${file.assistant.toLowerCase().replace(" ", "-")}`];
      if (names.some((each) => taken.get(each) === target)) continue;
      const name = names.find((each) => !taken.has(each));
      if (!isObject(entry) || !target || !name) {
        warn(common.notLoaded(`${file.path} (${given})`, name ? texts.noCommand : texts.nameTaken(given)));
        continue;
      }
      taken.set(name, target);
      const values = [entry.env, entry.headers].flatMap((table) => Object.keys(isObject(table) ? table : {}));
      offers.push({
        name,
        entry,
        to,
        description: texts.offer(name, target, file.assistant, values, unusedFields(entry)),
      });
    }
  }
  return offers;
}

function entriesIn(
  { assistant, path }: ForeignFile,
  workspace: string,
  warn: (phrase: Phrase) => void,
): WrittenEntry[] {
  try {
    if (assistant === "Codex")
      return entriesInTables(parseToml(readStrictText(path) ?? "")).map((each) => ({
        ...each,
        entry: fromCodex(each.entry),
      }));
    const file = readLooseJson(path);
    // By default, Claude Code stores a server under the project's path in its settings file.
    const projects = isObject(file) && isObject(file.projects) ? file.projects : {};
    return [
      ...entriesInTables(file),
      ...entriesInTables(projects[workspace] ?? projects[workspace.replaceAll("\\", "/")]),
    ];
  } catch (error) {
    // Do not show the parser's message. It quotes the lines around the error, which may contain a key.
    const why = error instanceof TomlError ? texts.notToml(error.line) : phraseOf(error);
    warn(common.notLoaded(path, why));
    return [];
  }
}

function fromCodex(entry: unknown): unknown {
  if (!isObject(entry)) return entry;
  const {
    http_headers,
    env_http_headers,
    bearer_token_env_var: bearer,
    env_vars,
    tool_timeout_sec,
    scopes,
    ...same
  } = entry;
  const variable = (name: unknown): string => `\${${name}}`;
  const headers = {
    ...(isObject(http_headers) && http_headers),
    ...Object.fromEntries(Object.entries(env_http_headers ?? {}).map(([header, name]) => [header, variable(name)])),
    ...(bearer !== undefined && { Authorization: `Bearer ${variable(bearer)}` }),
  };
  const passed = [env_vars ?? []].flat().map((each) => (isObject(each) ? each.name : each));
  const env = {
    ...Object.fromEntries(passed.map((name) => [name, variable(name)])),
    ...(isObject(same.env) && same.env),
  };
  return {
    ...same,
    ...(Object.keys(env).length > 0 && { env }),
    ...(Object.keys(headers).length > 0 && { headers }),
    ...(scopes !== undefined && { oauth: { ...(isObject(same.oauth) && same.oauth), scopes } }),
    ...(tool_timeout_sec !== undefined && { timeout_s: tool_timeout_sec }),
  };
}
