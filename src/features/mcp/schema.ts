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

/** Rewrites a server's schema into the form that most endpoints accept, without changing its meaning. */
export function inputSchemaOf(given: unknown): JsonObject {
  // A schema that is not an object is left unchanged, and the tool's validation reports it.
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
  // OpenAI rejects an array schema without `items`.
  if (types.includes("array")) schema.items ??= {};
  // Convert `nullable`, which is OpenAPI's way to allow null. Servers that wrap a web API often use it.
  if (nullable === true && schema.type && !types.includes("null")) {
    schema.type = [...types, "null"];
    if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum = [...schema.enum, null];
  }
  return schema;
}
