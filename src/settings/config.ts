import { MODES } from "../core/events/decision.ts";
import { readStrictText } from "../system/files/files.ts";
import { resolveTyped } from "../system/platform.ts";
import type { Phrase } from "../util/phrase.ts";
import { isObject } from "../util/text.ts";
import type { Config } from "./config-schema.ts";
import { texts } from "./texts.ts";

/** Returns undefined if the file does not exist. Paths in the file are resolved against `base`. */
export async function readConfig(path: string, base: string, warnings: Phrase[]): Promise<Config | undefined> {
  const source = readStrictText(path);
  if (source === undefined) return undefined;
  const config = (await import("./config-schema.ts")).parseConfig(source, path, warnings);
  const { system, tool_result: results } = config.context ?? {};
  const absolute = (typed: string): string => resolveTyped(base, typed.trim().replaceAll("\\", "/"));
  if (system?.role_file) system.role_file = absolute(system.role_file);
  if (system?.tools_file) system.tools_file = absolute(system.tools_file);
  if (results?.workspace_dir) results.workspace_dir = absolute(results.workspace_dir);
  return config;
}

/** Tables are merged and lists are concatenated. For any other value, the later one wins. */
export function merge<Value>(earlier: Value, later: Value | undefined): Value {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later] as Value;
  if (!isObject(earlier) || !isObject(later)) return later ?? earlier;
  return {
    ...earlier,
    ...Object.fromEntries(Object.entries(later).map(([key, value]) => [key, merge(earlier[key], value)])),
  };
}

/** Even a trusted project can only restrict the user's permissions, and cannot choose where API keys are sent. */
export function asProjectConfig(config: Config, user: Config, path: string, warnings: Phrase[]): Config {
  const {
    endpoints,
    undo,
    storage,
    keys,
    hooks,
    permissions: { allow, pass_env, rehearse, sandbox_read, only, mode } = {},
    model: { headers, ...model } = {},
    ...rest
  } = config;
  const looser = mode && MODES.indexOf(mode) > MODES.indexOf(user.permissions?.mode ?? "ask");
  const ignored = {
    endpoints,
    undo,
    storage,
    keys,
    "hooks.outside_sandbox": hooks?.some((hook) => hook.outside_sandbox),
    "model.headers": headers,
    "permissions.allow": allow,
    "permissions.only": only,
    "permissions.pass_env": pass_env,
    "permissions.rehearse": rehearse,
    "permissions.sandbox_read": sandbox_read,
    "permissions.mode": looser,
  };
  for (const [key, value] of Object.entries(ignored)) if (value) warnings.push(texts.userOnly(path, key));
  return {
    ...rest,
    model,
    hooks: hooks?.map((hook) => ({ ...hook, outside_sandbox: false })),
    permissions: { mode: looser ? undefined : mode },
  };
}
