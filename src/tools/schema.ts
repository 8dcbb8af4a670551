import { unescape as decodePercent } from "node:querystring";
import type { JsonObject } from "../core/events.ts";
import { isObject } from "../core/text.ts";

const DEEPEST = 8;
/** References that fan out would otherwise grow without bound. */
const MOST_NODES = 1000;
const TYPES = ["string", "number", "integer", "boolean", "array", "object"];
const LIMITS = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "pattern",
  "format",
  "default",
];

/**
 * A schema in the keywords that every endpoint takes. What cannot be said in them moves into the description;
 * arguments are still checked against the original.
 */
export function plainSchema(root: JsonObject): JsonObject {
  let nodes = 0;
  const plain = (given: unknown, above: unknown[]): JsonObject => {
    if (!isObject(given)) return { type: "string" };
    const schema = flatten(given, root, []);
    const listed = schema.const === undefined ? schema.enum : [schema.const];
    const real = Array.isArray(listed) ? listed.filter((choice) => choice !== null) : [];
    const choices = real.length > 0 ? real : undefined;
    const item = [schema.items ?? schema.prefixItems].flat()[0];
    const type =
      [schema.type].flat().find((name) => TYPES.includes(name as string)) ?? impliedType(schema, item, choices);
    const properties = Object.entries(type === "object" && isObject(schema.properties) ? schema.properties : {});
    const path = [...above, given];
    const holdsItself = properties.some(([, child]) => path.includes(child));
    const stops = ++nodes > MOST_NODES || above.length > DEEPEST || holdsItself;
    if (stops && type === "object") return { type };
    if (stops && type === "array") return { type, items: { type: "object" } };
    const textChoices =
      type === "string" && choices?.every((choice) => typeof choice === "string") ? choices : undefined;
    const notes = LIMITS.filter((name) => schema[name] !== undefined).map(
      (name) => `${name}: ${JSON.stringify(schema[name])}`,
    );
    if (choices && !textChoices) notes.push(`one of: ${JSON.stringify(choices)}`);
    const description = [schema.description, notes.length > 0 && `(${notes.join(", ")})`].filter(Boolean).join(" ");
    const below = (child: unknown): JsonObject => plain(child, path);
    const required = properties
      .map(([name]) => name)
      .filter((name) => Array.isArray(schema.required) && schema.required.includes(name));
    return {
      type,
      ...(description && { description }),
      ...(textChoices && { enum: textChoices }),
      ...(type === "array" && { items: below(item) }),
      ...(type === "object" && {
        properties: Object.fromEntries(properties.map(([name, child]) => [name, below(child)])),
      }),
      ...(required.length > 0 && { required }),
    };
  };
  return plain({ ...root, type: "object" }, []);
}

/** Follows a reference, merges `allOf`, and takes the first real choice of `anyOf` or `oneOf`. */
function flatten(schema: unknown, root: JsonObject, refs: unknown[]): JsonObject {
  if (!isObject(schema)) return {};
  const { $ref, allOf, anyOf, oneOf, ...own } = schema;
  const follows = typeof $ref === "string" && $ref.startsWith("#") && !refs.includes($ref);
  if (follows) refs.push($ref);
  const target = follows ? pointedAt($ref, root) : undefined;
  const options = [anyOf ?? oneOf ?? []]
    .flat()
    .filter(isObject)
    .filter(({ type }) => type !== "null");
  const choice =
    options.length > 1 && options.every((option) => "const" in option)
      ? { enum: options.map((option) => option.const) }
      : options[0];
  const layers = [...[target, ...[allOf ?? []].flat(), choice].map((layer) => flatten(layer, root, refs)), own];
  const properties = Object.assign({}, ...layers.map((layer) => layer.properties));
  const required = layers.flatMap((layer) => layer.required ?? []);
  return Object.assign({}, ...layers, Object.keys(properties).length > 0 && { properties, required });
}

const pointedAt = (ref: string, root: JsonObject): unknown =>
  ref
    .split("/")
    .slice(1)
    .map((step) => decodePercent(step).replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce<unknown>((node, step) => (node as JsonObject | undefined)?.[step], root);

function impliedType(schema: JsonObject, item: unknown, choices?: unknown[]): string {
  if (schema.properties) return "object";
  if (item) return "array";
  return typeof (choices?.[0] ?? "");
}
