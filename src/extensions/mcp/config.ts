import { isObject } from "../../core/text.ts";
import { readJsonFile } from "../../host/files.ts";
import { extensions } from "../../i18n/extensions.ts";
import { UserError } from "../../i18n/phrase.ts";

export interface ServerConfig {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  url?: string;
  headers?: Record<string, string>;
  timeout_s?: number;
  disabled?: boolean;
}

/** The enabled servers in a file of the usual `mcpServers` form, with `${NAME}` and `${NAME:-default}` filled in from `env`. */
export function readServers(path: string, env: NodeJS.ProcessEnv): Record<string, ServerConfig> {
  const file = readJsonFile(path);
  if (file === undefined) return {};
  if (!isObject(file) || !isObject(file.mcpServers) || !Object.values(file.mcpServers).every(isObject))
    throw new UserError(extensions.badMcpFile(path));
  const fill = (_: string, value: unknown): unknown =>
    typeof value === "string"
      ? value.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_all, name, fallback) => env[name] ?? fallback ?? "")
      : value;
  const servers: Record<string, ServerConfig> = JSON.parse(JSON.stringify(file.mcpServers), fill);
  return Object.fromEntries(Object.entries(servers).filter(([, { disabled }]) => !disabled));
}
