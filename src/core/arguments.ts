import type { OutputUnit } from "@cfworker/json-schema";
import type { JsonObject } from "../util/text.ts";
import { isObject, tryJson } from "../util/text.ts";
import { errorsWithinLimit, listSchemaErrors } from "../util/validation.ts";
import type { Call } from "./events.ts";
import type { Tool } from "./tool.ts";

/** Words for a reader, which change nothing that a call does. */
const REMARKS =
  /^(description|explanation|reason|reasoning|thoughts?|justification|comment|intent|instructions?|note|purpose|summary)$/i;

/** The call's arguments as the model meant them. Throws what the model needs to know to fix them. */
export function readArguments(call: Call, tool: Pick<Tool, "name" | "parameters" | "closed" | "exact">): JsonObject {
  if (call.flaw) throw new Error(call.flaw);
  const args = asMeant(JSON.parse(call.arguments), tool.parameters, tool) as JsonObject;
  const unknown = tool.closed ? [...new Set(unknownIn(args, tool.parameters))].slice(0, 8) : [];
  const again = `Call ${tool.name} again with: ${signature(tool.parameters)}.`;
  if (unknown.length > 0) throw new Error(`there is no argument ${unknown.join(", ")}, so nothing was done. ${again}`);
  // Only the built-in tools are closed, and their schemas are known to be quick.
  const errors = (tool.closed ? listSchemaErrors : errorsWithinLimit)(args, tool.parameters);
  if (errors.length === 0) return args;
  const problems = errors.filter(({ keyword }) => keyword !== "properties" && keyword !== "items").slice(0, 8);
  throw new Error(`${problems.map(describe).join(" ")} ${again}`);
}

function unknownIn(value: unknown, schema: unknown): string[] {
  if (!isObject(schema)) return [];
  if (Array.isArray(value)) return value.flatMap((item) => unknownIn(item, schema.items));
  const { properties } = schema;
  if (!isObject(value) || !isObject(properties)) return [];
  return Object.entries(value).flatMap(([name, item]) => {
    if (Object.hasOwn(properties, name)) return unknownIn(item, properties[name]);
    return REMARKS.test(name) ? [] : JSON.stringify(name);
  });
}

/** Models send `"10"` for 10, a list as a JSON string, and null for "not given". Text is never reinterpreted. */
function asMeant(value: unknown, schema: unknown, tool: Pick<Tool, "parameters" | "exact">): unknown {
  const root = tool.parameters;
  const forms = formsOf(schema, root);
  const takesText = forms.length === 0 || forms.some(({ type = "string" }) => [type].flat().includes("string"));
  const meant = typeof value === "string" && !takesText ? (parseLoosely(value) ?? value) : value;
  const [list, ...otherLists] = forms.filter(({ items }) => items);
  if (Array.isArray(meant))
    return otherLists.length > 0 ? meant : meant.map((item) => asMeant(item, list?.items, tool));
  const [form = {}, ...others] = forms.filter(({ properties }) => properties);
  const { properties } = form;
  if (!isObject(meant) || !isObject(properties) || others.length > 0) return meant;
  const keepsNull = (name: string): boolean =>
    requiredIn(form).includes(name) || (tool.exact === true && allowsNull(name, form, root));
  const given = Object.entries(meant).filter(([name, item]) => item !== null || keepsNull(name));
  const read = Object.fromEntries(given.map(([name, item]) => [name, asMeant(item, properties[name], tool)]));
  return tool.exact ? { ...requiredDefaults(form, properties), ...read } : read;
}

/** Schemas that zod writes call a field required although it has a default, and models leave such a field out. */
function requiredDefaults(form: JsonObject, properties: JsonObject): JsonObject {
  const defaults = Object.entries(properties).flatMap(([name, field]) =>
    isObject(field) && "default" in field && requiredIn(form).includes(name) ? [[name, field.default]] : [],
  );
  return Object.fromEntries(defaults);
}

function allowsNull(name: string, { properties, additionalProperties }: JsonObject, root: JsonObject): boolean {
  const schema = (properties as JsonObject)[name] ?? additionalProperties ?? true;
  const takesNull = (form: JsonObject): boolean => {
    if (form.type) return [form.type].flat().includes("null") && [form.enum ?? null].flat().includes(null);
    return [form.enum ?? form.const ?? null].flat().includes(null) && !form.allOf;
  };
  return schema === true || formsOf(schema, root).some(takesNull);
}

/** The plain schemas that a schema allows, through references and alternatives. */
function formsOf(schema: unknown, root: JsonObject, seen = new Set<unknown>()): JsonObject[] {
  if (!isObject(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const { type, $ref, anyOf, oneOf } = schema;
  const follow = (node: unknown, key: string): unknown => (isObject(node) ? node[key] : undefined);
  const inner = typeof $ref === "string" ? [$ref.split("/").slice(1).reduce(follow, root)] : (anyOf ?? oneOf);
  return !type && Array.isArray(inner) ? inner.flatMap((each) => formsOf(each, root, seen)) : [schema];
}

const parseLoosely = (text: string): unknown => tryJson(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);

const requiredIn = ({ required }: JsonObject): unknown[] => (Array.isArray(required) ? required : []);

const describe = ({ instanceLocation, error }: OutputUnit): string =>
  error.replace(/^Instance\b/, decodeURI(instanceLocation.slice(2)) || "The call");

const signature = (schema: JsonObject): string =>
  Object.keys(isObject(schema.properties) ? schema.properties : {})
    .map((name) => (requiredIn(schema).includes(name) ? name : `${name} (optional)`))
    .join(", ") || "no arguments";
