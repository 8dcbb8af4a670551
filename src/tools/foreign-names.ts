import type { Call } from "../core/events/reply.ts";
import { isObject, type JsonObject, lookUp, tryJson } from "../util/text.ts";
import { DIALECTS, type Dialect, isAmong, keyOf } from "./dialects.ts";
import { readPatchCall, readPatchCommand } from "./patch/calls.ts";

/** Matches the editor tool of other assistants, whose `command` argument selects one of our tools. */
const EDITOR = /^(strreplace(editor|basededittool)|texteditor)$/;

/** Whether a name in a user's file, such as `Bash`, `Bash(git:*)` or `mcp__git__log`, means this tool. */
export function meansTool(typed: string, tool: string): boolean {
  const name = typed.replace(/\(.*/s, "").trim();
  if (/^mcp__/i.test(name) && meansServerTool(name, tool)) return true;
  const names = `${tool} mcp__${tool} ${lookUp(DIALECTS, tool)?.names ?? ""}`.trim();
  return isAmong(name, names);
}

/** `mcp__git` and `mcp__git__*` name every tool of a server, and `mcp__git__get_*` some of them. */
function meansServerTool(typed: string, tool: string): boolean {
  const name = typed.toLowerCase().replace(/[^\w*-]/g, "_");
  const start = name.endsWith("*") ? name.replace(/\*+$/, "") : `${name}__`;
  return tool.toLowerCase().startsWith(start);
}

/**
 * Translates a call to the tool and argument names of a built-in tool. `builtIn` holds those tools' schemas. `isTaken`
 * identifies the user's own tools, which are never translated. An argument with no equivalent is left unchanged, so
 * that argument validation rejects it by name.
 */
export function translate(
  call: Call,
  builtIn: ReadonlyMap<string, JsonObject>,
  isTaken: (name: string) => boolean,
): Call {
  const given = tryJson(call.arguments);
  if (isTaken(call.name) || !isObject(given)) return call;
  const bare = call.name.replace(/^(functions|default_api)[.:]|<\|.*/g, "");
  const { command, ...rest } = given;
  const isEditor = EDITOR.test(keyOf(bare));
  const asked = isEditor ? String(command) : bare;
  const name = [...builtIn.keys()].find((own) => isAmong(asked, `${own} ${DIALECTS[own]?.names ?? ""}`.trim()));
  if (!name) return call;
  const original = { name: call.name, arguments: call.arguments };
  const args = inOwnNames(isEditor ? rest : given, DIALECTS[name] ?? {}, builtIn.get(name));
  const patchInShell = name === "run_command" ? readPatchCommand(args) : undefined;
  const patch = isAmong(asked, "apply_patch") ? readPatchCall(given) : patchInShell;
  if (patch) return { ...call, name: "edit_file", arguments: JSON.stringify(patch), original };
  const json = JSON.stringify(args);
  if (name === call.name && json === JSON.stringify(given)) return call;
  return { ...call, name, arguments: json, original };
}

function inOwnNames(args: JsonObject, dialect: Omit<Dialect, "names">, schema: unknown): JsonObject {
  const { same = {}, converted = {}, items = {} } = dialect;
  const fields = isObject(schema) && isObject(schema.properties) ? schema.properties : {};
  const result = new Map<string, unknown>();
  for (const [name, value] of Object.entries(args)) {
    const own = Object.keys(fields).find((field) => isAmong(name, `${field} ${same[field] ?? ""}`.trim()));
    const convert = Object.hasOwn(converted, keyOf(name)) && value !== null ? converted[keyOf(name)] : undefined;
    const meant = Object.entries(convert?.(value, args) ?? { [own ?? name]: value });
    // If two names for one argument have different values, keep both, so that argument validation reports the conflict.
    const clashes = meant.some(
      ([field, item]) => field !== name && (result.get(field) ?? args[field] ?? item) !== item,
    );
    for (const [field, item] of clashes ? [[name, value] as const] : meant) result.set(field, item);
  }
  for (const [field, inner] of Object.entries(items)) {
    const list = result.get(field);
    const itemSchema = (fields[field] as JsonObject).items;
    if (Array.isArray(list))
      result.set(
        field,
        list.map((item) => (isObject(item) ? inOwnNames(item, inner, itemSchema) : item)),
      );
  }
  return Object.fromEntries(result);
}
