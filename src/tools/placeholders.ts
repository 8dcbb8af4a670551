import type { Call } from "../core/events.ts";
import { isObject, type JsonObject, tryJson } from "../util/text.ts";

const PLACEHOLDER = /^(null|none|nil|undefined|n\/a|default|optional|string|auto)$/i;
/** A file's text can be anything, even nothing. */
const CONTENT = /^(old_text|new_text|content|text|patch)$/;
/** A folder or a definition can be named `default`. Dropping that would make the call work on something else. */
const NAME = /^(path|cwd|symbol|agent)$/;

/** Drops the optional arguments of a built-in tool that hold only a filler, as small models write for each of them. */
export function dropPlaceholders(call: Call, schema: JsonObject | undefined): Call {
  const args = schema && tryJson(call.arguments);
  if (!isObject(args) || !isObject(schema?.properties)) return call;
  const { properties, required = [] } = schema as { properties: JsonObject; required?: string[] };
  const isFiller = ([name, value]: [string, unknown]): boolean => {
    const field = Object.hasOwn(properties, name) ? properties[name] : undefined;
    if (!isObject(field) || required.includes(name) || CONTENT.test(name) || typeof value !== "string") return false;
    const text = value.trim();
    return text === "" || text === field.description || (!NAME.test(name) && PLACEHOLDER.test(text));
  };
  const given = Object.entries(args);
  if (!given.some(isFiller)) return call;
  const meant = Object.fromEntries(given.filter((entry) => !isFiller(entry)));
  const { name, arguments: written, original = { name, arguments: written } } = call;
  return { ...call, arguments: JSON.stringify(meant), original };
}
