import type { Call } from "../core/events/reply.ts";
import { isObject, type JsonObject, tryJson } from "../util/text.ts";

const PLACEHOLDER = /^(null|none|nil|undefined|n\/a|default|optional|string|auto)$/i;
/** Arguments that hold file content. They are never treated as filler, because a file may contain any text, or none. */
const CONTENT = /^(old_text|before|after|new_text|content|text|patch)$/;
/**
 * Arguments that hold a name. A folder or a definition can really be named `default`, so that value is not dropped as
 * filler.
 */
const NAME = /^(path|cwd|symbol|agent)$/;

/**
 * Drops the optional arguments of a built-in tool whose value is only filler. Small models often fill in every
 * argument.
 */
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
