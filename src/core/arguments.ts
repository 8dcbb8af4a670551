import { type OutputUnit, Validator } from "@cfworker/json-schema";
import type { Call, JsonObject } from "./events.ts";
import { isObject, tryJson } from "./text.ts";
import type { Tool } from "./tool.ts";

/** Words for a reader, which change nothing that a call does. */
const REMARKS =
  /^(description|explanation|reason|reasoning|thoughts?|justification|comment|intent|instructions?|note|purpose|summary)$/i;

/** The call's arguments as the model meant them. Throws what the model needs to know to fix them. */
export function readArguments(call: Call, tool: Pick<Tool, "name" | "parameters" | "closed">): JsonObject {
  if (call.flaw) throw new Error(call.flaw);
  const args = asMeant(JSON.parse(call.arguments), tool.parameters, tool.parameters) as JsonObject;
  const unknown = tool.closed ? [...new Set(unknownIn(args, tool.parameters))].slice(0, 8) : [];
  const again = `Call ${tool.name} again with: ${signature(tool.parameters)}.`;
  if (unknown.length > 0) throw new Error(`there is no argument ${unknown.join(", ")}, so nothing was done. ${again}`);
  const errors = errorsIn(args, tool.parameters);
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

/** A pattern in another language's dialect is left to the tool to check, since the model could never satisfy it here. */
function errorsIn(args: JsonObject, schema: JsonObject): OutputUnit[] {
  const json = JSON.stringify(schema, (key, value) =>
    key === "pattern" && typeof value === "string" && !compiles(value) ? undefined : value,
  );
  const draft = /"exclusiveM(in|ax)imum":(true|false)/.test(json) ? "4" : "2019-09";
  return new Validator(JSON.parse(json), draft, false).validate(args).errors;
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/** Models send `"10"` for 10, a list as a JSON string, and null for "not given". Text is never reinterpreted. */
function asMeant(value: unknown, schema: unknown, root: JsonObject): unknown {
  const forms = formsOf(schema, root);
  const takesText = forms.length === 0 || forms.some(({ type = "string" }) => [type].flat().includes("string"));
  const meant = typeof value === "string" && !takesText ? (parseLoosely(value) ?? value) : value;
  const [list, ...otherLists] = forms.filter(({ items }) => items);
  if (Array.isArray(meant))
    return otherLists.length > 0 ? meant : meant.map((item) => asMeant(item, list?.items, root));
  const [form = {}, ...others] = forms.filter(({ properties }) => properties);
  const { properties } = form;
  if (!isObject(meant) || !isObject(properties) || others.length > 0) return meant;
  const given = Object.entries(meant).filter(([name, item]) => item !== null || requiredIn(form).includes(name));
  return Object.fromEntries(given.map(([name, item]) => [name, asMeant(item, properties[name], root)]));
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
