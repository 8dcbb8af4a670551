import { unescape as decodePercent } from "node:querystring";
import type { JsonObject } from "./text.ts";
import { clip, isObject } from "./text.ts";

const MAX_DEPTH = 8;
/** Limits the output size, because nested references can expand exponentially. */
const MAX_NODES = 1000;
const MAX_NOTE_LENGTH = 4000;
const PLAIN_KEYWORDS = ["type", "description", "enum", "items", "properties", "required"];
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
 * Rewrites a schema using only the keywords that every endpoint accepts. Other constraints move into the description.
 * Arguments are still validated against the original schema.
 */
export function plainSchema(root: JsonObject): JsonObject {
  let nodes = 0;
  const plain = (given: unknown, above: unknown[]): JsonObject => {
    if (!isObject(given)) return { type: "string" };
    const { forms, ...schema } = flatten(given, root, []);
    const listed = schema.const === undefined ? schema.enum : [schema.const];
    const real = Array.isArray(listed) ? listed.filter((choice) => choice !== null) : [];
    const choices = real.length > 0 ? real : undefined;
    const item = [schema.items ?? schema.prefixItems].flat()[0];
    const type =
      [schema.type].flat().find((name) => TYPES.includes(name as string)) ?? impliedType(schema, item, choices);
    const properties = Object.entries(type === "object" && isObject(schema.properties) ? schema.properties : {});
    const path = [...above, given];
    const holdsItself = properties.some(([, child]) => path.includes(child));
    const stops = ++nodes > MAX_NODES || above.length > MAX_DEPTH || holdsItself;
    if (stops && type === "object") return { type };
    if (stops && type === "array") return { type, items: { type: "object" } };
    const textChoices =
      type === "string" && choices?.every((choice) => typeof choice === "string") ? choices : undefined;
    const notes = LIMITS.filter((name) => schema[name] !== undefined).map(
      (name) => `${name}: ${JSON.stringify(schema[name])}`,
    );
    if (choices && !textChoices) notes.push(`one of: ${JSON.stringify(choices)}`);
    const below = (child: unknown): JsonObject => plain(child, path);
    const types = [schema.type].flat().filter((name) => TYPES.includes(name as string));
    if (types.length > 1) notes.push(`types: ${types.join(" or ")}`);
    if (Array.isArray(forms) && !stops) notes.push(`forms: ${clip(JSON.stringify(forms.map(below)), MAX_NOTE_LENGTH)}`);
    if (
      isObject(schema.additionalProperties) &&
      type === "object" &&
      Object.keys(schema.additionalProperties).length > 0
    )
      notes.push(`any key, each holding: ${clip(JSON.stringify(below(schema.additionalProperties)), MAX_NOTE_LENGTH)}`);
    if (namesNull(given)) notes.push("may be null");
    const description = [schema.description, notes.length > 0 && `(${notes.join(", ")})`].filter(Boolean).join(" ");
    // Omit an empty list of properties, because it would mean that a free-form object accepts no properties.
    const listsProperties = type === "object" && (properties.length > 0 || above.length === 0);
    const required = properties
      .map(([name]) => name)
      .filter((name) => Array.isArray(schema.required) && schema.required.includes(name));
    return {
      type,
      ...(description && { description }),
      ...(textChoices && { enum: textChoices }),
      ...(type === "array" && { items: below(item) }),
      ...(listsProperties && {
        properties: Object.fromEntries(properties.map(([name, child]) => [name, below(child)])),
      }),
      ...(required.length > 0 && { required }),
    };
  };
  return plain({ ...root, type: "object" }, []);
}

/** Whether a schema already uses only the keywords that `plainSchema` keeps. */
export function isPlain(schema: unknown): boolean {
  if (!isObject(schema) || !TYPES.includes(schema.type as string)) return false;
  const { type, items, properties, required = [], enum: choices = [] } = schema;
  const fields = isObject(properties) ? properties : {};
  return (
    Object.keys(schema).every((keyword) => PLAIN_KEYWORDS.includes(keyword)) &&
    [choices].flat().every((choice) => typeof choice === "string") &&
    [required].flat().every((name) => Object.hasOwn(fields, String(name))) &&
    (type !== "array" || isPlain(items)) &&
    Object.values(fields).every(isPlain)
  );
}

const namesNull = ({ type, enum: choices, anyOf, oneOf }: JsonObject): boolean =>
  [type].flat().includes("null") ||
  [choices].flat().includes(null) ||
  [anyOf ?? oneOf].flat().some((option) => isObject(option) && option.type === "null");

/** Resolves `$ref` and merges `allOf`. If there are several alternatives, the result lists them in `forms`. */
function flatten(schema: unknown, root: JsonObject, refs: unknown[]): JsonObject {
  if (!isObject(schema)) return {};
  const { $ref, allOf, anyOf, oneOf, ...own } = schema;
  const follows = typeof $ref === "string" && $ref.startsWith("#") && !refs.includes($ref);
  if (follows) refs.push($ref);
  const target = follows ? resolveRef($ref, root) : undefined;
  const options = [anyOf ?? oneOf ?? []]
    .flat()
    .filter(isObject)
    .filter(({ type }) => type !== "null");
  const layers = [
    ...[target, ...[allOf ?? []].flat()].map((layer) => flatten(layer, root, refs)),
    union(options, root, refs),
    own,
  ];
  const properties = Object.assign({}, ...layers.map((layer) => layer.properties));
  const required = layers.flatMap((layer) => layer.required ?? []);
  return Object.assign({}, ...layers, Object.keys(properties).length > 0 && { properties, required });
}

/**
 * Approximates several alternatives with one schema. For objects, it has all their properties, and requires only those
 * that every alternative requires.
 */
function union(options: JsonObject[], root: JsonObject, refs: unknown[]): JsonObject {
  if (options.length <= 1) return flatten(options[0], root, refs);
  if (options.every((option) => "const" in option || Array.isArray(option.enum)))
    return { enum: options.flatMap((option) => option.enum ?? [option.const]) };
  const forms = options.map((option) => flatten(option, root, refs));
  const objects = forms.filter(({ properties }) => isObject(properties));
  if (objects.length < forms.length) return { ...forms[0], required: undefined, forms: options };
  const fields = objects.flatMap(({ properties }) => Object.entries(properties as JsonObject));
  const merged = (name: string): unknown => {
    const all = fields.filter(([other]) => other === name).map(([, field]) => field);
    const distinct = [...new Map(all.map((field) => [JSON.stringify(field), field])).values()];
    return distinct.length > 1 ? { anyOf: distinct } : distinct[0];
  };
  const names = [...new Set(fields.map(([name]) => name))];
  return {
    properties: Object.fromEntries(names.map((name) => [name, merged(name)])),
    required: names.filter((name) => objects.every(({ required }) => [required].flat().includes(name))),
    forms: options,
  };
}

/** Returns the part of `root` that a `$ref` such as `#/$defs/name` points to. */
export const resolveRef = (ref: string, root: JsonObject): unknown =>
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
