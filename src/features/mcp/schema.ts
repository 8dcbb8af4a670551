import type {} from "../../core/events.ts";
import type { JsonObject } from "../../util/text.ts";
import { isObject } from "../../util/text.ts";

const HOLD_SCHEMAS = [
  "items",
  "prefixItems",
  "additionalProperties",
  "anyOf",
  "oneOf",
  "allOf",
  "not",
  "if",
  "then",
  "else",
];
const HOLD_TABLES = ["properties", "patternProperties", "$defs", "definitions"];

/** A server's schema with all its meaning, in the spelling that most endpoints take. */
export function inputSchemaOf(given: unknown): JsonObject {
  // What is no object is left for the check of the tool to name.
  const schema = respell(given ?? {}) as JsonObject;
  return isObject(schema) ? { type: "object", ...schema, properties: schema.properties ?? {} } : schema;
}

function respell(given: unknown): unknown {
  if (Array.isArray(given)) return given.map(respell);
  if (!isObject(given)) return given;
  const { $schema, $comment, nullable, ...schema } = given;
  for (const keyword of HOLD_SCHEMAS) if (keyword in schema) schema[keyword] = respell(schema[keyword]);
  for (const keyword of HOLD_TABLES) {
    const table = schema[keyword];
    if (isObject(table))
      schema[keyword] = Object.fromEntries(Object.entries(table).map(([name, each]) => [name, respell(each)]));
  }
  const types = [schema.type].flat();
  // OpenAI refuses a list that does not say what it holds, even if that is anything.
  if (types.includes("array")) schema.items ??= {};
  // OpenAPI's way to allow null, which servers that wrap a web API pass on.
  if (nullable === true && schema.type && !types.includes("null")) {
    schema.type = [...types, "null"];
    if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum = [...schema.enum, null];
  }
  return schema;
}
