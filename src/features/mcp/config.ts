import { existsSync } from "node:fs";
import { parse } from "dotenv";
import { urlIn } from "../../settings/server-file.ts";
import { readTextFile } from "../../system/files/files.ts";
import { resolveTyped } from "../../system/platform.ts";
import { UserError } from "../../util/phrase.ts";
import type { JsonObject } from "../../util/text.ts";
import { isObject } from "../../util/text.ts";
import { texts } from "./texts.ts";
import { wordsIn } from "./words.ts";

export interface ServerConfig {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  url?: string;
  headers?: Record<string, string>;
  /** The server is known to use the older SSE transport. */
  sse?: boolean;
  /** A preregistered OAuth client, for an authorization server that does not support dynamic client registration. */
  oauth?: { clientId?: string; clientSecret?: string; callbackPort?: number; scope?: string };
  timeout_s?: number;
  enabled_tools?: string[];
  disabled_tools?: string[];
}

const KNOWN_FIELDS =
  `command args env envFile cwd url serverUrl httpUrl headers type transport oauth timeout_s disabled enabled
  enabled_tools disabled_tools description`.split(/\s+/);

export const isDisabled = (entry: unknown): boolean =>
  isObject(entry) && ((Boolean(entry.disabled) && entry.disabled !== "false") || entry.enabled === false);

/** The fields that other assistants use and Reins ignores. */
export const unusedFields = (entry: unknown): string[] =>
  Object.keys(isObject(entry) ? entry : {}).filter((field) => !KNOWN_FIELDS.includes(field));

/** Validates and normalises an entry whose variables are already filled in. Throws if it is invalid. */
export function configOf(entry: unknown, workspace: string): ServerConfig {
  if (!isObject(entry) || !(entry.command || urlIn(entry))) throw new UserError(texts.noCommand);
  const common = {
    timeout_s: timeoutIn(entry),
    enabled_tools: listIn(entry, "enabled_tools"),
    disabled_tools: listIn(entry, "disabled_tools"),
  };
  return { ...common, ...(urlIn(entry) ? remote(entry) : local(entry, workspace)) };
}

function remote(entry: JsonObject): ServerConfig {
  const url = String(urlIn(entry)).trim();
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new UserError(texts.badUrl);
  const { clientId, client_id, clientSecret, callbackPort, scopes } = isObject(entry.oauth) ? entry.oauth : {};
  const textOf = (value: unknown): string | undefined => [value].flat().join(" ") || undefined;
  return {
    url,
    headers: tableIn(entry, "headers"),
    sse: /^sse$/i.test(String(entry.type ?? entry.transport).trim()),
    oauth: {
      clientId: textOf(clientId ?? client_id),
      clientSecret: textOf(clientSecret),
      callbackPort: Number(callbackPort) || undefined,
      scope: textOf(scopes),
    },
  };
}

function local(entry: JsonObject, workspace: string): ServerConfig {
  const cwd = resolveTyped(workspace, String(entry.cwd ?? ".").trim());
  const args = listIn(entry, "args") ?? [];
  const [command = "", ...first] = Array.isArray(entry.command)
    ? entry.command.map(String)
    : commandIn(String(entry.command).trim(), cwd);
  return {
    command: command.startsWith("~/") ? resolveTyped(cwd, command) : command,
    args: [...first, ...args],
    env: { ...envFileOf(entry, workspace), ...tableIn(entry, "env") },
    cwd,
  };
}

/** The `command` field may be a whole command line, or one path that contains spaces. */
function commandIn(line: string, cwd: string): string[] {
  return existsSync(resolveTyped(cwd, line)) ? [line] : wordsIn(line).map(({ word }) => word);
}

function envFileOf({ envFile }: JsonObject, workspace: string): Record<string, string> {
  if (!envFile) return {};
  const path = resolveTyped(workspace, String(envFile));
  const text = readTextFile(path);
  if (text === undefined) throw new UserError(texts.noEnvFile(path));
  return parse(text);
}

function timeoutIn({ timeout_s: given }: JsonObject): number | undefined {
  if (given === undefined || given === null) return undefined;
  if (!(Number(given) > 0)) throw new UserError(texts.badTimeout);
  return Number(given);
}

function listIn(entry: JsonObject, field: string): string[] | undefined {
  const list = entry[field] ?? undefined;
  if (list !== undefined && !Array.isArray(list)) throw new UserError(texts.notAList(field));
  return list?.map(String);
}

function tableIn(entry: JsonObject, field: string): Record<string, string> {
  const table = entry[field] ?? {};
  if (!isObject(table)) throw new UserError(texts.notATable(field));
  return Object.fromEntries(
    Object.entries(table).flatMap(([name, value]) => (value === null ? [] : [[name.trim(), String(value)]])),
  );
}
