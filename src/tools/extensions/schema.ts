import type { JsonObject } from "../../core/events.ts";
import { isObject } from "../../core/text.ts";

const DEEPEST = 8;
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
  const plain = (given: unknown, path: unknown[]): JsonObject => {
    if (!isObject(given)) return { type: "string" };
    const refs = path.filter((ref) => ref !== undefined && ref === given.$ref);
    if (path.length > DEEPEST || refs.length > 0) return { type: "object" };
    const schema = flatten(given, root, 0);
    const choices = schema.const === undefined ? schema.enum : [schema.const];
    const implied = schema.properties
      ? "object"
      : schema.items
        ? "array"
        : Array.isArray(choices)
          ? typeof choices[0]
          : "string";
    const type = [schema.type].flat().find((name) => name && name !== "null") ?? implied;
    const textChoices =
      Array.isArray(choices) && type === "string" ? choices.filter((choice) => typeof choice === "string") : undefined;
    const notes = LIMITS.filter((name) => schema[name] !== undefined).map(
      (name) => `${name}: ${JSON.stringify(schema[name])}`,
    );
    if (choices && !textChoices) notes.push(`one of: ${JSON.stringify(choices)}`);
    const description = [schema.description, notes.length > 0 && `(${notes.join(", ")})`].filter(Boolean).join(" ");
    const below = (child: unknown): JsonObject => plain(child, [...path, given.$ref]);
    const properties = Object.entries(isObject(schema.properties) ? schema.properties : {});
    const required = properties
      .map(([name]) => name)
      .filter((name) => Array.isArray(schema.required) && schema.required.includes(name));
    return {
      type,
      ...(description && { description }),
      ...(textChoices && { enum: textChoices }),
      ...(type === "array" && { items: below([schema.items].flat()[0]) }),
      ...(type === "object" && {
        properties: Object.fromEntries(properties.map(([name, child]) => [name, below(child)])),
      }),
      ...(required.length > 0 && { required }),
    };
  };
  return plain({ ...root, type: "object" }, []);
}

/** Follows a reference, merges `allOf`, and takes the first real choice of `anyOf` or `oneOf`. */
function flatten(schema: unknown, root: JsonObject, depth: number): JsonObject {
  if (!isObject(schema) || depth > DEEPEST) return {};
  const { $ref, allOf, anyOf, oneOf, ...own } = schema;
  const steps = typeof $ref === "string" ? $ref.split("/").slice(1) : undefined;
  const target = steps?.reduce<unknown>(
    (node, step) => (isObject(node) ? node[step.replace(/~1/g, "/").replace(/~0/g, "~")] : undefined),
    root,
  );
  const options = [anyOf ?? oneOf ?? []]
    .flat()
    .filter(isObject)
    .filter(({ type }) => type !== "null");
  const choice =
    options.length > 1 && options.every((option) => "const" in option)
      ? { enum: options.map((option) => option.const) }
      : options[0];
  const layers = [...[target, ...[allOf ?? []].flat(), choice].map((layer) => flatten(layer, root, depth + 1)), own];
  const properties = Object.assign({}, ...layers.map((layer) => layer.properties));
  const required = layers.flatMap((layer) => layer.required ?? []);
  return Object.assign({}, ...layers, Object.keys(properties).length > 0 && { properties, required });
}
