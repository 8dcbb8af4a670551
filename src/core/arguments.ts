import { type OutputUnit, Validator } from "@cfworker/json-schema";
import type { Call, JsonObject, ToolSpec } from "./events.ts";
import { isObject, tryJson } from "./text.ts";

/** The call's arguments as the model meant them. Throws what the model needs to know to mend them. */
export function readArguments(call: Call, tool: ToolSpec): JsonObject {
  if (call.flaw) throw new Error(call.flaw);
  const args = asMeant(JSON.parse(call.arguments), tool.parameters) as JsonObject;
  // The validator marks the schema that it is given, hence the copy.
  const { errors } = new Validator(structuredClone(tool.parameters), "2019-09", false).validate(args);
  if (errors.length === 0) return args;
  const problems = errors.filter(({ keyword }) => keyword !== "properties" && keyword !== "items").slice(0, 8);
  throw new Error(`${problems.map(describe).join(" ")} Call ${tool.name} again with: ${signature(tool.parameters)}.`);
}

/** Models send `"10"` for 10, a list as a JSON string, and null for "not given". Text is never reinterpreted. */
function asMeant(value: unknown, schema: unknown): unknown {
  if (!isObject(schema)) return value;
  const types = [schema.type ?? "string"].flat();
  const meant = typeof value === "string" && !types.includes("string") ? (parseLoosely(value) ?? value) : value;
  if (Array.isArray(meant)) return meant.map((item) => asMeant(item, schema.items));
  const { properties } = schema;
  if (!isObject(meant) || !isObject(properties)) return meant;
  const given = Object.entries(meant).filter(([name, item]) => item !== null || requiredIn(schema).includes(name));
  return Object.fromEntries(given.map(([name, item]) => [name, asMeant(item, properties[name])]));
}

const parseLoosely = (text: string): unknown => tryJson(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);

const requiredIn = ({ required }: JsonObject): unknown[] => (Array.isArray(required) ? required : []);

const describe = ({ instanceLocation, error }: OutputUnit): string =>
  error.replace(/^Instance\b/, decodeURI(instanceLocation.slice(2)) || "The call");

const signature = (schema: JsonObject): string =>
  Object.keys(isObject(schema.properties) ? schema.properties : {})
    .map((name) => (requiredIn(schema).includes(name) ? name : `${name} (optional)`))
    .join(", ") || "no arguments";
